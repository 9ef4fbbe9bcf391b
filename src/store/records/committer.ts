import { packIfCrowded } from "../../git/packing.ts";
import type { Repo } from "../../git/run.ts";
import { codeOf, messageOf } from "../../model/errors.ts";
import { isUnattended, livesLong, type ProcessKind } from "../../model/process-kind.ts";
import { withLock } from "../../system/lock.ts";
import type { Journal, Step } from "./journal.ts";

/** Records that arrive this close together share one run of git. Each still gets its own commit. */
const BATCH_MS = 750;
const LOCK_PATIENCE_MS = 1500;

interface CommitTarget {
  root: string;
  repo: Repo;
  journal: Journal;
  /** Told of each commit before its branch moves. */
  announce(step: Step): void;
}

/** Turns what waits in the journal into commits. It never throws: it resolves to what went wrong, if anything. */
export class Committer {
  readonly #target: CommitTarget;
  readonly #kind: ProcessKind;
  #timer: NodeJS.Timeout | undefined;
  #committing: Promise<string | undefined> = Promise.resolve(undefined);

  constructor(target: CommitTarget, kind: ProcessKind) {
    this.#target = target;
    this.#kind = kind;
  }

  commitSoon(): void {
    if (livesLong(this.#kind)) this.#timer ??= setTimeout(() => void this.commit(), BATCH_MS);
    else void this.commit();
  }

  /** Commits what any process left in the journal. */
  commit(): Promise<string | undefined> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#committing = this.#committing
      .then(() => this.#commitWaiting())
      .then(
        () => undefined,
        (error: unknown) => `Records are safe in the journal but not committed yet: ${messageOf(error)}`,
      );
    return this.#committing;
  }

  /** Waits for the commits that are due or under way. */
  settled(): Promise<string | undefined> {
    return this.#timer ? this.commit() : this.#committing;
  }

  /**
   * Refs move by compare and swap, so this lock only saves writers from repeating each other's work.
   * A command does not wait long for it: its holder may be dead. Background work outwaits a dead holder, and
   * never goes ahead of a live one, whom it would only slow down.
   */
  async withBranches<Result>(work: () => Promise<Result>): Promise<Result> {
    let hasStarted = false;
    const start = (): Promise<Result> => {
      hasStarted = true;
      return work();
    };
    const isBackground = isUnattended(this.#kind);
    const { root, repo } = this.#target;
    return withLock(
      { root, signal: repo.signal },
      "commit",
      start,
      isBackground ? undefined : LOCK_PATIENCE_MS,
    ).catch((error: unknown) => {
      if (hasStarted || (isBackground && codeOf(error) === "busy")) throw error;
      return work();
    });
  }

  async #commitWaiting(): Promise<void> {
    const { journal, repo, announce } = this.#target;
    if (journal.read().batches.size === 0) return;
    await this.withBranches(() => journal.commit(repo, announce));
    // Someone who only ever records from the command line never syncs, which is where packing is due.
    if (!livesLong(this.#kind)) await packIfCrowded(repo).catch(() => {});
  }
}
