import type { Signal } from "../../model/session.ts";
import type { Pattern } from "../wiki/fold.ts";
import type { Correction } from "./asks.ts";
import type { FoundLesson, PointerOccasion } from "./notes.ts";
import type { Step } from "./open-failures.ts";

/** One of our own skills, with what has become of it since it was approved. */
export interface LoadedSkill {
  name: string;
  warning?: string;
}

/** What the wiki and the machine have to say about one event. Its texts are redacted. */
export interface Findings {
  briefing?: string;
  lessons?: FoundLesson[];
  pointers?: { patterns: Pattern[]; occasion: PointerOccasion };
  /** By pattern id: the error that resembles it. */
  wordings?: Record<string, string>;
  /** The files that the agent has opened. */
  files?: string[];
  skills?: LoadedSkill[];
  step?: Step;
  signal?: Signal;
  correction?: Correction;
}
