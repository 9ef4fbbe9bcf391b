import { AGENT } from "../../agents/all.ts";
import type { SetupAgent } from "../../model/agents.ts";
import { groupBy, sum } from "../../model/collections.ts";
import type { Message } from "../../model/message.ts";
import { quoting } from "../../model/message.ts";
import { daysAgo } from "../../system/clock.ts";
import type { Machine } from "../machine/machine.ts";
import type { AgentHealth } from "../setup/agent-health.ts";
import { healthOf } from "../setup/agent-health.ts";
import { profilesWithPlugin } from "../setup/dsh-profiles.ts";
import type { Paged } from "./paging.ts";
import { paged } from "./paging.ts";
import type { Viewer } from "./viewer.ts";

const HEALTH_DAYS = 30;

/** Whether lessons reach agents. */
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
  /** On this machine. */
  unlearned: Paged<{ action: string; error: string; sessions: number }>;
}

const MOST_TOLD = 10;

export async function health(machine: Machine, viewer: Viewer, page: number): Promise<Health> {
  const library = await machine.knowledge.library("all");
  const { sessions, opens = [] } = await machine.knowledge.usageSince(daysAgo(HEALTH_DAYS));
  const told = groupBy(
    sessions.flatMap(({ shown }) => shown),
    (id) => library.canonical(id),
  );
  const opened = groupBy(opens, (id) => library.canonical(id));
  const mostTold = [...told]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, MOST_TOLD)
    .map(([id, times]) => ({
      id,
      title: library.find(id)?.title ?? id,
      told: times.length,
      opened: opened.get(id)?.length ?? 0,
    }));

  const { groups } = await machine.state.failures.read();
  const { candidates } = await machine.state.mined.read();
  const failures = [
    ...Object.values(groups).map(({ action, excerpt, sessions: met }) => ({
      action,
      error: excerpt,
      sessions: met.length,
    })),
    ...candidates,
  ]
    .filter(
      (failure) => failure.sessions >= machine.settings().failThreshold && !library.recall(failure.error),
    )
    .sort((a, b) => b.sessions - a.sessions);
  return {
    agents: await agentsOf(machine, viewer),
    days: HEALTH_DAYS,
    sessions: sessions.length,
    told: sum(sessions, ({ shown }) => shown.length),
    opened: opens.length,
    mostTold,
    unlearned: paged(failures, page, ({ action, error, sessions: met }) => ({
      action,
      error,
      sessions: met,
    })),
  };
}

async function agentsOf(machine: Machine, viewer: Viewer): Promise<Health["agents"]> {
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
