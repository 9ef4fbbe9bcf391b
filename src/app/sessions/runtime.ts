import { join } from "node:path";
import { messageOf } from "../../model/errors.ts";
import type { Preferences } from "../../model/settings.ts";
import { within } from "../../system/clock.ts";
import { LogFile } from "../../system/log-file.ts";
import { startDetached } from "../../system/worker.ts";
import { handToWorker, type Machine, openMachine } from "../machine/machine.ts";
import type { MachineOptions } from "../machine/options.ts";
import type { Synced } from "../team/sync.ts";
import type { WorkerAnswer } from "../team/worker-jobs.ts";
import type { SessionHost } from "./session-host.ts";
import { settingsOrDefaults } from "./session-host.ts";

/** Records made close together share one push. */
const BATCH_MS = 5000;
/** GitHub advises six pushes a minute for a whole team, so a busy agent must not make one after another. */
const PUSH_GAP_MS = 30_000;
const SETTLING_MS = 1000;
/** DSH gives a plugin five seconds to unload. */
const FAREWELL_MS = 3000;

/** WikiSkill inside a long-lived host. It syncs in the background, and no fault of its own ever reaches the host. */
export class Runtime implements SessionHost {
  readonly machine: Machine;
  readonly log: LogFile;
  /** What the user should know about the host's set-up. */
  readonly notices: string[] = [];
  readonly #stopping = new AbortController();
  readonly #leaving = new AbortController();
  readonly #background = new Set<Promise<unknown>>();
  readonly #tasks = new Set<Promise<unknown>>();
  #ready: Promise<unknown> = Promise.resolve();
  #syncing: Promise<Synced | undefined> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #hasUnsent = false;
  /** The sync that is under way has records of ours to push. */
  #isCarrying = false;
  #carriedAt = Number.NEGATIVE_INFINITY;

  constructor(options: Omit<MachineOptions, "signal">) {
    this.machine = openMachine({
      ...options,
      isLongLived: true,
      isBackground: true,
      signal: this.#stopping.signal,
      onWrite: () => this.#syncSoon(),
    });
    this.log = new LogFile(join(this.machine.state.root, "logs", "wikiskill.log"));
  }

  /** Settles once the work that comes before the first briefing is done. It never involves the network. */
  get ready(): Promise<unknown> {
    return this.#ready;
  }

  get settings(): Preferences {
    return settingsOrDefaults(this.machine);
  }

  /** Aborts as soon as the host starts to unload. */
  get leaving(): AbortSignal {
    return this.#leaving.signal;
  }

  start(prepare: () => Promise<void> = async () => {}): void {
    this.#ready = this.attempt("Starting", () => this.machine.store.create().then(prepare));
    void this.attempt("Looking for unsent records", async () => {
      await this.#ready;
      this.#hasUnsent ||= await this.machine.sharing.hasUnsent();
      if (this.#hasUnsent || this.machine.sharing.hasYetToJoin()) void this.sync();
    });
    // git can work while the host is still starting, so that the first briefing need not wait for it.
    void this.inBackground("Reading", () => this.#ready.then(() => this.machine.knowledge.read()));
    this.refresh();
  }

  /** Syncs in a moment, when the host's own start no longer needs the processor. */
  refresh(): void {
    this.#schedule(SETTLING_MS);
  }

  /** Makes stopping wait for this work. */
  finish<Result>(work: Promise<Result>): Promise<Result> {
    const task: Promise<unknown> = Promise.allSettled([work]).then(() => this.#tasks.delete(task));
    this.#tasks.add(task);
    return work;
  }

  /** Runs work whose failure is only logged. */
  attempt<Result>(what: string, work: () => Promise<Result>): Promise<Result | undefined> {
    return this.finish(this.#logFailure(what, work));
  }

  /** The same for work that is cut short, not waited for, when the host unloads. */
  inBackground<Result>(what: string, work: () => Promise<Result>): Promise<Result | undefined> {
    const running = this.#logFailure(what, work).finally(() => this.#background.delete(running));
    this.#background.add(running);
    return running;
  }

  /** Joins the sync that is under way, or starts one. */
  sync(): Promise<Synced | undefined> {
    this.#syncing ??= this.inBackground("Syncing", () => this.#syncOnce()).then((synced) => {
      const { syncSeconds } = this.settings;
      this.#syncing = undefined;
      // Jitter keeps a team's machines from falling into step.
      const jitteredMs = syncSeconds * 1000 * (0.8 + 0.4 * Math.random());
      this.#schedule(this.#hasUnsent ? this.#untilNextPush() : jitteredMs);
      return synced;
    });
    return this.#syncing;
  }

  /** A sync that began earlier may have missed what the user is waiting for. */
  async syncAfresh(): Promise<Synced | undefined> {
    await this.#syncing;
    return this.sync();
  }

  /** For a host that is about to kill this process: unsent records get a process of their own. */
  handOver(): void {
    if (this.#hasUnsent || (this.#isCarrying && this.#syncing))
      void startDetached("sync", this.machine.state.root, this.machine.options);
    this.#hasUnsent = false;
  }

  /** Gives the last records a moment to get out; what does not goes at the next start. Nothing is left running. */
  async stop(): Promise<void> {
    this.#leaving.abort();
    clearTimeout(this.#timer);
    const farewell = async (): Promise<void> => {
      await Promise.all([...this.#tasks]);
      await this.machine.store.committer.settled();
      // A sync that only fetches is not worth keeping the host waiting for.
      if (this.#hasUnsent || this.#isCarrying) await this.#syncing;
      if (this.#hasUnsent) await this.sync();
    };
    await within(FAREWELL_MS, farewell());
    this.#stopping.abort();
    await Promise.all([...this.#tasks, ...this.#background, this.machine.store.committer.settled()]);
    await this.log.flushed();
  }

  async #logFailure<Result>(what: string, work: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await work();
    } catch (error) {
      if (!this.#stopping.signal.aborted) this.log.write(`${what} failed: ${messageOf(error)}`);
      return undefined;
    }
  }

  #syncSoon(): void {
    if (!this.#hasUnsent && !this.#syncing) this.#schedule(this.#untilNextPush());
    this.#hasUnsent = true;
  }

  #untilNextPush(): number {
    const gapMs = Math.min(PUSH_GAP_MS, this.settings.syncSeconds * 1000);
    return Math.max(BATCH_MS, this.#carriedAt + gapMs - performance.now());
  }

  #schedule(delayMs: number): void {
    clearTimeout(this.#timer);
    if (!this.leaving.aborted) this.#timer = setTimeout(() => void this.sync(), delayMs).unref();
  }

  async #syncOnce(): Promise<Synced | undefined> {
    await this.#ready;
    this.#isCarrying = this.#hasUnsent;
    if (this.#isCarrying) this.#carriedAt = performance.now();
    this.#hasUnsent = false;
    const { synced, joined } = await handToWorker<WorkerAnswer>(
      this.machine.options,
      this.machine.state.root,
      "sync",
    );
    if (joined) this.log.write(joined);
    if (!synced) return undefined;
    const { pulled, pushed, installed, withdrawn, error, warnings } = synced;
    if (error || pulled + pushed + installed.length + withdrawn.length > 0)
      this.log.write(`Synced: ${JSON.stringify({ pulled, pushed, installed, withdrawn, error, warnings })}`);
    return synced;
  }
}
