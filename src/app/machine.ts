import { distinct } from "../model/collections.ts";
import { type Entry, toEntry } from "../model/entries.ts";
import { messageOf, WikiSkillError } from "../model/errors.ts";
import { createStamper, type Stamp } from "../model/ids.ts";
import { PATHS } from "../model/layout.ts";
import { policy, type Rules } from "../model/policy.ts";
import { absoluteRemote, repositoryName } from "../model/remote.ts";
import { type Preferences, type Settings, sharingOf } from "../model/settings.ts";
import { count } from "../model/text.ts";
import { FORMAT, UPGRADE_ADVICE } from "../model/version.ts";
import { rulesAt } from "../skills/rules.ts";
import type { Author } from "../store/commits.ts";
import type { Branch } from "../store/journal.ts";
import { readTexts } from "../store/objects.ts";
import { REFS } from "../store/refs.ts";
import { Store, type View } from "../store/store.ts";
import { defaultRoot, expandPath, homeOf, identify, type Project, projectAt } from "../store/surroundings.ts";
import type { Scope } from "../wiki/fold.ts";
import { Redactor } from "../wiki/redact.ts";
import { Library } from "./library.ts";

export interface MachineOptions {
  env: NodeJS.ProcessEnv;
  /** The folder of the installed package, which holds the action's bundle. */
  packageDir: string;
  root?: string;
  /** A host's own settings, which win over the machine's. */
  overrides?: Partial<Preferences>;
  /** The repository that a host is set to join. Its records are meant for the team even before that has worked. */
  remote?: string;
  onWrite?: () => void;
  signal?: AbortSignal;
  onProgress?: (text: string) => void;
}

/** Who is asking, as far as the host knows. */
export interface Caller {
  host: string;
  cwd: string;
  /** The host knows that `cwd` is the agent's workspace, so a caller's `workspaceId` does not count. */
  knowsWorkspace?: boolean;
  /** The root agent session. */
  session?: string;
  /** Stands in for it where the host cannot tell sessions apart and the caller does not say. */
  defaultSession?: string;
  model?: string;
  wasBriefed?: boolean;
  /** The patterns that the agent was shown before it set to work. */
  shown?: ReadonlySet<string>;
}

const STALE_AFTER_MS = 24 * 3600_000;

/** One machine's store, as every operation sees it. A host keeps one for as long as it runs. */
export class Machine {
  readonly options: MachineOptions;
  readonly store: Store;
  readonly #stamp = createStamper(Date.now);
  readonly #projects = new Map<string, Promise<Project>>();
  readonly #libraries = new WeakMap<View, Map<string, Library>>();
  #author: Author | undefined;
  #committing: Promise<string | undefined> = Promise.resolve(undefined);

  constructor(options: MachineOptions) {
    const { root, env, signal } = options;
    this.options = options;
    this.store = new Store(root ? expandPath(root, env) : defaultRoot(env), env, signal);
  }

  progress(text: string): void {
    this.options.onProgress?.(text);
  }

  redactor(): Redactor {
    return new Redactor(homeOf(this.options.env));
  }

  async settings(): Promise<Settings> {
    return { ...(await this.store.settings.read()), ...this.options.overrides };
  }

  async author(): Promise<Author> {
    this.#author ??= await identify(this.options.env, this.store.repo.dir);
    return this.#author;
  }

  project(folder: string): Promise<Project> {
    const project = this.#projects.get(folder) ?? projectAt(folder, this.options.env);
    this.#projects.set(folder, project);
    project.catch(() => this.#projects.delete(folder));
    return project;
  }

  /** The start of a new entry. */
  async envelope(): Promise<Stamp & { format: typeof FORMAT; writer: string }> {
    return { format: FORMAT, writer: (await this.author()).name, ...this.#stamp() };
  }

  /** Where something written in these folders belongs. The most private setting decides. */
  async branchFor(...folders: string[]): Promise<Branch> {
    const settings = await this.settings();
    const projects = await Promise.all(distinct(folders).map((folder) => this.project(folder)));
    const sharing = sharingOf(
      settings,
      projects.map(({ id }) => id),
    );
    if (sharing === "off") {
      throw new WikiSkillError(
        "refused",
        "Recording is off in this project. `wikiskill config project local` or `shared` turns it on.",
      );
    }
    // A host that names another team than the store's must not hand its records to the store's.
    const hasTeam = settings.remote ? !(await this.hasYetToJoin()) : this.options.remote !== undefined;
    return hasTeam && sharing === "shared" ? "shared" : "local";
  }

  async hasYetToJoin(): Promise<boolean> {
    const [wanted, { remote }] = [this.options.remote, await this.settings()];
    return (
      wanted !== undefined &&
      (remote === undefined || repositoryName(remote) !== repositoryName(absoluteRemote(wanted)))
    );
  }

  /** The repository's rules once joined; until then, the settings and the store's own rubric. */
  async rules(): Promise<Rules> {
    const { trust } = await this.store.trust.read();
    if (trust) return rulesAt(trust);
    await this.store.create();
    const { p2MinCases: lessons, p2MinScenes: patterns, p2MinRepeat: evidence } = await this.settings();
    const rubric = (await readTexts(this.store.repo, REFS.local, [PATHS.rubric])).get(PATHS.rubric) ?? "";
    return {
      policy: policy.parse({ compiler: "machines", gate: { lessons, patterns, evidence } }),
      rubric,
      purged: new Set(),
    };
  }

  async view(): Promise<View> {
    await this.store.create();
    const { trust } = await this.store.trust.read();
    return this.store.view(trust ? rulesAt(trust).purged : new Set());
  }

  /** `from: "shared"` leaves out all that stays on this machine. */
  async library(scope: Scope, from: "all" | "shared" = "all"): Promise<Library> {
    const view = await this.view();
    const libraries = this.#libraries.get(view) ?? new Map<string, Library>();
    const key = JSON.stringify([scope, from]);
    const library =
      libraries.get(key) ??
      new Library(
        from === "shared" ? view.records.filter(({ id }) => !view.localIds.has(id)) : view.records,
        scope,
      );
    this.#libraries.set(view, libraries.set(key, library));
    return library;
  }

  async libraryFor(caller: Caller): Promise<Library> {
    return this.library({ project: (await this.project(caller.cwd)).id });
  }

  /** The entries are safe, and can be read, once this returns. Their commit follows by itself. */
  async write(entries: Partial<Record<Branch, readonly Entry[]>>): Promise<void> {
    const [local, shared] = [(entries.local ?? []).map(toEntry), (entries.shared ?? []).map(toEntry)];
    if (local.length + shared.length === 0) return;
    await this.store.create();
    await this.store.journal.append({ author: await this.author(), entries: { local, shared } });
    void this.commitJournal();
    if (shared.length > 0) this.options.onWrite?.();
  }

  /** Commits what any process left in the journal. It never throws: it resolves to what went wrong, if anything. */
  commitJournal(): Promise<string | undefined> {
    this.#committing = this.#committing
      .then(() => this.store.journal.commit(this.store.repo))
      .then(
        () => undefined,
        (error: unknown) => `Records are safe in the journal but not committed yet: ${messageOf(error)}`,
      );
    return this.#committing;
  }

  /** Waits for the commits that are under way, and resolves to what went wrong with the last, if anything. */
  settled(): Promise<string | undefined> {
    return this.#committing;
  }

  /** Why what this machine knows may be stale or incomplete. */
  async warnings(): Promise<string[]> {
    const [view, { remote = this.options.remote }, { succeededAt, failure }] = await Promise.all([
      this.view(),
      this.settings(),
      this.store.syncState.read(),
    ]);
    const isStale = succeededAt !== undefined && Date.now() - Date.parse(succeededAt) > STALE_AFTER_MS;
    const newer = view.skipped.filter((file) => file.newerFormat).length;
    const bad = view.skipped.length - newer;
    return [
      remote && !succeededAt && "The team's lessons have not been fetched yet. Run `wikiskill sync`.",
      remote &&
        succeededAt &&
        (failure || isStale) &&
        `The team's lessons are as of ${succeededAt}. Run \`wikiskill sync\`.`,
      remote && failure && `The last sync failed: ${failure}`,
      view.vanished > 0 &&
        `${count(view.vanished, "record")} vanished from the remote and ${view.vanished === 1 ? "is" : "are"} kept here. ` +
          "Run `wikiskill sync --restore` or `wikiskill sync --accept`.",
      newer > 0 && `${count(newer, "record")} in a newer format cannot be read. ${UPGRADE_ADVICE}`,
      bad > 0 && `${count(bad, "file")} cannot be read; \`wikiskill doctor\` names them.`,
    ].filter((warning): warning is string => Boolean(warning));
  }
}

/** Whether the team knows a pattern id. Naming any other id on the shared branch would leak it. */
export function isSharedPattern(view: View, patternId: string): boolean {
  return view.records.some((record) => record.patternId === patternId && !view.localIds.has(record.id));
}
