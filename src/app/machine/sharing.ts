import { readRefs } from "../../git/refs.ts";
import { distinct } from "../../model/collections.ts";
import type { Entry } from "../../model/entries.ts";
import { toEntry } from "../../model/entries.ts";
import { messageOf, WikiSkillError } from "../../model/errors.ts";
import type { Branch } from "../../model/layout.ts";
import { teamName } from "../../model/remote.ts";
import type { Settings } from "../../model/settings.ts";
import type { Usage } from "../../model/usage.ts";
import type { Circumstances, Placement } from "../../rules/sharing/placement.ts";
import { placementOf } from "../../rules/sharing/placement.ts";
import { sharingOf } from "../../rules/sharing/project-setting.ts";
import { REFS } from "../../store/records/branches.ts";
import type { State } from "../../store/state.ts";
import type { Store } from "../../store/store.ts";
import type { Caller } from "./caller.ts";
import type { Identity } from "./identity.ts";
import type { MachineOptions } from "./options.ts";

/** Where a write comes from. An operation says this, and never names a branch. */
export interface Origin {
  /** The folders whose work its text describes. None for bookkeeping about skills. */
  folders?: readonly string[];
  /** The folder that an agent is taken to work in. */
  agentFolder?: string;
  /** It names, quotes or answers something that the team does not have. */
  buildsOnLocal?: boolean;
}

/** The origin of what a caller writes about its own folder, or about another. */
export function originOf(
  { cwd, otherFolders = [], isAgent }: Caller,
  folder = cwd,
): Origin & { folders: string[] } {
  return { folders: [cwd, folder, ...otherFolders], agentFolder: isAgent ? folder : undefined };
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

/** The only way into the store. It puts each write where `placementOf` says. */
export class SharingGate {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async placementFor({ folders = [], agentFolder, buildsOnLocal = false }: Origin): Promise<Placement> {
    const { settings, identity } = this.#parts;

    const projects = await Promise.all(distinct(folders).map((folder) => identity.project(folder)));
    const workedIn = agentFolder === undefined ? undefined : await identity.project(agentFolder);
    return placementOf({
      // A person who has set the sharing of that very folder has said what it is.
      isProjectUnknown: workedIn?.isUnknown === true && !(workedIn.id in settings().projects),
      team: this.#team(),
      projects: projects.map((project) => sharingOf(settings(), project)),
      buildsOnLocal,
    });
  }

  /** Refuses in a project that is off. */
  async requirePlacement(origin: Origin): Promise<Exclude<Placement, { branch: "off" }>> {
    const placement = await this.placementFor(origin);
    if (placement.branch !== "off") return placement;
    throw new WikiSkillError(
      "refused",
      "Recording is off in this project. `wikiskill config project local` or `shared` turns it on.",
    );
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
    for (const { entry, origin } of writes) entries[await this.branchFor(origin)].push(toEntry(entry));
    const isForTeam = entries.shared.length > 0;

    await store.create();
    if (isForTeam && !settings().remote) await this.#noteIntendedTeam();
    await store.journal.append({ author: await identity.author(), entries }).catch((cause: unknown) => {
      const advice = "Free some disk space, or make that folder writable.";
      throw new WikiSkillError(
        "store-unreadable",
        `Nothing was stored in ${store.root} (${messageOf(cause)}). ${advice}`,
      );
    });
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
