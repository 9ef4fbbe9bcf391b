// Failures that keep coming, whether a session counted them or `mine` found them.

import { distinct, linkedGroups } from "../../model/collections.ts";
import type { FailureGroup, MinedFailure } from "../../model/learning.ts";
import type { Symptom } from "../../model/session.ts";
import { oneLine } from "../../model/text.ts";
import type { Hit } from "../wiki/fold.ts";
import { symptomOf, symptomsIn } from "./symptoms.ts";

const NEIGHBOURS = 3;
/** A shorter text could be a part of many errors. */
const TELLING_CHARS = 30;

export interface Repeated {
  /** The first of `keys`. */
  id: string;
  /** All that it is known by. It is dismissed if any of them is. */
  keys: string[];
  action: string;
  error: string;
  sessions: number;
  projects: string[];
  isPrivate: boolean;
  counted?: FailureGroup;
  mined?: MinedFailure;
}

interface Wiki {
  recallAll(output: string): Hit[];
  search(query: string, limit: number): Hit[];
}

export function fromGroup(key: string, group: FailureGroup): Repeated {
  const { action, excerpt: error, sessions, project, isPrivate } = group;
  const keys = distinct([key, symptomOf(error).key]);
  return {
    id: key,
    keys,
    action,
    error,
    sessions: sessions.length,
    projects: [project],
    isPrivate,
    counted: group,
  };
}

export function fromMined(mined: MinedFailure): Repeated {
  const { signature, action, error, sessions, projects, isPrivate } = mined;
  const [first] = symptomsIn(error, true);
  return {
    id: signature,
    keys: distinct([signature, first?.key]),
    action,
    error,
    sessions,
    projects,
    isPrivate,
    mined,
  };
}

/** Each failure once, the commonest first. A session may be in both counts, so the higher stands, and not their sum. */
export function withoutDoubles(failures: readonly Repeated[]): Repeated[] {
  const worded = failures.map((failure) => ({ failure, line: oneLine(failure.error) }));
  const groups = linkedGroups(worded, (a, b) => {
    // A private project's text must not be shown in place of another's.
    const arePlacedAlike =
      a.failure.isPrivate === b.failure.isPrivate &&
      (!a.failure.isPrivate || a.failure.projects[0] === b.failure.projects[0]);
    const sharesKey = a.failure.keys.some((key) => b.failure.keys.includes(key));
    return arePlacedAlike && (sharesKey || holds(a.line, b.line) || holds(b.line, a.line));
  });
  return groups
    .flatMap((group) => {
      const alike = group.map(({ failure }) => failure);
      const joined = (first: Repeated): Repeated => ({
        ...first,
        keys: distinct(alike.flatMap(({ keys }) => keys)),
        sessions: Math.max(...alike.map(({ sessions }) => sessions)),
        projects: distinct(alike.flatMap(({ projects }) => projects)),
        mined: alike.find(({ mined }) => mined)?.mined,
      });
      return alike.slice(0, 1).map(joined);
    })
    .sort((a, b) => b.sessions - a.sessions);
}

function holds(whole: string, part: string): boolean {
  return part.length >= TELLING_CHARS && whole.includes(part);
}

/** A lesson may quote the failure's own line, a longer error that holds it, or another line of the same output. */
export function hasLesson({ error, counted }: Repeated, wiki: Wiki): boolean {
  if (wiki.recallAll(error).length > 0) return true;
  const line = oneLine(error);
  const isQuoted = ({ pattern }: Hit): boolean =>
    pattern.errors.some((quoted) => holds(oneLine(quoted), line));
  if (wiki.search(line, NEIGHBOURS).some(isQuoted)) return true;
  if (!counted?.sample) return false;

  // Two broken rules, or two missing things, in one output are two failures.
  const isApart = ({ source }: Symptom): boolean => source === "convention" || source === "environment";
  const own = symptomOf(error);
  const neighbours = isApart(own)
    ? symptomsIn(counted.sample.output, true).filter((other) => isApart(other) && other.key !== own.key)
    : [];
  const aboutOthers = [
    ...counted.sample.known,
    ...neighbours.flatMap((other) => wiki.recallAll(other.line)).map(({ pattern }) => pattern.id),
  ];
  return wiki.recallAll(counted.sample.output).some(({ pattern }) => !aboutOthers.includes(pattern.id));
}
