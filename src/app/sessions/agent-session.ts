import { randomBytes } from "node:crypto";
import { distinct } from "../../model/collections.ts";
import { messageOf } from "../../model/errors.ts";
import type { Declaration } from "../../model/guard.ts";
import { newSessionState, type SessionState, type SessionTally, type Signal } from "../../model/session.ts";
import { oneLine } from "../../model/text.ts";
import type { Receipt } from "../../model/usage.ts";
import { briefedIds, briefingIn, statusNote } from "../../rules/session/brief.ts";
import { afterCall, afterRecording } from "../../rules/session/nudges.ts";
import { isHeldOut, offerNote, offerPointers } from "../../rules/session/offers.ts";
import { isCorrection } from "../../rules/session/signals.ts";
import {
  afterBriefing,
  afterOpening,
  afterRequest,
  withFailure,
  withForewarning,
  withHint,
  withLoad,
  withShown,
} from "../../rules/session/state.ts";
import { bothEnds, Trajectory } from "../../rules/session/trajectory.ts";
import type { Hit } from "../../rules/wiki/fold.ts";
import type { Library } from "../../store/catalog/library.ts";
import { within } from "../../system/clock.ts";
import { brief, requestOf } from "../lessons/read.ts";
import { stalenessFor } from "../lessons/staleness.ts";
import type { Caller } from "../machine/caller.ts";
import { noteFailure } from "./repeated-failures.ts";
import type { SessionHost } from "./session-host.ts";
import { noteSession, noteSkillLoad } from "./usage.ts";

/** The longest that a turn waits for the store. Sync is never waited for. */
const PATIENCE_MS = 4000;
/** Far more than a hint keeps, so that no secret in it has lost its name. */
const REDACTED_CHARS = 16_000;
export interface Habits {
  recall: boolean;
  nudge: boolean;
  /** The host reports every tool call and skill load, so the session can be measured. */
  isObserved?: boolean;
}

export interface ToolCall {
  /** The tool or, for a shell, the program that it ran. */
  action: string;
  /** Present if the call failed. */
  failure?: string;
  /** The files that it read or changed. */
  files?: readonly string[];
}

/** What a root session and its sub-agents share. */
export interface Family {
  tally: SessionTally;
}

export function newFamily(): Family {
  const id = randomBytes(6).toString("hex");
  return { tally: { id, at: new Date().toISOString(), shown: [], loaded: [], failures: {} } };
}

/** Answers one agent's events: it reads the store, and advances `state` by the rules in rules/session. Any host drives it. */
export class AgentSession {
  readonly host: SessionHost;
  readonly family: Family;
  state: SessionState;
  /** It is not redacted, and so is never saved. */
  readonly trajectory = new Trajectory();
  readonly declarations: Declaration[] = [];
  readonly #caller: () => Caller;
  readonly #habits: Habits;
  readonly #isHeldOut: boolean | undefined;
  #composing: Promise<string> | undefined;

  constructor(
    host: SessionHost,
    caller: () => Caller,
    habits: Habits,
    family = newFamily(),
    state = newSessionState(),
  ) {
    this.host = host;
    this.family = family;
    this.state = state;
    this.#caller = caller;
    this.#habits = habits;
    this.#isHeldOut = habits.isObserved ? isHeldOut(host.settings, caller().session) : undefined;
  }

  get caller(): Caller {
    return { ...this.#caller(), wasBriefed: this.state.wasBriefed, shown: new Set(this.state.forewarned) };
  }

  /**
   * The same text for as long as the session lasts, so that the provider's prompt cache holds. A session
   * that is resumed gives its `earlierPrompt`, and keeps the briefing that it had.
   */
  async briefing(earlierPrompt?: string): Promise<string> {
    if (this.state.briefing !== undefined) return this.state.briefing;
    this.#composing ??=
      earlierPrompt === undefined ? this.#compose() : Promise.resolve(briefingIn(earlierPrompt));
    const briefing = await this.#composing;
    this.state = { ...this.state, briefing };
    return briefing;
  }

  /** For when the agent turns out to work somewhere else. */
  forgetBriefing(): void {
    this.#composing = undefined;
    this.state = { ...this.state, briefing: undefined };
  }

  /** The host has seen this text reach the model. */
  delivered(text: string): void {
    const ids = briefedIds(briefingIn(text));
    this.state = afterBriefing(this.state, ids);
    this.family.tally = withShown(this.family.tally, ids);
  }

  /** Returns what to append to a person's message: the lesson for an error that they pasted, and pointers. */
  async onRequest(text: string): Promise<string | undefined> {
    this.state = afterRequest(this.state);
    if (isCorrection(text)) await this.notice("user-correction", text);
    const hit = await this.#look((library) => library.recall(text));
    const note = hit && (await this.#offer(hit));
    if (hit && note) this.state = withForewarning(this.state, [hit.pattern.id]);
    return joined(note, await this.#point(text, [], "request"));
  }

  /** Returns what to append to a tool's result: a lesson, pointers, a nudge, or nothing. */
  async onToolCall({ action, failure, files = [] }: ToolCall): Promise<string | undefined> {
    const hit = failure === undefined ? undefined : await this.#onFailure(action, failure);
    const unanswered = failure === undefined ? "succeeded" : "failed";
    const { nudges, nudge } = afterCall(this.state.nudges, action, hit ? "recalled" : unanswered);
    this.state = { ...this.state, nudges };
    if (hit) return this.#offer(hit);
    return joined(await this.#onOpening(files), this.#habits.nudge ? nudge : undefined);
  }

  onSkillLoad(skill: string, via: Receipt["via"]): Promise<void> {
    this.family.tally = withLoad(this.family.tally, skill);
    return noteSkillLoad(this.host.machine, this.caller, skill, via);
  }

  /** No host promises to say when a session ends, so its row is written again after every turn. */
  async afterTurn(): Promise<void> {
    const { machine, log } = this.host;
    await noteSession(machine, this.caller, {
      ...this.family.tally,
      observed: this.#habits.isObserved ?? false,
      holdout: this.#isHeldOut,
    });
    const trouble = await this.#tendPlaybook();
    if (trouble) log.write(trouble);
  }

  /** A hint may be saved, so it is redacted before it is shortened. */
  async notice(kind: Signal["kind"], text: string): Promise<void> {
    const redacted = await this.host.machine.identity.redactor().text(bothEnds(text, REDACTED_CHARS));
    this.state = withHint(this.state, kind, redacted);
  }

  recorded(): void {
    this.state = { ...this.state, nudges: afterRecording(this.state.nudges) };
  }

  async #onFailure(action: string, output: string): Promise<Hit | undefined> {
    const { host, family } = this;
    const hit = await this.#look((library) => library.recall(output));
    if (hit) {
      family.tally = withFailure(family.tally, hit.pattern.id);
      this.state = withHint(this.state, "tool-failure", `the known failure ${hit.pattern.id}`);
      return hit;
    }
    await this.notice("tool-failure", `${action}: ${output}`);
    void host.attempt("Counting a failure", () => noteFailure(host.machine, this.caller, action, output));
    return undefined;
  }

  async #tendPlaybook(): Promise<string | undefined> {
    const { machine, settings } = this.host;
    return settings.playbookPath
      ? (await import("../lessons/playbook.ts")).tendPlaybook(machine, this.#caller())
      : undefined;
  }

  async #compose(): Promise<string> {
    const { machine, notices, ready, log } = this.host;
    const trouble = (cause: string): { text: string; warnings: string[] } => {
      log.write(`No briefing: ${cause}`);
      return {
        text: "",
        warnings: [`The lessons cannot be read, which does not mean that there are none. ${cause}`],
      };
    };
    const read = async (): Promise<{ text: string; warnings: string[] }> => {
      await ready;
      const playbook = await this.#tendPlaybook().catch(messageOf);
      const { text, warnings } = await brief(machine, this.#caller());
      return {
        text: this.#isHeldOut ? "" : text,
        warnings: [...warnings, ...(playbook ? [playbook] : [])],
      };
    };
    const reading = read().catch((error: unknown) => trouble(messageOf(error)));
    const { text, warnings } =
      (await within(PATIENCE_MS, reading)) ??
      trouble("The store is still loading; wikiskill_search will reach it.");
    return [text, statusNote([...notices, ...warnings].map(oneLine))].filter(Boolean).join("\n");
  }

  async #onOpening(files: readonly string[]): Promise<string | undefined> {
    const unseen: string[] = [];
    for (const path of files) {
      const state = afterOpening(this.state, path);
      if (state) unseen.push(path);
      this.state = state ?? this.state;
    }
    return unseen.length > 0 ? this.#point("", unseen, "file") : undefined;
  }

  async #point(
    text: string,
    paths: readonly string[],
    occasion: "request" | "file",
  ): Promise<string | undefined> {
    if (!this.#habits.recall || this.#isHeldOut) return undefined;
    const hits = await this.#look(async (library) =>
      library.pointersFor(await requestOf(this.host.machine, this.#caller(), text, paths)),
    );
    const { state, note, patternIds } = offerPointers(
      this.state,
      (hits ?? []).map(({ pattern }) => pattern),
      occasion,
    );
    this.state = state;
    this.family.tally = withShown(this.family.tally, patternIds);
    return note;
  }

  #look<Result>(find: (library: Library) => Result | Promise<Result>): Promise<Result | undefined> {
    const { host } = this;
    return within(
      PATIENCE_MS,
      host.attempt("Recalling", async () => find(await host.machine.knowledge.tellableTo(this.#caller()))),
    );
  }

  async #offer({ pattern }: Hit): Promise<string | undefined> {
    if (!this.#habits.recall || this.#isHeldOut) return undefined;
    const { host } = this;
    const isStale = await host.attempt("Looking for its files", async () =>
      (await stalenessFor(host.machine, this.#caller())).has(pattern),
    );
    const { state, note } = offerNote(this.state, pattern, Date.now(), isStale);
    this.state = state;
    if (note) this.family.tally = withShown(this.family.tally, [pattern.id]);
    return note;
  }
}

function joined(...notes: (string | undefined)[]): string | undefined {
  return distinct(notes).join("\n") || undefined;
}
