// Decides what an agent is told, from what was found for its event. Every host's answer comes from here.

import { distinct } from "../../model/collections.ts";
import { hashOf } from "../../model/hash.ts";
import type { AgentState, Conversation, SessionTally } from "../../model/session.ts";
import type { Happening } from "../../model/session-events.ts";
import type { Ask, Correction } from "./asks.ts";
import { askAboutCorrection, askAboutFixes, entryOf, mayRepeatAsk, repeatedAsk } from "./asks.ts";
import { briefedIds, briefingIn } from "./brief.ts";
import type { Findings, LoadedSkill } from "./findings.ts";
import type { Offer } from "./offers.ts";
import { offerNotes, offerPointers } from "./offers.ts";
import type { Fix, Step } from "./open-failures.ts";
import { followFailures } from "./open-failures.ts";
import { withSignal } from "./signals.ts";
import { afterOpening, agentIn, withAgent } from "./state.ts";
import { withEpisodes, withFailures, withLoads, withShown } from "./tally.ts";

const WORDINGS_KEPT = 20;

/** What this session may do. */
export interface Leeway {
  /** False in a control group. */
  tells: boolean;
  /** False where recording is off: nothing of the work is then kept. */
  learns: boolean;
  asks: boolean;
  asksAgain: boolean;
}

export interface Reply {
  conversation: Conversation;
  text: string;
  /** The lessons in it. */
  notes: string[];
  pointers: string[];
  /** The failures that the event has got past. */
  fixes: Fix[];
}

/** The events whose answer reaches the agent's context. */
export function carriesContext(happening: Happening): boolean {
  if (happening.kind === "fork") return !happening.hasSystemPrompt;
  return ["start", "request", "report", "after-tool"].includes(happening.kind);
}

export function replyTo(
  before: Conversation & { tally: SessionTally },
  agent: string,
  happening: Happening,
  findings: Findings,
  leeway: Leeway,
  now: number,
): Reply {
  const draft = new Draft(before, agent, leeway);
  if (carriesContext(happening)) {
    if (findings.briefing !== undefined) draft.brief(findings.briefing);
    draft.catchUp();
  }
  if (leeway.tells) draft.tell(findings, happening.kind === "request", now);
  draft.note(findings);
  draft.loaded(findings.skills ?? [], carriesContext(happening));

  switch (happening.kind) {
    case "system-prompt":
      draft.briefInPrompt(findings.briefing, happening.mayBeDropped === true);
      break;
    case "prompt-sent":
      draft.delivered(briefingIn(happening.prompt));
      break;
    case "request":
      draft.requested(findings.correction);
      break;
    case "after-tool":
      if (findings.step) draft.stepped(findings.step);
      break;
    case "recorded":
      draft.recorded();
      break;
    case "turn-end":
      draft.ended(happening.canContinue === true);
      break;
  }
  return draft.finish(happening.kind !== "system-prompt");
}

/** A reply while it is being put together. It alters nothing that it was given. */
class Draft {
  readonly #agent: string;
  readonly #leeway: Leeway;
  readonly #conversation: Conversation;
  readonly #parts: string[] = [];
  #state: AgentState;
  #tally: SessionTally;
  #notes: string[] = [];
  #pointers: string[] = [];
  #fixes: Fix[] = [];
  /** Of the parts, what an earlier reply has counted already. */
  #countedBytes = 0;

  constructor(conversation: Conversation & { tally: SessionTally }, agent: string, leeway: Leeway) {
    this.#agent = agent;
    this.#leeway = leeway;
    this.#conversation = { ...conversation };
    this.#state = { ...agentIn(conversation, agent) };
    this.#tally = conversation.tally;
  }

  /** Two hooks may have composed it side by side. The first gives it. */
  brief(briefing: string): void {
    if (!this.#state.isOwedBriefing) return;
    this.#state = { ...this.#state, isOwedBriefing: false, briefingKey: keyOf(briefing) };
    this.#parts.push(briefing);
    this.delivered(briefing);
  }

  /** It keeps its bytes until the context is emptied, so that the provider's prompt cache holds. */
  briefInPrompt(composed: string | undefined, mayBeDropped: boolean): void {
    const kept = keptBriefing(this.#conversation, this.#state);
    const briefing = kept ?? composed ?? "";
    const briefingKey = keyOf(briefing);
    if (kept === undefined) this.#count(Buffer.byteLength(briefing));
    this.#conversation.briefings = { ...this.#conversation.briefings, [briefingKey]: briefing };
    this.#state = { ...this.#state, isOwedBriefing: false, briefingKey };
    this.#parts.push(briefing);
    if (!mayBeDropped) this.delivered(briefing);
  }

  delivered(briefing: string): void {
    const ids = briefedIds(briefing);
    this.#state.forewarned = distinct([...this.#state.forewarned, ...ids]);
    this.#state.wasBriefed ||= ids.length > 0;
    this.#tally = withShown(this.#tally, ids);
  }

  catchUp(): void {
    const late = this.#state.unheard;
    this.#parts.push(...late);
    this.#countedBytes = Buffer.byteLength(late.join(""));
    this.#state.unheard = [];
  }

  tell({ lessons = [], pointers }: Findings, isBeforeTheWork: boolean, now: number): void {
    this.#notes = this.#take(offerNotes(this.#state, lessons, now));
    if (isBeforeTheWork) this.#state.forewarned = distinct([...this.#state.forewarned, ...this.#notes]);
    // Past the budget for notes, a lesson is still pointed to.
    const leftOver = lessons.map(({ pattern }) => pattern).filter(({ id }) => !this.#notes.includes(id));
    const patterns = [...leftOver, ...(pointers?.patterns ?? [])];
    const occasion = leftOver.length > 0 || !pointers ? "failure" : pointers.occasion;
    this.#pointers = this.#take(offerPointers(this.#state, patterns, occasion));
  }

  note({ files = [], signal, wordings }: Findings): void {
    this.#state = afterOpening(this.#state, files);
    if (!this.#leeway.learns) return;
    if (signal) this.#state.signals = withSignal(this.#state.signals, signal.kind, signal.text);
    const known = Object.entries({ ...this.#conversation.wordings, ...wordings });
    this.#conversation.wordings = Object.fromEntries(known.slice(-WORDINGS_KEPT));
  }

  loaded(skills: readonly LoadedSkill[], canCarry: boolean): void {
    for (const { name, warning } of skills) {
      this.#tally = withLoads(this.#tally, [name]);
      if (warning === undefined || this.#state.warnedOfSkills.includes(name)) continue;
      this.#state.warnedOfSkills = [...this.#state.warnedOfSkills, name];
      if (canCarry) this.#parts.push(warning);
      else this.#state.unheard = [...this.#state.unheard, warning];
    }
  }

  requested(correction: Correction | undefined): void {
    this.#state.pressingAsk = undefined;
    if (correction) this.#ask(askAboutCorrection(correction, this.#conversation.asked));
  }

  stepped(step: Step): void {
    this.#state = { ...this.#state, hasActed: true, isJustAsked: false };
    if (!this.#leeway.learns) return;
    const followed = followFailures(this.#state.open, step);
    const known = distinct(step.met.map(({ patternId }) => patternId));
    const { tally, open } = withEpisodes(withFailures(this.#tally, known), followed, this.#state.recalled);
    this.#tally = tally;
    this.#state.open = open;
    this.#fixes = followed.fixes;
    this.#ask(askAboutFixes(followed.fixes, this.#conversation.asked));
  }

  /** An agent that records unasked has judged what it is working on, and needs no ask when that passes. */
  recorded(): void {
    const { open, isJustAsked, pressingAsk } = this.#state;
    const isAnswer = isJustAsked || pressingAsk !== undefined;
    this.#state.open = isAnswer ? open : open.map((failure) => ({ ...failure, isJudged: true }));
    this.#state = { ...this.#state, isJustAsked: isAnswer, pressingAsk: undefined };
  }

  ended(canContinue: boolean): void {
    const { pressingAsk } = this.#state;
    this.#state.hasActed = true;
    const mayAsk = this.#leeway.asks && this.#leeway.asksAgain && mayRepeatAsk(this.#conversation.asked);
    if (pressingAsk === undefined || !canContinue || !mayAsk) return;
    this.#ask({ keys: [], text: repeatedAsk(pressingAsk), isPressing: false });
  }

  finish(isNew: boolean): Reply {
    const text = this.#parts.filter(Boolean).join("\n\n");
    if (isNew) this.#count(Buffer.byteLength(this.#parts.join("")) - this.#countedBytes);
    const conversation = withAgent({ ...this.#conversation, tally: this.#tally }, this.#agent, this.#state);
    return { conversation, text, notes: this.#notes, pointers: this.#pointers, fixes: this.#fixes };
  }

  #take({ state, text, patternIds }: Offer): string[] {
    this.#state = { ...state };
    this.#parts.push(text);
    this.#tally = withShown(this.#tally, patternIds);
    return patternIds;
  }

  #ask(ask: Ask | undefined): void {
    if (!ask || !this.#leeway.asks || !this.#leeway.learns) return;
    this.#conversation.asked = [...this.#conversation.asked, entryOf(ask)];
    this.#state = { ...this.#state, isJustAsked: true, pressingAsk: ask.isPressing ? ask.text : undefined };
    this.#parts.push(ask.text);
  }

  #count(bytes: number): void {
    this.#tally = { ...this.#tally, toldBytes: this.#tally.toldBytes + bytes };
  }
}

/** The text that a host's system prompt already has. */
export function keptBriefing({ briefings }: Conversation, { briefingKey }: AgentState): string | undefined {
  return briefingKey === undefined ? undefined : briefings[briefingKey];
}

function keyOf(briefing: string): string {
  return `b${hashOf(briefing).toString(36)}`;
}
