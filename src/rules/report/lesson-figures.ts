import { distinct, groupBy } from "../../model/collections.ts";
import type { Usage } from "../../model/usage.ts";
import type { Pattern } from "../wiki/fold.ts";
import type { Comparison, Outcomes, Trial } from "./outcomes.ts";
import { againstHoldout, compareTrials, FEWEST_SESSIONS, outcomesOf, trialOf, trialsIn } from "./outcomes.ts";

/** How far back a lesson's own figures go. */
export const LESSON_DAYS = 90;
/** With so many sessions on each side of a holdout, a lesson that is no better than nothing is not just unlucky. */
const AMPLE_SESSIONS = 30;

/** Only `helps` says that the lesson made a difference. `quicker` is observed: the failure may simply be an easy one. */
export type Finding = "helps" | "quicker" | "does not help" | "no clear difference" | "too little data";

export interface LessonFigures {
  patternId: string;
  title: string;
  /** The sessions that were shown it in any way, and those that opened it. */
  shown: number;
  opened: number;
  /** Its failure, when the agent got its note and when it did not. */
  told: Outcomes;
  untold: Outcomes;
  finding: Finding;
  /** Present if its fix or error was changed, or it was confirmed: only the sessions since then count towards the finding. */
  since?: string;
  /** What the finding rests on. */
  judged: Outcomes;
  holdout: Comparison;
}

/** The usage of a period, sorted by lesson. */
export class LessonUsage {
  readonly #find: (id: string) => Pattern | undefined;
  readonly #trials = new Map<string, Trial[]>();
  readonly #shown: Map<string, string[]>;
  readonly #opened: Map<string, string[]>;
  readonly #withoutNote: Trial[];
  readonly #tries: number;

  constructor(
    { sessions, opens = [] }: Usage,
    wiki: { find(id: string): Pattern | undefined; canonical(id: string): string },
  ) {
    const canonical = (id: string): string => wiki.canonical(id);
    this.#find = (id) => wiki.find(id);
    for (const row of sessions) {
      const named = row.episodes?.filter(({ patternId }) => patternId !== undefined) ?? [];
      // A failure that comes back in its session is no second witness.
      for (const [id, [first]] of groupBy(named, ({ patternId = "" }) => canonical(patternId))) {
        const trials = this.#trials.get(id) ?? [];
        trials.push(trialOf(row, [first]));
        this.#trials.set(id, trials);
      }
    }
    this.#shown = groupBy(
      sessions.flatMap(({ shown }) => distinct(shown.map(canonical))),
      (id) => id,
    );
    this.#opened = groupBy(opens, canonical);
    this.#withoutNote = trialsIn(sessions, ({ told }) => !told);
    this.#tries = [...this.#trials.values()].filter(({ length }) => length >= FEWEST_SESSIONS).length;
  }

  /** The lessons whose failure was met, the commonest first. */
  met(leastSessions = 1): LessonFigures[] {
    return [...this.#trials]
      .filter(([, trials]) => trials.length >= leastSessions)
      .sort(([, a], [, b]) => b.length - a.length)
      .flatMap(([id]) => this.#find(id) ?? [])
      .map((pattern) => this.of(pattern));
  }

  /** The lessons that were shown, the commonest first. */
  mostShown(limit: number): LessonFigures[] {
    return [...this.#shown]
      .sort(([, a], [, b]) => b.length - a.length)
      .slice(0, limit)
      .flatMap(([id]) => this.#find(id) ?? [])
      .map((pattern) => this.of(pattern));
  }

  of(pattern: Pattern): LessonFigures {
    const { id, title, revisions } = pattern;
    const trials = this.#trials.get(id) ?? [];
    const since = revisions.findLast(
      ({ text, excused }) => excused || (text.general ?? text.errorDescription) !== undefined,
    )?.at;
    const current = trials.filter(({ row }) => since === undefined || row.at > since);
    const holdout = againstHoldout(current, this.#tries);
    const told = current.filter(wasTold);
    // Most lessons are met too seldom to be compared, and there may be thousands.
    const observed = compareTrials(told, told.length < FEWEST_SESSIONS ? [] : this.#withoutNote, this.#tries);
    return {
      patternId: id,
      title,
      shown: this.#shown.get(id)?.length ?? 0,
      opened: this.#opened.get(id)?.length ?? 0,
      told: outcomesOf(trials.filter(wasTold)),
      untold: outcomesOf(trials.filter((trial) => !wasTold(trial))),
      finding: findingFrom(holdout, observed),
      since,
      judged: observed.with,
      holdout,
    };
  }
}

function wasTold({ episodes }: Trial): boolean {
  return episodes.some(({ told }) => told);
}

/** A holdout with enough sessions has the last word. */
function findingFrom(holdout: Comparison, observed: Comparison): Finding {
  if (holdout.finding === "quicker") return "helps";
  const isAmple = Math.min(holdout.with.sessions, holdout.without.sessions) >= AMPLE_SESSIONS;
  const isNoBetter = holdout.finding === "slower" || (isAmple && holdout.z !== undefined && holdout.z <= 0);
  if (isNoBetter || mostlyStays(observed.with)) return "does not help";
  if (holdout.finding !== "too little data") return "no clear difference";
  return observed.finding === "slower" ? "no clear difference" : observed.finding;
}

/** The failure stayed more often than a coin's tosses would explain, by two standard errors: 0 of 5, 1 of 8, 5 of 20. */
function mostlyStays({ failures, gone }: Outcomes): boolean {
  return failures - 2 * gone > 2 * Math.sqrt(failures);
}

/** The fewest sessions in which that can be so. */
export const FEWEST_UNHELPED = 5;
