import { Nudges } from "../../learn/nudges.ts";
import { isCorrection, type Signal, withSignal } from "../../learn/signals.ts";
import { messageOf } from "../../model/errors.ts";
import { oneLine } from "../../model/text.ts";
import { briefedIds, briefingIn, recallNote, statusNote } from "../../recall/brief.ts";
import { matchRequest } from "../../recall/request.ts";
import type { Hit } from "../../wiki/fold.ts";
import type { Library } from "../library.ts";
import type { Caller } from "../machine.ts";
import { brief } from "../read.ts";
import { type Resident, within } from "./resident.ts";

/** The longest that a turn waits for the store. Sync is never waited for. */
const PATIENCE_MS = 4000;
const RECALL_LESSONS = 5;
const RECALL_BYTES = 6000;

export interface Habits {
  recall: boolean;
  nudge: boolean;
}

export interface ToolCall {
  /** The tool or, for a shell, the program that it ran. */
  action: string;
  /** Present if the call failed. */
  failure?: string;
}

/** What one agent has been shown, and what has happened to it. Any host drives it. */
export class AgentSession {
  readonly resident: Resident;
  readonly #caller: () => Caller;
  readonly #habits: Habits;
  readonly #nudges = new Nudges();
  readonly #recalled = new Set<string>();
  /** Lessons that came before the work, rather than in answer to a failure. */
  readonly #forewarned = new Set<string>();
  #signals: Signal[] = [];
  #briefing: Promise<string> | undefined;
  #wasBriefed = false;
  #recallBytes = 0;

  constructor(resident: Resident, caller: () => Caller, habits: Habits) {
    this.resident = resident;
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
    for (const id of ids) this.#forewarned.add(id);
  }

  /** Returns the lesson to append to a person's message, if one clearly fits. */
  async onRequest(text: string): Promise<string | undefined> {
    this.#nudges.startTurn();
    if (isCorrection(text)) this.notice("user-correction", text);
    const hit = await this.#look((library) => library.recall(text) ?? matchRequest(library, text));
    const note = hit && this.#offer(hit, "request");
    if (hit && note) this.#forewarned.add(hit.pattern.id);
    return note;
  }

  /** Returns what to append to a tool's result: a lesson, a nudge, or nothing. */
  async onToolCall({ action, failure }: ToolCall): Promise<string | undefined> {
    if (failure !== undefined) this.notice("tool-failure", `${action}: ${failure}`);
    const hit = failure === undefined ? undefined : await this.#look((library) => library.recall(failure));
    const nudge = this.#nudges.afterCall(
      action,
      hit ? "recalled" : failure === undefined ? "succeeded" : "failed",
    );
    return hit ? this.#offer(hit, "failure") : this.#habits.nudge ? nudge : undefined;
  }

  notice(kind: Signal["kind"], text: string): void {
    this.#signals = withSignal(this.#signals, kind, text);
  }

  recorded(): void {
    this.#nudges.recorded();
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
    const reading = ready
      .then(() => brief(machine, this.#caller()))
      .catch((error: unknown) => trouble(messageOf(error)));
    const { text, warnings } =
      (await within(PATIENCE_MS, reading)) ??
      trouble("The store is still loading; wikiskill_search will reach it.");
    return [text, statusNote([...notices, ...warnings].map(oneLine))].filter(Boolean).join("\n");
  }

  async #look(find: (library: Library) => Hit | undefined): Promise<Hit | undefined> {
    if (!this.#habits.recall) return undefined;
    const { resident } = this;
    return within(
      PATIENCE_MS,
      resident.attempt("Recalling", async () => find(await resident.machine.libraryFor(this.#caller()))),
    );
  }

  #offer({ pattern }: Hit, occasion: "request" | "failure"): string | undefined {
    if (this.#recalled.has(pattern.id) || this.#recalled.size >= RECALL_LESSONS) return undefined;
    const note = recallNote(pattern, occasion, RECALL_BYTES - this.#recallBytes);
    this.#recalled.add(pattern.id);
    this.#recallBytes += Buffer.byteLength(note);
    return note;
  }
}
