import { packIfCrowded } from "../../git/packing.ts";
import type { Repo } from "../../git/run.ts";
import { codeOf, messageOf } from "../../model/errors.ts";
import { withLock } from "../../system/lock.ts";
import type { Journal, Step } from "./journal.ts";

/** Records that arrive this close together share one run of git. Each still gets its own commit. */
const BATCH_MS = 750;
const LOCK_PATIENCE_MS = 1500;

export interface CommitHabits {
  /** Long-lived hosts commit in batches, and leave heavy work to a child process. */
  isLongLived?: boolean;
  /** Nobody is waiting for its commits and pushes. */
  isBackground?: boolean;
}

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
  readonly #habits: CommitHabits;
  #timer: NodeJS.Timeout | undefined;
  #committing: Promise<string | undefined> = Promise.resolve(undefined);

  constructor(target: CommitTarget, habits: CommitHabits) {
    this.#target = target;
    this.#habits = habits;
  }

  commitSoon(): void {
    if (this.#habits.isLongLived) this.#timer ??= setTimeout(() => void this.commit(), BATCH_MS);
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
    const { isBackground } = this.#habits;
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
    if (!this.#habits.isLongLived) await packIfCrowded(repo).catch(() => {});
  }
}
