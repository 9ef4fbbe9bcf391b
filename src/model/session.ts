// What is remembered of agent sessions. It is plain JSON with no schema, so that a hook can load it at little cost.
// Every text in it is redacted, and its paths start with `~`.
import type { Declaration } from "./guard.ts";
import type { SessionRow } from "./usage.ts";

/** Something that may deserve a lesson. It is a hint only: nothing is recorded without an agent's judgement. */
export interface Signal {
  kind: "tool-failure" | "step-error" | "user-correction";
  text: string;
}

/** One line of an output that states a failure. */
export interface Symptom {
  line: string;
  /** The same whenever this failure recurs. */
  key: string;
  /**
   * Where the failure lies. `test` is a test that does not pass yet, `slip` a mistyped path or code that does not
   * compile yet, and `passing` an outage, one machine's credentials, or an output that gives no cause.
   */
  source: "environment" | "convention" | "test" | "slip" | "passing" | "unknown";
}

/** A failure that an agent has met and not yet got past. */
export interface OpenFailure extends Symptom {
  /** Its lesson, if it has one. */
  patternId?: string;
  /** In how many other sessions this machine has seen it. */
  earlierSessions: number;
  command: string;
  /** The parts of that command that may have failed, and have not passed since. Each is a program and its operands. */
  checks: string[][];
  /** Since it was first met: how many calls were made, whether any changed a file, and the files that are known. */
  calls: number;
  hasEdits: boolean;
  changed: string[];
  /** The agent has recorded something of its own accord since. */
  isJudged?: boolean;
  /** Its place among the tally's episodes, if it is counted. */
  episode?: number;
}

/** What one agent has been shown, and what has happened to it. */
export interface AgentState {
  isOwedBriefing: boolean;
  /** Names the briefing that its context has. The conversation keeps the text if its host asks for that again and again. */
  briefingKey?: string;
  wasBriefed: boolean;
  /** It has used a tool or ended a turn, so there is something that a person could correct. */
  hasActed: boolean;
  /** The lessons that it was given as notes, and the bytes that those took. */
  recalled: string[];
  recallBytes: number;
  /** The lessons that it was pointed to, and hashes of the files that it has opened. */
  pointed: string[];
  opened: number[];
  /** The lessons that came before the work, rather than in answer to a failure. */
  forewarned: string[];
  /** The skills that it was told are out of date. */
  warnedOfSkills: string[];
  signals: Signal[];
  open: OpenFailure[];
  /** An ask that is worth repeating at the turn's end, until the agent has answered it. */
  pressingAsk?: string;
  /** It was asked to record, and has used no other tool since. */
  isJustAsked: boolean;
  /** Answers that came too late for their events. */
  unheard: string[];
}

/** What a root session and its sub-agents add to their one row in the usage file. */
export type SessionTally = Pick<SessionRow, "id" | "at" | "shown" | "loaded" | "failures"> &
  Required<Pick<SessionRow, "toldBytes" | "episodes">>;

/** A root session with its sub-agents. */
export interface Conversation {
  /** The session that its records are evidence from: its own id, or that of the conversation that it was forked from. */
  witness?: string;
  /** The project that the root agent works in. */
  folder?: string;
  /** Every project that any of its agents has worked in. The most private decides what may be shared. */
  origins: string[];
  tally?: SessionTally;
  /** By agent id. */
  agents: Record<string, AgentState>;
  /** Each text once, however many agents have it. */
  briefings: Record<string, string>;
  /** A key for each matter that it was asked to record. */
  asked: string[];
  /** By pattern id: the error that brought the lesson up, in this session's wording. */
  wordings: Record<string, string>;
  declarations: Declaration[];
}

export const ROOT_AGENT = "root";

export function newAgentState(): AgentState {
  return {
    isOwedBriefing: false,
    wasBriefed: false,
    hasActed: false,
    recalled: [],
    recallBytes: 0,
    pointed: [],
    opened: [],
    forewarned: [],
    warnedOfSkills: [],
    signals: [],
    open: [],
    isJustAsked: false,
    unheard: [],
  };
}

export function newConversation(): Conversation {
  return { origins: [], agents: {}, briefings: {}, asked: [], wordings: {}, declarations: [] };
}
