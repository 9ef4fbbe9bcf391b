// Which lessons matter most in a project. It depends on the clock and the checkout, so it is never stored.

import { sum } from "../../model/collections.ts";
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
const RECURRENCE_HALF_LIFE_DAYS = 60;
/** The weight that is left to a very old lesson. */
const OLDEST = 0.3;

export interface Rankable extends Summary {
  title: string;
  writers: number;
  shown: number;
  stacks?: string[];
  /** A briefing could only point to it. */
  isLong: boolean;
  isOnlyImported?: true;
  hasFiles?: true;
}

export interface Workplace {
  /** The project's ids, past and present. */
  projects: readonly string[];
  traits: Traits;
  now: number;
  /** When an agent last met each pattern's failure. */
  lastMet: ReadonlyMap<string, string>;
  /** When sessions in this very project met it. */
  metHere?: ReadonlyMap<string, readonly string[]>;
  /** Nothing says which project this is. */
  isUnknown?: boolean;
}

/** Zero for a lesson that has no place in this project's briefing. */
export function weightIn(lesson: Rankable, workplace: Workplace): number {
  const { traits, now, lastMet, metHere } = workplace;
  const isOwn = hasArisenIn(lesson, workplace);
  // A note that names another project's files is about that project.
  if (isBorrowed(lesson, workplace) && lesson.hasFiles) return 0;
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
    recurrenceOf(metHere?.get(lesson.id), now) *
    recencyOf(lesson.lastAt, lastMet.get(lesson.id), now)
  );
}

/** It was imported from another project's notes, and no agent has met it since. */
export function isBorrowed(lesson: Rankable, workplace: Workplace): boolean {
  const isElsewhere = lesson.projects.length > 0 && !workplace.isUnknown && !hasArisenIn(lesson, workplace);
  return lesson.isOnlyImported === true && isElsewhere;
}

function hasArisenIn({ id, projects: seenIn }: Rankable, { projects, metHere }: Workplace): boolean {
  return seenIn.some((project) => projects.includes(project)) || metHere?.has(id) === true;
}

/** The best guess at what goes wrong next is what has lately gone wrong, so each such session counts in full. */
function recurrenceOf(times: readonly string[] = [], now: number): number {
  const daysSince = (at: string): number => Math.max(0, now - Date.parse(at)) / DAY_MS;
  return 1 + sum(times, (at) => 0.5 ** (daysSince(at) / RECURRENCE_HALF_LIFE_DAYS));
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
