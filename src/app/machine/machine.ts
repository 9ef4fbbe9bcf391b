import type { Author } from "../../git/commits.ts";
import { readTexts } from "../../git/objects.ts";
import { REFS, readRefs } from "../../git/refs.ts";
import { distinct } from "../../model/collections.ts";
import { type Entry, toEntry } from "../../model/entries.ts";
import { messageOf, WikiSkillError } from "../../model/errors.ts";
import { byTime, createStamper, type Stamp } from "../../model/ids.ts";
import { PATHS } from "../../model/layout.ts";
import type { LedgerEntry } from "../../model/ledger.ts";
import { policy, type Rules, type Trust } from "../../model/policy.ts";
import type { KnowledgeRecord } from "../../model/records.ts";
import { absoluteRemote, repositoryName } from "../../model/remote.ts";
import { type Preferences, type Settings, sharingOf } from "../../model/settings.ts";
import { FORMAT } from "../../model/version.ts";
import { rulesAt } from "../../rules/approval/rules-in-force.ts";
import { Redactor } from "../../rules/sharing/redact.ts";
import { Standing } from "../../rules/skills/skill-ledger.ts";
import { type Lookups, lookupsIn, type Scope } from "../../rules/wiki/fold.ts";
import { Library } from "../../store/catalog/library.ts";
import type { Reading } from "../../store/catalog/reader.ts";
import { type CommitHabits, Committer } from "../../store/records/committer.ts";
import type { Branch } from "../../store/records/journal.ts";
import { Store } from "../../store/store.ts";
import {
  defaultRoot,
  expandPath,
  homeOf,
  identify,
  type Project,
  projectAt,
} from "../../system/environment.ts";
import { runUpkeep } from "../../system/worker.ts";
import type { Caller } from "./caller.ts";

export interface MachineOptions extends CommitHabits {
  env: NodeJS.ProcessEnv;
  /** The folder of the installed package, which holds the action's bundle. */
  packageDir: string;
  /** For the Action, which is copied out of the package. */
  probeFile?: string;
  root?: string;
  /** A host's own settings, which win over the machine's. */
  overrides?: Partial<Preferences>;
  /** The repository that a host is set to join. Its records are meant for the team even before that has worked. */
  remote?: string;
  onWrite?: () => void;
  signal?: AbortSignal;
  onProgress?: (text: string) => void;
}

/** One machine's store, as every operation sees it. A host keeps one for as long as it runs. */
export class Machine {
  readonly options: MachineOptions;
  readonly store: Store;
  readonly committer: Committer;
  readonly #stamp = createStamper(Date.now);
  readonly #projects = new Map<string, Promise<Project>>();
  readonly #rulesOf = new WeakMap<Trust, Rules>();
  #author: Author | undefined;

  constructor(options: MachineOptions) {
    const { root, env, signal, onProgress, isResident } = options;
    const delegate = isResident ? () => this.upkeep("index").catch(() => {}) : undefined;
    this.options = options;
    this.store = new Store(root ? expandPath(root, env) : defaultRoot(env), {
      env,
      signal,
      onProgress,
      delegate,
    });
    this.committer = new Committer(this.store, options);
  }

  upkeep<Answer>(task: "sync" | "index"): Promise<Answer> {
    const { packageDir, overrides, remote } = this.options;
    return runUpkeep({ task, packageDir, overrides, remote, root: this.store.root }, this.options);
  }

  progress(text: string): void {
    this.options.onProgress?.(text);
  }

  redactor(): Redactor {
    return new Redactor(homeOf(this.options.env));
  }

  settingsNow(): Settings {
    return { ...this.store.settings.readNow(), ...this.options.overrides };
  }

  async settings(): Promise<Settings> {
    return this.settingsNow();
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

  /** For work that was put off: its folder may have gone since, and with it the way to tell its project. */
  assumeProject(folder: string, project: Project): void {
    this.#projects.set(folder, Promise.resolve(project));
  }

  /** The projects that this process has met. */
  projectsSeen(): Promise<Project[]> {
    return Promise.all(this.#projects.values());
  }

  /** The start of a new entry. */
  async envelope(): Promise<Stamp & { format: typeof FORMAT; writer: string }> {
    return { format: FORMAT, writer: (await this.author()).name, ...this.#stamp() };
  }

  /** The start of a skill's next ledger entry, which no slow clock can put behind its last. */
  async envelopeFor(skill: string): ReturnType<Machine["envelope"]> {
    const envelope = await this.envelope();
    return { ...envelope, at: (await this.standing()).nextTime(skill, envelope.at) };
  }

  /** Where something written in these folders belongs. The most private setting decides. */
  async branchFor(...folders: string[]): Promise<Branch> {
    const settings = await this.settings();
    const projects = await Promise.all(distinct(folders).map((folder) => this.project(folder)));
    const sharing = sharingOf(settings, projects);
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

  /** Whether something for the team is still to be committed or pushed. */
  async hasUnsent(): Promise<boolean> {
    const [shared, synced] = await readRefs(this.store.repo, REFS.shared, REFS.synced);
    return (
      shared !== synced ||
      [...this.store.journal.read().batches.values()].some(({ entries }) => entries.shared.length > 0)
    );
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
    const teams = await this.#teamRules();
    if (teams) return teams;
    await this.store.create();
    const { p2MinCases: lessons, p2MinScenes: patterns, p2MinRepeat: evidence } = await this.settings();
    const rubric = (await readTexts(this.store.repo, REFS.local, [PATHS.rubric])).get(PATHS.rubric) ?? "";
    return {
      policy: policy.parse({ compiler: "machines", gate: { lessons, patterns, evidence } }),
      rubric,
      purged: new Set(),
      cases: (await this.store.installs.read()).cases,
    };
  }

  async #teamRules(): Promise<Rules | undefined> {
    const { trust } = await this.store.trust.read();
    if (trust && !this.#rulesOf.has(trust)) this.#rulesOf.set(trust, rulesAt(trust));
    return trust && this.#rulesOf.get(trust);
  }

  async read(): Promise<Reading> {
    await this.store.create();
    return this.store.reader.read(await this.purged());
  }

  /** The ids whose purge a person has approved, for the team or for this machine. */
  async purged(): Promise<ReadonlySet<string>> {
    return new Set([
      ...((await this.#teamRules())?.purged ?? []),
      ...(await this.store.purges.read()).approved,
    ]);
  }

  async ledger(): Promise<{ ledger: LedgerEntry[]; localIds: ReadonlySet<string> }> {
    const { entries, localIds } = (await this.read()).catalog.ledger;
    return { ledger: entries, localIds: new Set(localIds) };
  }

  async standing(): Promise<Standing> {
    return new Standing((await this.ledger()).ledger);
  }

  /** Every record, in time order. It reads the whole store, so it is for rare operations. */
  async records(from: "all" | Branch = "all"): Promise<KnowledgeRecord[]> {
    return [...(await this.read()).catalog.allRecords()]
      .flatMap(({ entries, localIds }) => {
        const local = new Set(localIds);
        return entries.filter(({ id }) => from === "all" || local.has(id) === (from === "local"));
      })
      .sort(byTime);
  }

  async library(scope: Scope): Promise<Library> {
    return new Library((await this.read()).catalog, scope);
  }

  /** The wiki that a draft on this branch may draw on: for the team's, nothing that stays on this machine. */
  async wikiFor(branch: Branch): Promise<Lookups> {
    if (branch === "local" || (await this.read()).catalog.totals.local === 0)
      return { portable: await this.library("portable"), all: await this.library("all") };
    return lookupsIn(await this.records("shared"));
  }

  async libraryFor(caller: Caller): Promise<Library> {
    const [{ id }, { catalog }] = await Promise.all([this.project(caller.cwd), this.read()]);
    return new Library(catalog, { project: id });
  }

  /** The entries are safe, and can be read, once this returns. Their commit follows by itself. */
  async write(entries: Partial<Record<Branch, readonly Entry[]>>): Promise<void> {
    const [local, shared] = [(entries.local ?? []).map(toEntry), (entries.shared ?? []).map(toEntry)];
    if (local.length + shared.length === 0) return;
    await this.store.create();
    if (shared.length > 0 && !this.settingsNow().remote) await this.#noteIntendedTeam();
    await this.store.journal
      .append({ author: await this.author(), entries: { local, shared } })
      .catch((cause: unknown) => {
        const advice = "Free some disk space, or make that folder writable.";
        throw new WikiSkillError(
          "store-unreadable",
          `Nothing was stored in ${this.store.root} (${messageOf(cause)}). ${advice}`,
        );
      });
    this.committer.commitSoon();
    if (shared.length > 0) this.options.onWrite?.();
  }

  async #noteIntendedTeam(): Promise<void> {
    const name = repositoryName(absoluteRemote(this.options.remote ?? ""));
    await this.store.syncState.update(({ meantFor = [] }) => ({ meantFor: distinct([...meantFor, name]) }));
  }
}
