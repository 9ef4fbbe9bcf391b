import { LESSON_DAYS, LessonUsage } from "../../rules/report/lesson-figures.ts";
import type { Library } from "../../store/catalog/library.ts";
import { daysAgo } from "../../system/clock.ts";
import type { Needs } from "../machine/machine.ts";

/** What has lately come of each lesson that the library's reader sees. */
export async function lessonUsage(machine: Needs<"knowledge">, library: Library): Promise<LessonUsage> {
  return new LessonUsage(await machine.knowledge.usageSince(daysAgo(LESSON_DAYS)), library);
}
