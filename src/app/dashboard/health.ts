import * as z from "zod";
import { AGENT } from "../../agents/all.ts";
import type { SetupAgent } from "../../model/agents.ts";
import { dayOf } from "../../model/ids.ts";
import type { Message } from "../../model/message.ts";
import { quoting } from "../../model/message.ts";
import type { LessonFigures } from "../../rules/report/lesson-figures.ts";
import { type Report, sortLessons } from "../../rules/report/page.ts";
import { daysAgo } from "../../system/clock.ts";
import { unlearnedFailures } from "../failures/unlearned.ts";
import type { Needs } from "../machine/machine.ts";
import { figuresSince, REPORT_DAYS } from "../report/report.ts";
import type { AgentHealth } from "../setup/agent-health.ts";
import { healthOf } from "../setup/agent-health.ts";
import { profilesWithPlugin } from "../setup/dsh-profiles.ts";
import type { Paged } from "./paging.ts";
import { paged, pageNumber } from "./paging.ts";
import type { Viewer } from "./viewer.ts";

export const healthQuery = z.object({
  page: pageNumber,
  days: z.coerce.number().int().min(1).max(3650).default(REPORT_DAYS),
  dismissed: z.string().optional(),
});

export const dismissalRequest = z.strictObject({ id: z.string(), undo: z.boolean().default(false) });

/** Whether lessons reach agents, and what comes of it. */
export interface Health {
  agents: {
    name: SetupAgent;
    title: string;
    state: AgentHealth["state"];
    lastRun?: string;
    problem?: Message;
    fix?: string;
  }[];
  days: number;
  /** Of the whole team. A lesson counts once in a session. */
  sessions: number;
  told: number;
  opened: number;
  mostTold: { id: string; title: string; told: number; opened: number }[];
  /** What `wikiskill report` says, with its lessons in their three lists. */
  report: Omit<Report, "unlearned" | "lessons"> & Record<"best" | "unhelpful" | "others", LessonFigures[]>;
  /** On this machine. */
  unlearned: Paged<Report["unlearned"][number]>;
  dismissed: number;
}

const LISTED = 10;

export async function health(
  machine: Needs<"options" | "settings" | "identity" | "knowledge" | "state">,
  viewer: Viewer,
  { page, days, dismissed }: z.output<typeof healthQuery>,
): Promise<Health> {
  const { figures, byLesson, opened } = await figuresSince(machine, dayOf(daysAgo(days)));
  const { lessons, ...report } = figures;
  const { best, unhelpful, others } = sortLessons(lessons);
  const failures = await unlearnedFailures(machine);
  const listed = failures.filter(({ isDismissed }) => isDismissed === Boolean(dismissed));
  return {
    agents: await agentsOf(machine, viewer),
    days,
    sessions: report.sessions,
    told: report.shown,
    opened,
    mostTold: byLesson.mostShown(LISTED).map((lesson) => ({
      id: lesson.patternId,
      title: lesson.title,
      told: lesson.shown,
      opened: lesson.opened,
    })),
    report: {
      ...report,
      best: best.slice(0, LISTED),
      unhelpful: unhelpful.slice(0, LISTED),
      others: others.slice(0, LISTED),
    },
    unlearned: paged(listed, page, ({ id, action, error, sessions }) => ({ id, action, error, sessions })),
    dismissed: failures.filter(({ isDismissed }) => isDismissed).length,
  };
}

async function agentsOf(
  machine: Needs<"options" | "settings" | "state">,
  viewer: Viewer,
): Promise<Health["agents"]> {
  const hooked: Health["agents"] = [];
  for (const agent of Object.values(AGENT)) {
    const { problem, ...found } = await healthOf(machine, agent);
    hooked.push({
      name: agent.name,
      title: agent.title,
      ...found,
      problem: problem ? quoting("hook-problem", problem) : undefined,
    });
  }
  const isInDsh = viewer.dsh !== undefined || (await profilesWithPlugin(machine.options.env)).length > 0;
  return [...hooked, { name: "dsh", title: "DSH", state: isInDsh ? "working" : "unconnected" }];
}
