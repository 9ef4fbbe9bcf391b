import { groupBy } from "../../model/collections.ts";
import { dayOf } from "../../model/ids.ts";
import type { Thresholds } from "../../model/policy.ts";
import { parseRemote } from "../../model/remote.ts";
import { gateOf } from "../../rules/skills/gate.ts";
import type { Held } from "../../rules/skills/intents.ts";
import { daysAgo } from "../../system/clock.ts";
import type { Needs } from "../machine/machine.ts";
import { status } from "../maintenance/status.ts";

import { PAGE_SIZE } from "./paging.ts";
import { type PatternRow, rowsFor } from "./patterns.ts";
import { type OpenProposal, openProposals } from "./skills.ts";

const DAYS = 14;
const TOP_PATTERNS = 8;

export interface Overview {
  remote?: string;
  lastSync?: string;
  totals: { records: number; patterns: number; skills: number; pending: number };
  waiting: { proposals: OpenProposal[]; withheld: Held[]; flagged: string[]; warnings: string[] };
  days: { day: string; lessons: number; repeats: number; sessions: number }[];
  top: PatternRow[];
  gate: { figures: Thresholds; thresholds: Thresholds; rubricFrozen: boolean };
}

export async function overview(
  machine: Needs<"options" | "settings" | "knowledge" | "state" | "store">,
): Promise<Overview> {
  const { remote, lastSync, records, patterns, pending, installed, withheld, flagged, warnings } =
    await status(machine);
  const library = await machine.knowledge.library("all");
  const times = Array.from({ length: DAYS }, (_, index) => daysAgo(DAYS - 1 - index));
  const sessions = groupBy((await machine.knowledge.usageSince(times[0])).sessions, ({ at }) => dayOf(at));
  const { figures, thresholds, rubricFrozen } = gateOf(library, await machine.knowledge.rules())(0);
  const rowOf = await rowsFor(machine);
  return {
    remote: remote && parseRemote(remote).path,
    lastSync,
    totals: { records, patterns, skills: installed.length, pending },
    waiting: {
      proposals: (await openProposals(machine)).slice(0, PAGE_SIZE),
      withheld: withheld.slice(0, PAGE_SIZE),
      flagged: flagged.slice(0, PAGE_SIZE),
      warnings,
    },
    days: times.map(dayOf).map((day) => ({
      day,
      ...(library.catalog.statistics.daily.get(day) ?? { lessons: 0, repeats: 0 }),
      sessions: sessions.get(day)?.length ?? 0,
    })),
    top: library.ranked
      .slice(0, TOP_PATTERNS)
      .flatMap(({ id }) => library.find(id) ?? [])
      .map(rowOf),
    gate: { figures, thresholds, rubricFrozen },
  };
}
