import { join } from "node:path";
import * as z from "zod";
import { board } from "../model/guard.ts";
import { failures, mined } from "../model/learning.ts";
import { trust } from "../model/policy.ts";
import { knownProjects } from "../model/project.ts";
import { localPulls } from "../model/pulls.ts";
import { EventLog } from "../system/event-log.ts";
import { isLocked, withLock } from "../system/lock.ts";
import { StateFile } from "../system/state-file.ts";
import { Connections } from "./connections.ts";
import { Conversations } from "./conversations.ts";
import { Reflections } from "./reflections.ts";
import { SettingsFile } from "./settings-file.ts";

const syncState = z.object({
  machine: z.string().optional(),
  /** The teams that shared records were written for, before any had been joined. */
  meantFor: z.array(z.string()).default([]),
  /** When this store first joined a team. Releases before 0.2.0 did not note it. */
  joinedAt: z.string().optional(),
  pushedAt: z.number().optional(),
  /** The pull requests that are over, and that the installed skills take account of. */
  settledPulls: z.array(z.int()).default([]),
  succeededAt: z.string().optional(),
  failure: z.string().optional(),
  /** The files that the remote would not take, and why. The rest is pushed without them. */
  refused: z.array(z.object({ path: z.string(), reason: z.string() })).default([]),
  withheld: z.array(z.object({ skill: z.string(), reason: z.string() })).default([]),
});

const trustState = z.object({ trust: trust.optional() });

const installs = z.object({
  /** Every folder that skills were installed into, so that a revert reaches them all. */
  folders: z.array(z.string()).default([]),
  /** Every checkout that holds a skill of its project. */
  checkouts: z.array(z.string()).default([]),
  /** The old wikis whose lessons and skills have been taken over. */
  takenOver: z.array(z.string()).default([]),
  /** The versions of imported skill folders, which their approved copies may replace. */
  originals: z.array(z.string()).default([]),
  /** With no remote: the tree of each evaluation case that a person has approved. */
  cases: z.record(z.string(), z.string()).default({}),
  /** The tree at which each skill was switched off. */
  disabled: z.record(z.string(), z.string()).default({}),
});

const ids = z.array(z.string()).default([]);

const purges = z.object({
  /** The team's records that this machine has asked to purge, and so does not push. */
  withheld: ids,
  /** Records that never left this machine, before and after a person approved their purge. */
  requested: ids,
  approved: ids,
  /** Purged ids that are out of this machine's own history, and when their objects may be deleted. */
  erased: ids,
  pruneAfter: z.number().optional(),
});

/** Kept from run to run, so that a bookmark lasts. */
const dashboard = z.object({
  token: z
    .string()
    .regex(/^[0-9a-f]{32}$/)
    .optional(),
  port: z.int().optional(),
});

/** What a machine keeps for itself beside the records. None of it is ever shared. */
export class State {
  readonly root: string;
  readonly settings: SettingsFile;
  readonly sync: StateFile<typeof syncState>;
  readonly trust: StateFile<typeof trustState>;
  readonly localPulls: StateFile<typeof localPulls>;
  readonly installs: StateFile<typeof installs>;
  readonly purges: StateFile<typeof purges>;
  readonly failures: StateFile<typeof failures>;
  readonly projects: StateFile<typeof knownProjects>;
  readonly claims: StateFile<typeof board>;
  readonly mined: StateFile<typeof mined>;
  readonly dashboard: StateFile<typeof dashboard>;
  readonly conversations: Conversations;
  readonly connections: Connections;
  readonly reflections: Reflections;
  readonly activity: EventLog;
  readonly guardLog: EventLog;
  readonly #signal: AbortSignal | undefined;

  constructor(root: string, signal?: AbortSignal) {
    this.root = root;
    this.#signal = signal;
    this.settings = new SettingsFile(root);
    this.sync = new StateFile(join(root, "sync.json"), syncState);
    this.trust = new StateFile(join(root, "trust.json"), trustState);
    this.localPulls = new StateFile(join(root, "proposals.json"), localPulls);
    this.installs = new StateFile(join(root, "installs.json"), installs);
    this.purges = new StateFile(join(root, "purges.json"), purges);
    this.failures = new StateFile(join(root, "failures.json"), failures);
    this.projects = new StateFile(join(root, "projects.json"), knownProjects);
    this.claims = new StateFile(join(root, "claims.json"), board);
    this.mined = new StateFile(join(root, "mined.json"), mined);
    this.dashboard = new StateFile(join(root, "dashboard.json"), dashboard);
    this.conversations = new Conversations(root);
    this.connections = new Connections(root);
    this.reflections = new Reflections(join(root, "reviews"));
    this.activity = new EventLog(join(root, "logs", "activity"));
    this.guardLog = new EventLog(join(root, "logs", "guard"));
  }

  /** The files that WikiSkill can start afresh. The settings are a person's, so they are not among them. */
  get replaceableFiles(): { path: string; read(): Promise<unknown> }[] {
    return [
      this.sync,
      this.trust,
      this.installs,
      this.localPulls,
      this.purges,
      this.claims,
      this.projects,
      this.failures,
      this.mined,
      this.dashboard,
      this.reflections.state,
    ];
  }

  isLocked(name: string): boolean {
    return isLocked(this.root, name);
  }

  /** Runs `work` while no other process of this machine holds the lock called `name`. */
  withLock<Result>(name: string, work: () => Promise<Result>, patienceMs?: number): Promise<Result> {
    return withLock({ root: this.root, signal: this.#signal }, name, work, patienceMs);
  }
}
