import { join } from "node:path";
import { messageOf } from "../../model/errors.ts";
import type { Preferences } from "../../model/settings.ts";
import { within } from "../../system/clock.ts";
import { LogFile } from "../../system/log-file.ts";
import { type Machine, openMachine } from "../machine/machine.ts";
import type { MachineOptions } from "../machine/options.ts";
import type { SessionHost } from "../sessions/session-host.ts";
import { settingsOrDefaults } from "../sessions/session-host.ts";
import { SyncScheduler } from "./sync-scheduler.ts";

/** DSH gives a plugin five seconds to unload. */
const FAREWELL_MS = 3000;

/** WikiSkill inside a long-lived host. It syncs in the background, and no fault of its own ever reaches the host. */
export class Runtime implements SessionHost {
  readonly machine: Machine;
  readonly log: LogFile;
  readonly syncs: SyncScheduler = new SyncScheduler(this);
  /** What the user should know about the host's set-up. */
  readonly notices: string[] = [];
  readonly #stopping = new AbortController();
  readonly #leaving = new AbortController();
  readonly #background = new Set<Promise<unknown>>();
  readonly #tasks = new Set<Promise<unknown>>();
  #ready: Promise<unknown> = Promise.resolve();

  constructor(options: Omit<MachineOptions, "kind" | "signal">) {
    this.machine = openMachine({
      ...options,
      kind: "agent-host",
      signal: this.#stopping.signal,
      onWrite: () => this.syncs.afterWrite(),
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
    void this.attempt("Looking for unsent records", () => this.syncs.catchUp());
    // git can work while the host is still starting, so that the first briefing need not wait for it.
    void this.inBackground("Reading", () => this.#ready.then(() => this.machine.knowledge.read()));
    this.syncs.refresh();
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

  /** Gives the last records a moment to get out; what does not goes at the next start. Nothing is left running. */
  async stop(): Promise<void> {
    this.#leaving.abort();
    const farewell = async (): Promise<void> => {
      await Promise.all([...this.#tasks]);
      await this.machine.store.committer.settled();
      await this.syncs.sendLast();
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
}
