import { distinct, groupBy } from "../model/collections.ts";
import { type Contents, entryPath } from "../model/entries.ts";
import { patternPagePath } from "../model/layout.ts";
import type { LedgerEntry } from "../model/ledger.ts";
import { compareText, count } from "../model/text.ts";
import { day, inline, link } from "../wiki/markdown.ts";
import { type Page, paginate } from "../wiki/paging.ts";
import { describeOutcome, type SkillState, stateOf } from "./history.ts";
import { Standing } from "./standing.ts";

const PATH = "knowledge/skill-impact.md";

const MEANING: Record<SkillState, string> = {
  drafted: "**Drafted.**",
  proposed: "**Proposed**, and waiting for a person.",
  published: "**Published.**",
  unproven: "**Not approved:** it was merged, but not by a reviewer.",
  rejected: "**Rejected.** It is not proposed again until someone drafts it anew.",
};

type SkillEntry = Extract<LedgerEntry, { skill: string }>;

export function impactPages({ ledger, usage }: Contents): Page[] {
  const standing = new Standing(ledger);
  const loads = groupBy(
    usage.flatMap((file) => file.receipts),
    (receipt) => receipt.skill,
  );
  const bySkill = groupBy(
    ledger.filter((entry) => "skill" in entry),
    (entry) => entry.skill,
  );
  const sections = [...bySkill]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([skill, entries]) => [
      `## ${skill}`,
      [
        MEANING[stateOf(standing, skill)],
        ...distinct(entries.map((entry) => (entry.type === "draft" ? entry.patternId : undefined))).map(
          (id) => `From ${link(`\`${id}\``, PATH, patternPagePath(id))}.`,
        ),
        ...(loads.has(skill) ? [`Loaded ${count(loads.get(skill)?.length ?? 0, "time")}.`] : []),
      ].join(" "),
      ...entries.map(
        (entry) => `- ${link(day(entry.at), PATH, entryPath(entry))} · ${inline(describe(entry))}`,
      ),
    ]);
  return paginate(PATH, "Skills", sections.length > 0 ? sections : ["No skill has been drafted yet."]);
}

function describe(entry: SkillEntry): string {
  if (entry.type === "outcome") return describeOutcome(entry);
  const deed = { draft: "drafted", publish: "pull request asked for", rollback: "rollback asked for" }[
    entry.type
  ];
  return `${deed} by ${entry.writer}${entry.type === "draft" && entry.override ? ", overriding the gate" : ""}`;
}
