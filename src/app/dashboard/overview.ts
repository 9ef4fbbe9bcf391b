import { groupBy } from "../../model/collections.ts";
import { dayOf } from "../../model/ids.ts";
import type { Message } from "../../model/message.ts";
import type { Thresholds } from "../../model/policy.ts";
import { parseRemote } from "../../model/remote.ts";
import { isSession } from "../../rules/report/summary.ts";
import { gateOf } from "../../rules/skills/gate.ts";
import type { Held } from "../../rules/skills/intents.ts";
import { daysAgo } from "../../system/clock.ts";
import type { Needs } from "../machine/machine.ts";
import { noticesOf } from "../machine/warnings.ts";
import { status } from "../maintenance/status.ts";
import type { OpenProposal } from "../proposals/open-proposals.ts";
import { openProposals } from "../proposals/open-proposals.ts";
import { type PatternRow, rowsFor } from "./patterns.ts";

const DAYS = 14;
const TOP_PATTERNS = 8;

export interface Overview {
  remote?: string;
  lastSync?: string;
  totals: { records: number; patterns: number; skills: number; pending: number; local: number };
  canShare: boolean;
  notices: Message[];
  waiting: { proposals: OpenProposal[]; withheld: Held[]; flagged: string[]; warnings: string[] };
  days: { day: string; lessons: number; repeats: number; sessions: number }[];
  top: PatternRow[];
  gate: { figures: Thresholds; thresholds: Thresholds; rubricFrozen: boolean };
}

export async function overview(
  machine: Needs<"options" | "settings" | "knowledge" | "repo" | "state" | "store">,
): Promise<Overview> {
  const { remote, lastSync, records, patterns, pending, local, installed, withheld, flagged, warnings } =
    await status(machine);
  const library = await machine.knowledge.library("all");
  const times = Array.from({ length: DAYS }, (_, index) => daysAgo(DAYS - 1 - index));
  const sessions = groupBy(
    (await machine.knowledge.usageSince(times[0])).sessions.filter(isSession),
    ({ at }) => dayOf(at),
  );
  const { figures, thresholds, rubricFrozen } = gateOf(library, await machine.knowledge.rules())(0);
  const { disabled } = await machine.state.installs.read();
  const rowOf = await rowsFor(machine);
  return {
    remote: remote && parseRemote(remote).path,
    lastSync,
    totals: { records, patterns, skills: installed.length, pending, local },
    canShare: remote !== undefined && !machine.settings().readOnly,
    notices: await noticesOf(machine),
    waiting: {
      proposals: await openProposals(machine),
      // One that was switched off here, or rolled back, is where its person wants it.
      withheld: withheld.filter(({ skill }) => !(skill in disabled)),
      flagged,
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
