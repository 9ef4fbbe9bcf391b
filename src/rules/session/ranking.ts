// Which lessons matter most in a project. It depends on the clock and the checkout, so it is never stored.

import { DAY_MS } from "../../model/durations.ts";
import { UNDATED } from "../../model/ids.ts";
import type { Summary } from "../wiki/fold.ts";
import type { Traits } from "./stacks.ts";
import { fitToProject } from "./stacks.ts";

/** Having happened in this very project outweighs several sessions elsewhere. */
const AT_HOME = 3;
const USES_ITS_STACK = 1.5;
const NAMES_A_DEPENDENCY = 1.5;
const OWN_BUT_FOREIGN = 0.2;
const ONLY_A_POINTER = 0.8;
const HALF_LIFE_DAYS = 180;
/** The weight that is left to a very old lesson. */
const OLDEST = 0.3;

export interface Rankable extends Summary {
  title: string;
  writers: number;
  shown: number;
  stacks?: string[];
  /** A briefing could only point to it. */
  isLong: boolean;
}

export interface Workplace {
  /** The project's ids, past and present. */
  projects: readonly string[];
  traits: Traits;
  now: number;
  /** When an agent last met each pattern's failure. */
  lastMet: ReadonlyMap<string, string>;
}

/** Zero for a lesson that has no place in this project's briefing. */
export function weightIn(lesson: Rankable, { projects, traits, now, lastMet }: Workplace): number {
  const isOwn = lesson.projects.some((project) => projects.includes(project));
  const fit = fitToProject(lesson.stacks ?? [], traits);
  if (fit === "foreign" && !isOwn) return 0;
  const namesDependency =
    traits.packages.size > 0 &&
    lesson.title
      .toLowerCase()
      .split(/[^\w-]+/)
      .some((word) => traits.packages.has(word));
  const relevance =
    (isOwn ? AT_HOME : 1) *
    { used: USES_ITS_STACK, neutral: 1, foreign: OWN_BUT_FOREIGN }[fit] *
    (namesDependency ? NAMES_A_DEPENDENCY : 1);
  return (
    relevance *
    (lesson.isLong ? ONLY_A_POINTER : 1) *
    evidenceOf(lesson) *
    recencyOf(lesson.lastAt, lastMet.get(lesson.id), now)
  );
}

/** A session that was shown the lesson first is half a witness, and a second writer counts for more than a second session. */
function evidenceOf({ evidence, shown, writers }: Rankable): number {
  return 0.8 + Math.log2(1 + Math.max(0.5, evidence - shown / 2)) + Math.log2(Math.max(1, writers));
}

function recencyOf(lastAt: string, lastMet: string | undefined, now: number): number {
  const latest = lastMet !== undefined && lastMet > lastAt ? lastMet : lastAt;
  const days = latest === UNDATED ? HALF_LIFE_DAYS : Math.max(0, now - Date.parse(latest)) / DAY_MS;
  return OLDEST + (1 - OLDEST) * 0.5 ** (days / HALF_LIFE_DAYS);
}
