// Finds the failures that recur across past sessions, within a fixed amount of memory.

import { distinct } from "../../model/collections.ts";
import { hashOf } from "../../model/hash.ts";

/** When there are more, the older half of those that have not recurred is forgotten. */
const GROUPS_KEPT = 30_000;
const SESSIONS_COUNTED = 500;
const FIXES_KEPT = 3;
const STEPS_IN_A_FIX = 6;
/** A success that comes later than this has little to do with the failure. */
const STEPS_AWAITED = 30;
const PROJECTS_KEPT = 50;

export interface Recurrence {
  signature: string;
  action: string;
  /** Redacted. It is taken when the failure first recurs. */
  error?: string;
  /** Hashes. */
  sessions: Set<number>;
  agents: string[];
  projects: string[];
  isPrivate: boolean;
  /** Not redacted yet. */
  fixes: string[][];
}

export interface Occurrence {
  signature: string;
  action: string;
  session: string;
  agent: string;
  project: string;
  isPrivate: boolean;
}

export class Recurrences {
  readonly #groups = new Map<string, Recurrence>();

  /** A private project's failures are grouped apart, so that its text is never shown in another. */
  add({ signature, action, session, agent, project, isPrivate }: Occurrence): Recurrence {
    if (this.#groups.size >= GROUPS_KEPT) this.#forgetSome();
    const key = isPrivate ? `${signature} ${project}` : signature;
    const group = this.#groups.get(key) ?? {
      signature,
      action,
      isPrivate,
      sessions: new Set(),
      agents: [],
      projects: [],
      fixes: [],
    };
    this.#groups.set(key, group);
    if (group.sessions.size < SESSIONS_COUNTED) group.sessions.add(hashOf(session));
    group.agents = distinct([...group.agents, agent]);
    group.projects = distinct([...group.projects, project]).slice(-PROJECTS_KEPT);
    return group;
  }

  /** The most frequent first, and of equals those that someone has fixed. */
  seenIn(leastSessions: number): Recurrence[] {
    return [...this.#groups.values()]
      .filter(({ sessions }) => sessions.size >= leastSessions)
      .sort((a, b) => b.sessions.size - a.sessions.size || b.fixes.length - a.fixes.length);
  }

  #forgetSome(): void {
    const rarestFirst = [...this.#groups].sort(([, a], [, b]) => a.sessions.size - b.sessions.size);
    for (const [key] of rarestFirst.slice(0, GROUPS_KEPT / 2)) this.#groups.delete(key);
  }
}

/** Follows one transcript, to see what was done between a failure and the next success of its command. */
export class FixWatch {
  #open: { group: Recurrence; task: string; steps: string[] }[] = [];

  failed(group: Recurrence, task: string): void {
    const isWatched = this.#open.some((watched) => watched.group === group);
    if (!isWatched && group.fixes.length < FIXES_KEPT) this.#open.push({ group, task, steps: [] });
  }

  /** `task` is absent for a step that is no command. */
  succeeded(step: string, task?: string): void {
    for (const { group, task: awaited, steps } of this.#open) {
      steps.push(step);
      const fix = steps.slice(-STEPS_IN_A_FIX);
      const isNew = !group.fixes.some((known) => known.join("\n") === fix.join("\n"));
      if (task === awaited && isNew) group.fixes.push(fix);
    }
    this.#open = this.#open.filter(
      (watched) => watched.task !== task && watched.steps.length < STEPS_AWAITED,
    );
  }
}

/** What a command tries to do. `npm install` is a step towards `npm test`, and not its success. */
export function taskOf(command: string): string {
  const last = command.split(/&&|;|\n/).findLast((part) => part.trim() !== "") ?? "";
  const [program = "", ...words] = last
    .trim()
    .replace(/^(\w+=\S*\s+)+/, "")
    .split(/\s+/);
  const [verb = "", object = ""] = words.filter((word) => /^[\w./:@][\w./:@-]*$/.test(word));
  return [program, verb, /^(run|exec)$/.test(verb) ? object : ""].join(" ").trim();
}
