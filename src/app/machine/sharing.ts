import { dirname } from "node:path";
import { readRefs } from "../../git/refs.ts";
import { workTreeAround } from "../../git/work-trees.ts";
import { distinct, groupBy } from "../../model/collections.ts";
import type { Entry } from "../../model/entries.ts";
import { toEntry } from "../../model/entries.ts";
import { messageOf, WikiSkillError } from "../../model/errors.ts";
import type { Kept } from "../../model/kept.ts";
import type { Branch } from "../../model/layout.ts";
import type { Project } from "../../model/project.ts";
import { teamName } from "../../model/remote.ts";
import type { Settings, Sharing } from "../../model/settings.ts";
import type { Usage } from "../../model/usage.ts";
import type { Circumstances, LocalReason, Placement } from "../../rules/sharing/placement.ts";
import { isPrivate, placementOf } from "../../rules/sharing/placement.ts";
import { sharingOf } from "../../rules/sharing/project-setting.ts";
import { REFS } from "../../store/records/branches.ts";
import type { State } from "../../store/state.ts";
import type { Store } from "../../store/store.ts";
import { isSwitchedOff, withTilde } from "../../system/environment.ts";
import { spellingsOf } from "../../system/links.ts";
import type { Caller } from "./caller.ts";
import type { Identity } from "./identity.ts";
import type { MachineOptions } from "./options.ts";

/** Where a write comes from. An operation says all of this, and never names a branch. */
export interface Origin extends Pick<Circumstances, "nature" | "buildsOnLocal"> {
  /** The folders whose work its text describes, the writer's own first. `store`: it has no text from outside the store. */
  folders: readonly [string, ...string[]] | "store";
  /** The files that its text was read from. */
  files: readonly string[];
  /** The folder that an agent is taken to work in. */
  agentFolder: string | undefined;
}

export type CallerOrigin = Omit<Origin, "folders"> & { folders: [string, ...string[]] };

/** The origin of a caller's own words about its folder, or about another. */
export function originOf(
  { cwd, otherFolders = [], files = [], isAgent, isUnseen }: Caller,
  folder = cwd,
): CallerOrigin {
  return {
    folders: [folder, cwd, ...otherFolders],
    files,
    agentFolder: isAgent ? folder : undefined,
    nature: isUnseen ? "unseen" : "work",
    buildsOnLocal: false,
  };
}

/** The origin of what is made of stored entries alone, such as a pin. It is as private as they are. */
export function originInStore(isLocal: boolean): Origin {
  return { folders: "store", files: [], agentFolder: undefined, nature: "work", buildsOnLocal: isLocal };
}

export interface Write {
  entry: Entry;
  origin: Origin;
}

interface Parts {
  options: MachineOptions;
  settings(): Settings;
  identity: Identity;
  state: State;
  store: Store;
}

type Allowed = Exclude<Placement, { branch: "off" }>;

interface Judgement {
  placement: Placement;
  sources: { project: Project; sharing: Sharing }[];
}

function keptAs(reason: LocalReason): Kept["reason"] {
  if (isPrivate({ branch: "local", reason })) return "private";
  return reason === "read-only" || reason === "other-team" ? reason : "no-team";
}

function allowed({ placement, sources }: Judgement): Allowed {
  if (placement.branch !== "off") return placement;
  const off = sources.find(({ sharing }) => sharing === "off");
  if (!off) throw new WikiSkillError("refused", "WIKISKILL_OFF is set, so nothing is recorded in this run.");
  throw new WikiSkillError(
    "refused",
    off === sources[0]
      ? "Recording is off in this project. `wikiskill config project local` or `shared` turns it on."
      : `Recording is off in ${off.project.folder}, which this draws on. \`wikiskill config project local\` there turns it on.`,
  );
}

/** The only way into the store. It puts each write where `placementOf` says. */
export class SharingGate {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async placementFor(origin: Origin): Promise<Placement> {
    return (await this.#judge(origin)).placement;
  }

  /** Refuses in a project that is off. */
  async requirePlacement(origin: Origin): Promise<Allowed> {
    return allowed(await this.#judge(origin));
  }

  async branchFor(origin: Origin): Promise<Branch> {
    return (await this.requirePlacement(origin)).branch;
  }

  /** Stores entries of one origin, and says where they went. */
  async write(origin: Origin, entries: readonly Entry[]): Promise<Branch> {
    await this.writeAll(entries.map((entry) => ({ entry, origin })));
    return this.branchFor(origin);
  }

  /** Stores all or none. They are safe, and can be read, once this returns; their commit follows by itself. */
  async writeAll(writes: readonly Write[]): Promise<void> {
    if (writes.length === 0) return;
    const { store, identity, settings, options } = this.#parts;
    const entries: Record<Branch, Entry[]> = { local: [], shared: [] };
    const branches = new Map<Entry, Branch>();
    const notes: Kept[] = [];
    for (const group of groupBy(writes, ({ origin }) => JSON.stringify(origin)).values()) {
      const [{ origin }] = group;
      const judgement = await this.#judge(origin);
      const placement = allowed(judgement);
      for (const { entry } of group) branches.set(entry, placement.branch);
      if (placement.branch === "local" && origin.folders !== "store")
        notes.push(this.#noteOn(group, placement.reason, judgement));
    }
    for (const { entry } of writes) entries[branches.get(entry) ?? "local"].push(toEntry(entry));
    const isForTeam = entries.shared.length > 0;

    await store.create();
    if (isForTeam && !settings().remote) await this.#noteIntendedTeam();
    const author = await identity.author();
    try {
      await store.kept.add(notes);
      await store.journal.append({ author, entries });
    } catch (cause) {
      const advice = "Free some disk space, or make that folder writable.";
      throw new WikiSkillError(
        "store-unreadable",
        `Nothing was stored in ${store.root} (${messageOf(cause)}). ${advice}`,
      );
    }
    store.committer.commitSoon();
    if (isForTeam) options.onWrite?.();
  }

  /** Keeps usage for its day's file. A later note of the same `name` takes the earlier one's place. */
  async noteUsage(origin: Origin, day: string, noted: Partial<Usage>, name?: string): Promise<void> {
    const { branch } = await this.placementFor(origin);
    if (branch !== "off") await this.#parts.store.usage.note(day, branch, noted, name);
  }

  /** Whether something for the team is still to be committed or pushed. */
  async hasUnsent(): Promise<boolean> {
    const { repo, journal } = this.#parts.store;
    const [shared, synced] = await readRefs(repo, REFS.shared, REFS.synced);
    const waiting = [...journal.read().batches.values()];
    return shared !== synced || waiting.some(({ entries }) => entries.shared.length > 0);
  }

  /** Whether the host names a repository that this store has not joined. */
  hasYetToJoin(): boolean {
    const wanted = this.#parts.options.remote;
    const joined = this.#parts.settings().remote;
    if (wanted === undefined) return false;
    return joined === undefined || teamName(joined) !== teamName(wanted);
  }

  async #judge({ folders, files, agentFolder, nature, buildsOnLocal }: Origin): Promise<Judgement> {
    const { identity, options } = this.#parts;
    if (isSwitchedOff(options.env)) return { placement: { branch: "off" }, sources: [] };
    const settings = this.#parts.settings();
    const sources: Judgement["sources"] = [];
    for (const folder of folders === "store" ? [] : distinct(folders))
      for (const project of await identity.projectsAt(folder))
        sources.push({ project, sharing: sharingOf(settings, project) });
    for (const folder of distinct(files.flatMap(spellingsOf).map(dirname))) {
      // A file outside any repository, such as a scratch file, is private only if a setting covers its folder.
      const applying = workTreeAround(folder) ? settings : { ...settings, sharing: "shared" as const };
      const project = await identity.project(folder);
      sources.push({ project, sharing: sharingOf(applying, project) });
    }

    const workedIn = agentFolder === undefined ? undefined : await identity.project(agentFolder);
    const placement = placementOf({
      team: this.#team(),
      projects: sources.map(({ sharing }) => sharing),
      // A person who has set the sharing of that very folder has said what it is.
      isProjectUnknown: workedIn?.isUnknown === true && !(workedIn.id in settings.projects),
      nature,
      buildsOnLocal,
    });
    return { placement, sources };
  }

  #noteOn(writes: [Write, ...Write[]], reason: LocalReason, { sources }: Judgement): Kept {
    const { remote, env } = this.#parts.options;
    const folders = new Map(sources.map(({ project }) => [project.id, withTilde(project.folder, env)]));
    return {
      ids: writes.map(({ entry }) => entry.id),
      reason: keptAs(reason),
      team: reason === "other-team" && remote !== undefined ? teamName(remote) : undefined,
      projects: [...folders].map(([id, folder]) => ({ id, folder })),
      buildsOnLocal: writes[0].origin.buildsOnLocal || undefined,
    };
  }

  #team(): Circumstances["team"] {
    if (this.#parts.settings().readOnly) return "read-only";
    if (this.#parts.settings().remote) return this.hasYetToJoin() ? "other" : "joined";
    // A host's records are meant for its team even before joining has worked.
    return this.#parts.options.remote === undefined ? "none" : "joined";
  }

  async #noteIntendedTeam(): Promise<void> {
    const { remote } = this.#parts.options;
    if (remote === undefined) return;
    const name = teamName(remote);
    await this.#parts.state.sync.update(({ meantFor = [] }) => ({ meantFor: distinct([...meantFor, name]) }));
  }
}
