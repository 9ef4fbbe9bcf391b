import type { Preferences } from "../../model/settings.ts";
import { startSync } from "../../system/background.ts";
import { handToWorker, type Needs } from "../machine/machine.ts";
import type { Synced } from "../team/sync.ts";
import type { WorkerAnswer } from "../team/worker-jobs.ts";

/** Records made close together share one push. */
const BATCH_MS = 5000;
/** GitHub advises six pushes a minute for a whole team, so a busy agent must not make one after another. */
const PUSH_GAP_MS = 30_000;
const SETTLING_MS = 1000;

interface Host {
  readonly machine: Needs<"options" | "sharing" | "state">;
  readonly settings: Preferences;
  readonly log: { write(message: string): void };
  readonly ready: Promise<unknown>;
  readonly leaving: AbortSignal;
  inBackground<Result>(what: string, work: () => Promise<Result>): Promise<Result | undefined>;
}

/** Decides when a long-lived host syncs. One sync runs at a time, in a worker. */
export class SyncScheduler {
  readonly #host: Host;
  #syncing: Promise<Synced | undefined> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #hasUnsent = false;
  /** The sync that is under way has records of ours to push. */
  #isCarrying = false;
  #carriedAt = Number.NEGATIVE_INFINITY;

  constructor(host: Host) {
    this.#host = host;
  }

  /** Syncs at once if another process left records unsent, or the team is yet to be joined. */
  async catchUp(): Promise<void> {
    await this.#host.ready;
    const { sharing } = this.#host.machine;
    this.#hasUnsent ||= await sharing.hasUnsent();
    if (this.#hasUnsent || sharing.hasYetToJoin()) void this.#sync();
  }

  /** Syncs in a moment, when the host's own start no longer needs the processor. */
  refresh(): void {
    this.#schedule(SETTLING_MS);
  }

  afterWrite(): void {
    if (!this.#hasUnsent && !this.#syncing) this.#schedule(this.#untilNextPush());
    this.#hasUnsent = true;
  }

  /** A sync that began earlier may have missed what the user is waiting for. */
  async afresh(): Promise<Synced | undefined> {
    await this.#syncing;
    return this.#sync();
  }

  /** For a host that is about to kill this process: unsent records get a process of their own. */
  handOver(): void {
    const { state, options } = this.#host.machine;
    if (this.#hasUnsent || (this.#isCarrying && this.#syncing)) void startSync(state.root, options);
    this.#hasUnsent = false;
  }

  /** For a host that is leaving. A sync that only fetches is not worth keeping it waiting for. */
  async sendLast(): Promise<void> {
    if (this.#hasUnsent || this.#isCarrying) await this.#syncing;
    if (this.#hasUnsent) await this.#sync();
  }

  /** Joins the sync that is under way, or starts one. */
  #sync(): Promise<Synced | undefined> {
    this.#syncing ??= this.#host
      .inBackground("Syncing", () => this.#syncOnce())
      .then((synced) => {
        this.#syncing = undefined;
        // Jitter keeps a team's machines from falling into step.
        const jitteredMs = this.#host.settings.syncSeconds * 1000 * (0.8 + 0.4 * Math.random());
        this.#schedule(this.#hasUnsent ? this.#untilNextPush() : jitteredMs);
        return synced;
      });
    return this.#syncing;
  }

  #untilNextPush(): number {
    const gapMs = Math.min(PUSH_GAP_MS, this.#host.settings.syncSeconds * 1000);
    return Math.max(BATCH_MS, this.#carriedAt + gapMs - performance.now());
  }

  #schedule(delayMs: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      if (!this.#host.leaving.aborted) void this.#sync();
    }, delayMs).unref();
  }

  async #syncOnce(): Promise<Synced | undefined> {
    const { machine, log, ready } = this.#host;
    await ready;
    this.#isCarrying = this.#hasUnsent;
    if (this.#isCarrying) this.#carriedAt = performance.now();
    this.#hasUnsent = false;
    const { synced, joined } = await handToWorker<WorkerAnswer>(machine.options, machine.state.root, "sync");
    if (joined) log.write(joined);
    if (!synced) return undefined;
    const { pulled, pushed, installed, withdrawn, error, warnings } = synced;
    if (error || pulled + pushed + installed.length + withdrawn.length > 0)
      log.write(`Synced: ${JSON.stringify({ pulled, pushed, installed, withdrawn, error, warnings })}`);
    return synced;
  }
}
