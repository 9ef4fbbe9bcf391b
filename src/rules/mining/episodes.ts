// Follows one past transcript as the session engine follows a live one, and keeps each failure with its fix.

import { distinct } from "../../model/collections.ts";
import type { OpenFailure, Symptom } from "../../model/session.ts";
import type { ToolCall } from "../../model/session-events.ts";
import { changesCheckout, programOf, runsSomething } from "../session/commands.ts";
import type { Observation } from "../session/observation.ts";
import { observe } from "../session/observation.ts";
import type { Fix } from "../session/open-failures.ts";
import { followFailures } from "../session/open-failures.ts";
import { bothEnds } from "../session/trajectory.ts";

const OUTPUT_CHARS = 200_000;
/** A longer command is named by its program alone. To cut it could part a secret from its name. */
const COMMAND_CHARS = 400;
const STEPS_IN_A_FIX = 4;
const MOST_EPISODES = 200;
const SETS_VARIABLES = /^(export|unset|source|\.)$/;

/** A failure in one transcript. Nothing in it is redacted yet. */
export interface Episode extends Symptom {
  /** The program that failed. */
  action: string;
  /** The number of the call that first showed it. */
  from: number;
  /** The number of the call that got past it, and the steps that may have helped, with that call as the last. */
  fix?: { to: number; steps: string[] };
}

export class EpisodeLog {
  readonly #episodes = new Map<string, Episode>();
  /** For each call so far: its command, if that passed and may have helped. */
  readonly #passed: (string | undefined)[] = [];
  #open: OpenFailure[] = [];

  get episodes(): Episode[] {
    return [...this.#episodes.values()];
  }

  /** `changed` is the call's files as a fix should name them. */
  add(call: ToolCall, changed: readonly string[]): Observation {
    const seen = observe({ ...call, output: bothEnds(call.output, OUTPUT_CHARS) });
    const { command = "" } = call;
    const number = this.#passed.length;
    const { open, opened, fixes } = followFailures(this.#open, {
      command: call.command,
      met: seen.symptoms.map((symptom) => ({ ...symptom, earlierSessions: 0 })),
      hasPassed: seen.hasPassed,
      // A pull or a stash is better told as the command that it is.
      isEdit: seen.isEdit && !seen.commands.some(changesCheckout),
      changed: seen.isEdit ? changed : [],
    });
    this.#open = open;
    const isStep = seen.hasPassed && (fixes.length > 0 || (open.length > 0 && mayHelp(seen)));
    this.#passed.push(isStep ? shortened(command) : undefined);

    for (const fix of fixes) this.#close(fix, number);
    // Of a chain of errors, the last is the one that a person would quote.
    for (const { key, line, source } of opened.toReversed()) {
      if (this.#episodes.get(key)?.fix || this.#episodes.size >= MOST_EPISODES) continue;
      // A part of a string would keep the whole output in memory.
      const episode = { key, line, source, action: programOf(command) ?? "", from: number };
      this.#episodes.set(key, structuredClone(episode));
    }
    return seen;
  }

  #close({ failure, how }: Fix, to: number): void {
    const episode = this.#episodes.get(failure.key);
    if (!episode || episode.fix) return;
    // Where files were changed, they are the fix, and the commands in between only tried it out.
    const { hasEdits, changed } = failure;
    const before = hasEdits
      ? [`edit ${changed.join(", ") || "files"}`]
      : distinct(this.#passed.slice(episode.from + 1, to));
    const steps = [...(how === "replaced" ? [] : before), this.#passed[to] ?? ""].slice(-STEPS_IN_A_FIX);
    episode.fix = structuredClone({ to, steps });
  }
}

function mayHelp({ commands }: Observation): boolean {
  return commands.some((command) => runsSomething(command) || SETS_VARIABLES.test(command.program));
}

function shortened(command: string): string {
  return command.length > COMMAND_CHARS ? `${programOf(command)} …` : command;
}
