import { randomBytes } from "node:crypto";
import { messageOf } from "../../model/errors.ts";
import type { Declaration } from "../../model/guard.ts";
import { digest } from "../../model/ids.ts";
import { oneLine } from "../../model/text.ts";
import type { Receipt } from "../../model/usage.ts";
import { matchRequest } from "../../rules/search/request.ts";
import { briefedIds, briefingIn, RECALL_BYTES, recallNote, statusNote } from "../../rules/session/brief.ts";
import { Nudges } from "../../rules/session/nudges.ts";
import { isCorrection, type Signal, withSignal } from "../../rules/session/signals.ts";
import { Trajectory } from "../../rules/session/trajectory.ts";
import type { Hit } from "../../rules/wiki/fold.ts";
import type { Library } from "../../store/catalog/library.ts";
import { brief } from "../lessons/read.ts";
import type { Caller } from "../machine/caller.ts";
import { noteFailure } from "./repeated-failures.ts";
import { type Resident, within } from "./runtime.ts";
import { noteSession, noteSkillLoad } from "./usage.ts";

/** The longest that a turn waits for the store. Sync is never waited for. */
const PATIENCE_MS = 4000;
const RECALL_LESSONS = 5;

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
}

/** What a root session and its sub-agents add to their one row in the usage file. */
export class SessionTally {
  readonly id = randomBytes(6).toString("hex");
  readonly at = new Date().toISOString();
  readonly shown = new Set<string>();
  readonly loaded = new Set<string>();
  readonly failures = new Map<string, number>();
}

/** What one agent has been shown, and what has happened to it. Any host drives it. */
export class AgentSession {
  readonly resident: Resident;
  readonly trajectory = new Trajectory();
  readonly tally: SessionTally;
  readonly declarations: Declaration[] = [];
  readonly #caller: () => Caller;
  readonly #habits: Habits;
  readonly #nudges = new Nudges();
  readonly #recalled = new Set<string>();
  /** Lessons that came before the work, rather than in answer to a failure. */
  readonly #forewarned = new Set<string>();
  #signals: Signal[] = [];
  #briefing: Promise<string> | undefined;
  #holdout: Promise<boolean | undefined> | undefined;
  #wasBriefed = false;
  #recallBytes = 0;

  constructor(resident: Resident, caller: () => Caller, habits: Habits, tally = new SessionTally()) {
    this.resident = resident;
    this.tally = tally;
    this.#caller = caller;
    this.#habits = habits;
  }

  get caller(): Caller {
    return { ...this.#caller(), wasBriefed: this.#wasBriefed, shown: this.#forewarned };
  }

  get signals(): readonly Signal[] {
    return this.#signals;
  }

  /**
   * The same text for as long as the session lasts, so that the provider's prompt cache holds. A session
   * that is resumed gives its `earlierPrompt`, and keeps the briefing that it had.
   */
  briefing(earlierPrompt?: string): Promise<string> {
    this.#briefing ??=
      earlierPrompt === undefined ? this.#compose() : Promise.resolve(briefingIn(earlierPrompt));
    return this.#briefing;
  }

  /** The host has seen this text reach the model. */
  delivered(text: string): void {
    const ids = briefedIds(briefingIn(text));
    this.#wasBriefed ||= ids.length > 0;
    for (const id of ids) this.#forewarn(id);
  }

  /** Returns the lesson to append to a person's message, if one clearly fits. */
  async onRequest(text: string): Promise<string | undefined> {
    this.#nudges.startTurn();
    if (isCorrection(text)) this.notice("user-correction", text);
    const hit = await this.#look((library) => library.recall(text) ?? matchRequest(library, text));
    const note = hit && (await this.#offer(hit, "request"));
    if (hit && note) this.#forewarn(hit.pattern.id);
    return note;
  }

  /** Returns what to append to a tool's result: a lesson, a nudge, or nothing. */
  async onToolCall({ action, failure }: ToolCall): Promise<string | undefined> {
    const hit = failure === undefined ? undefined : await this.#onFailure(action, failure);
    const nudge = this.#nudges.afterCall(
      action,
      hit ? "recalled" : failure === undefined ? "succeeded" : "failed",
    );
    return hit ? this.#offer(hit, "failure") : this.#habits.nudge ? nudge : undefined;
  }

  onSkillLoad(skill: string, via: Receipt["via"]): Promise<void> {
    this.tally.loaded.add(skill);
    return noteSkillLoad(this.resident.machine, this.caller, skill, via);
  }

  /** No host promises to say when a session ends, so its row is written again after every turn. */
  async afterTurn(): Promise<void> {
    const { machine, log } = this.resident;
    const { id, at, shown, loaded, failures } = this.tally;
    const counts = { shown: [...shown], loaded: [...loaded], failures: Object.fromEntries(failures) };
    await noteSession(machine, this.caller, {
      id,
      at,
      observed: this.#habits.isObserved ?? false,
      holdout: await this.#isHeldOut(),
      ...counts,
    });
    const trouble = await this.#tendPlaybook();
    if (trouble) log.write(trouble);
  }

  notice(kind: Signal["kind"], text: string): void {
    this.#signals = withSignal(this.#signals, kind, text);
  }

  recorded(): void {
    this.#nudges.recorded();
  }

  /** Undefined if no control group is drawn. The draw follows from the root session's id, so a resumed session keeps its side. */
  #isHeldOut(): Promise<boolean | undefined> {
    const draw = Number.parseInt(digest(this.#caller().session ?? "", 8), 16) / 2 ** 32;
    this.#holdout ??= this.resident.machine.settings().then(
      ({ holdout, trackSessions }) =>
        holdout > 0 && trackSessions && this.#habits.isObserved ? draw < holdout : undefined,
      () => undefined,
    );
    return this.#holdout;
  }

  async #onFailure(action: string, output: string): Promise<Hit | undefined> {
    const { resident, tally } = this;
    this.notice("tool-failure", `${action}: ${output}`);
    const hit = await this.#look((library) => library.recall(output));
    if (hit) tally.failures.set(hit.pattern.id, (tally.failures.get(hit.pattern.id) ?? 0) + 1);
    else
      void resident.attempt("Counting a failure", () =>
        noteFailure(resident.machine, this.caller, action, output),
      );
    return hit;
  }

  async #tendPlaybook(): Promise<string | undefined> {
    const { machine, settings } = this.resident;
    return settings.playbookPath
      ? (await import("../lessons/playbook.ts")).tendPlaybook(machine, this.#caller())
      : undefined;
  }

  #forewarn(id: string): void {
    this.#forewarned.add(id);
    this.tally.shown.add(id);
  }

  async #compose(): Promise<string> {
    const { machine, notices, ready, log } = this.resident;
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
        text: (await this.#isHeldOut()) ? "" : text,
        warnings: [...warnings, ...(playbook ? [playbook] : [])],
      };
    };
    const reading = read().catch((error: unknown) => trouble(messageOf(error)));
    const { text, warnings } =
      (await within(PATIENCE_MS, reading)) ??
      trouble("The store is still loading; wikiskill_search will reach it.");
    return [text, statusNote([...notices, ...warnings].map(oneLine))].filter(Boolean).join("\n");
  }

  #look(find: (library: Library) => Hit | undefined): Promise<Hit | undefined> {
    const { resident } = this;
    return within(
      PATIENCE_MS,
      resident.attempt("Recalling", async () => find(await resident.machine.libraryFor(this.#caller()))),
    );
  }

  async #offer({ pattern }: Hit, occasion: "request" | "failure"): Promise<string | undefined> {
    if (!this.#habits.recall || (await this.#isHeldOut())) return undefined;
    if (this.#recalled.has(pattern.id) || this.#recalled.size >= RECALL_LESSONS) return undefined;
    const note = recallNote(pattern, occasion, RECALL_BYTES - this.#recallBytes);
    this.#recalled.add(pattern.id);
    this.tally.shown.add(pattern.id);
    this.#recallBytes += Buffer.byteLength(note);
    return note;
  }
}
