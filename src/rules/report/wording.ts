// Figures in English, for the report, the inbox and a skill's pull request.

import { dayOf } from "../../model/ids.ts";
import { count, figure } from "../../model/text.ts";
import type { Finding, LessonFigures } from "./lesson-figures.ts";
import type { Outcomes } from "./outcomes.ts";

const FINDINGS: Record<Finding, string> = {
  helps: "A holdout shows that it helps.",
  quicker: "It was followed by quicker fixes than failures with no note were. That is only observed.",
  "does not help": "It does not seem to help.",
  "no clear difference": "No clear difference has been seen.",
  "too little data": "That is too little data to say whether it helps.",
};

export function shareOf(part: number, whole: number): string {
  const percent = whole > 0 ? ` (${Math.round((100 * part) / whole)}%)` : "";
  return `${figure(part)} of ${figure(whole)}${percent}`;
}

function describeOutcomes({ failures, gone, medianCalls }: Outcomes): string {
  const calls = medianCalls === undefined ? "" : `, after a median of ${count(medianCalls, "call")}`;
  return `went away in ${figure(gone)} of ${count(failures, "session")}${calls}`;
}

export function describeLesson({ told, untold, finding, since }: LessonFigures): string {
  if (told.failures + untold.failures === 0) return "No counted session has met its failure.";
  return [
    told.failures > 0 ? `With its note, the failure ${describeOutcomes(told)}.` : "Its note was never told.",
    untold.failures > 0 && `Without, it ${describeOutcomes(untold)}.`,
    since && `Only sessions since ${dayOf(since)} are judged, when it was last changed or confirmed.`,
    FINDINGS[finding],
  ]
    .filter(Boolean)
    .join(" ");
}

export function whyUnhelpful({ judged, holdout }: LessonFigures): string {
  const control =
    holdout.finding === "too little data"
      ? ""
      : `; in held-out sessions it ${describeOutcomes(holdout.without)}`;
  return `after its note, the failure ${describeOutcomes(judged)}${control}.`;
}
