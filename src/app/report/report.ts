import { distinct } from "../../model/collections.ts";
import { parseDate } from "../../model/dates.ts";
import { invalidInput } from "../../model/errors.ts";
import { dayOf } from "../../model/ids.ts";
import { LOCAL_BOT } from "../../model/policy.ts";
import { idsOf } from "../../model/project.ts";
import type { KnowledgeRecord } from "../../model/records.ts";
import { LessonUsage } from "../../rules/report/lesson-figures.ts";
import type { Report } from "../../rules/report/page.ts";
import { reportPage } from "../../rules/report/page.ts";
import { isSession, summaryOf } from "../../rules/report/summary.ts";
import type { Catalog } from "../../store/catalog/catalog.ts";
import { daysAgo, today } from "../../system/clock.ts";
import { unlearnedFor } from "../failures/unlearned.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";
import { warningsOf } from "../machine/warnings.ts";

export const REPORT_DAYS = 30;

type Parts = Needs<"options" | "settings" | "identity" | "sharing" | "knowledge" | "state" | "store">;

/** A page to pass on. So it leaves out what this machine keeps private in other projects than the caller's. */
export async function report(
  machine: Parts,
  caller: Caller,
  typedSince?: string,
): Promise<Report & { ok: true; text: string; warnings: string[] }> {
  const since = dayOf(typedSince === undefined ? daysAgo(REPORT_DAYS) : parseDate(typedSince));
  if (since > today()) throw invalidInput(`--since: ${since} has not come yet. Today is ${today()}, in UTC.`);
  const { figures } = await figuresSince(machine, since);
  const library = await machine.knowledge.libraryFor(caller);
  const ids = figures.lessons.map(({ patternId }) => patternId);
  const withheld = await privateElsewhere(machine, caller, library.catalog, ids);
  const shown = {
    ...figures,
    lessons: figures.lessons.flatMap((lesson) => {
      const own = library.find(lesson.patternId);
      if (own && !withheld.has(lesson.patternId)) return [{ ...lesson, title: own.title }];
      return library.isShared(lesson.patternId) ? [{ ...lesson, title: "Another project's lesson" }] : [];
    }),
    unlearned: (await unlearnedFor(machine, caller)).map(({ id, action, error, sessions }) => ({
      id,
      action,
      error,
      sessions,
    })),
  };
  return { ok: true, ...shown, text: reportPage(shown), warnings: await warningsOf(machine) };
}

/** Those of these patterns whose title may come from a record that another project keeps private. */
async function privateElsewhere(
  machine: Parts,
  caller: Caller,
  catalog: Catalog,
  patternIds: readonly string[],
): Promise<Set<string>> {
  const own = idsOf(await machine.identity.project(caller.cwd));
  const noted = await machine.store.kept.read();
  const { sharing, projects } = machine.settings();
  const isPrivate = ({ id, patternId, project = "" }: KnowledgeRecord): boolean => {
    if (own.includes(project) || !catalog.recordsOf(patternId).localIds.includes(id)) return false;
    const wasPrivate = noted.get(id)?.some(({ reason }) => reason === "private") === true;
    return wasPrivate || (projects[project]?.sharing ?? sharing) !== "shared";
  };
  const hasText = ({ type }: KnowledgeRecord): boolean => type === "lesson" || type === "revise";
  return new Set(patternIds.filter((id) => catalog.gather(id).filter(hasText).some(isPrivate)));
}

/** All that this machine knows of the sessions that began on the day `since`, or later. */
export async function figuresSince(
  machine: Needs<"settings" | "identity" | "knowledge">,
  since: string,
): Promise<{ figures: Omit<Report, "unlearned">; byLesson: LessonUsage; opened: number }> {
  const library = await machine.knowledge.library("all");
  const usage = await machine.knowledge.usageSince(since);
  // A machine whose clock is far ahead must not stretch the period.
  const sessions = usage.sessions.filter(
    (row) => isSession(row) && row.at >= since && dayOf(row.at) <= dayOf(daysAgo(-1)),
  );
  const summary = summaryOf(sessions, (await machine.identity.author()).name);
  const byLesson = new LessonUsage({ ...usage, sessions }, library);
  const heard = summary.people.map(({ writer }) => writer);
  const writers = [...library.catalog.statistics.writers]
    .filter(([, at]) => at >= since)
    .map(([writer]) => writer);
  const isBot = (writer: string): boolean => writer === LOCAL_BOT || writer.endsWith("[bot]");
  const { trackSessions, remote } = machine.settings();
  const figures = {
    since,
    until: today(),
    isCounting: trackSessions,
    hasTeam: remote !== undefined,
    ...summary,
    lessons: byLesson.met(),
    unheard: distinct(writers)
      .filter((writer) => !heard.includes(writer) && !isBot(writer))
      .sort(),
  };
  return { figures, byLesson, opened: usage.opens?.length ?? 0 };
}
