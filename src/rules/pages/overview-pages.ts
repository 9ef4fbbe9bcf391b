import { groupBy } from "../../model/collections.ts";
import { type Contents, entryPath } from "../../model/entries.ts";
import { patternPagePath } from "../../model/layout.ts";
import { isSighting, type KnowledgeRecord } from "../../model/records.ts";
import { count, figure } from "../../model/text.ts";
import { addVotes, isOftenHarmful } from "../../model/usage.ts";
import { sessionOf, type Wiki } from "../wiki/fold.ts";
import { day, inline, link, table } from "../wiki/markdown.ts";
import { votesOn } from "../wiki/votes.ts";
import { type Page, paginate } from "./paging.ts";

const LOGS = "knowledge/logs.md";
const STATS = "knowledge/stats.md";
const RECENT_RECORDS = 50;
const TOP_PATTERNS = 10;

/** One log for each month, so that a new record changes one small file rather than every page. */
export function logPages(records: readonly KnowledgeRecord[]): Page[] {
  const line = (record: KnowledgeRecord): string =>
    `- ${link(day(record.at), LOGS, entryPath(record))} · ${record.type} · \`${record.patternId}\` · ${inline(record.writer)}`;
  const months = [...groupBy(records, (record) => record.at.slice(0, 7))].reverse();
  return [
    ...paginate(LOGS, "Log", [
      `${count(records.length, "record")}. The latest:`,
      ...records.slice(-RECENT_RECORDS).reverse().map(line),
      "## By month",
      ...months.map(([month, all]) => `- [${month}](logs-${month}.md) · ${count(all.length, "record")}`),
    ]),
    ...months.flatMap(([month, all]) =>
      paginate(`knowledge/logs-${month}.md`, `Log of ${month}`, all.map(line)),
    ),
  ];
}

export function statsPages(wiki: Wiki, { records, usage }: Contents): Page[] {
  const votes = addVotes(
    new Map(),
    usage.flatMap((file) => file.votes),
  );
  const patterns = [...wiki.patterns.values()];
  const sightings = patterns.flatMap((pattern) => pattern.sightings);
  const totals = {
    Patterns: patterns.length,
    "Incomplete patterns": patterns.filter((pattern) => !pattern.complete).length,
    "Retracted patterns": wiki.retracted.size,
    Lessons: sightings.length,
    Corrections: records.filter((record) => !isSighting(record)).length,
    "Agent sessions": new Set(
      sightings.filter(({ host, session }) => host !== "import" || session).map(sessionOf),
    ).size,
    Writers: new Set(sightings.map((seen) => seen.writer)).size,
  };
  const flagged = (votes.size > 0 ? patterns : [])
    .map((pattern) => ({ id: pattern.id, ...votesOn(pattern, [votes]) }))
    .filter(isOftenHarmful)
    .map(
      ({ id, helpful, harmful }) =>
        `- ${link(`\`${id}\``, STATS, patternPagePath(id))}: ${harmful} harmful, ${helpful} helpful`,
    );
  return paginate(STATS, "Figures", [
    table(
      ["What", "Count"],
      Object.entries(totals).map(([what, total]) => [what, figure(total)]),
    ),
    ...(flagged.length > 0
      ? ["## Often voted harmful", "Agents are not told of these. Revise, retract or clear each.", ...flagged]
      : []),
    "## Most recurrent",
    table(
      ["Pattern", "Sessions", "Of those, shown the lesson first", "Last seen"],
      patterns
        .slice(0, TOP_PATTERNS)
        .map(({ id, evidence, shown, lastAt }) => [
          link(`\`${id}\``, STATS, patternPagePath(id)),
          evidence,
          shown,
          day(lastAt),
        ]),
    ),
  ]);
}
