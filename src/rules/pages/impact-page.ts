import { distinct, groupBy } from "../../model/collections.ts";
import { type Contents, entryPath } from "../../model/entries.ts";
import { patternPagePath } from "../../model/layout.ts";
import { compareText, count } from "../../model/text.ts";
import { describeEntry, type SkillState, stateOf } from "../skills/history.ts";
import { SkillLedger } from "../skills/skill-ledger.ts";
import { day, inline, link } from "../wiki/markdown.ts";
import { type Page, paginate } from "./paging.ts";

const PATH = "knowledge/skill-impact.md";

const MEANING: Record<SkillState, string> = {
  drafted: "**Drafted.**",
  proposed: "**Proposed**, and waiting for a person.",
  published: "**Published.**",
  unproven: "**Not approved:** it was merged, but not by a reviewer.",
  "rolled-back": "**Rolled back.** It is not proposed again until someone drafts it anew.",
  archived: "**Archived.** `wikiskill skill restore` proposes it again.",
  rejected: "**Rejected.** It is not proposed again until someone drafts it anew.",
};

export function impactPages({ ledger, usage }: Contents): Page[] {
  const skillLedger = new SkillLedger(ledger);
  const loads = groupBy(
    usage.flatMap((file) => file.receipts),
    (receipt) => receipt.skill,
  );
  const bySkill = groupBy(
    skillLedger.entries.filter((entry) => "skill" in entry),
    (entry) => entry.skill,
  );
  const sections = [...bySkill]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([skill, entries]) => [
      `## ${skill}`,
      [
        MEANING[stateOf(skillLedger, skill)],
        ...remarksOn(skillLedger, skill),
        ...distinct(entries.map((entry) => (entry.type === "draft" ? entry.patternId : undefined))).map(
          (id) => `From ${link(`\`${id}\``, PATH, patternPagePath(id))}.`,
        ),
        ...(loads.has(skill) ? [`Loaded ${count(loads.get(skill)?.length ?? 0, "time")}.`] : []),
      ].join(" "),
      ...entries.map(
        (entry) => `- ${link(day(entry.at), PATH, entryPath(entry))} · ${inline(describeEntry(entry))}`,
      ),
    ]);
  return paginate(PATH, "Skills", sections.length > 0 ? sections : ["No skill has been drafted yet."]);
}

function remarksOn(skillLedger: SkillLedger, skill: string): string[] {
  const { lastCheckup } = skillLedger;
  const checked =
    skillLedger.publicationOf(skill) && lastCheckup?.skills.find((each) => each.skill === skill);
  const absorbedInto = skillLedger.archivalOf(skill)?.absorbedInto;
  return [
    skillLedger.isPinned(skill) && "Pinned.",
    absorbedInto && `Absorbed into \`${absorbedInto}\`.`,
    lastCheckup && checked && `Its use on ${day(lastCheckup.at)}: ${checked.use}.`,
  ].filter((remark): remark is string => Boolean(remark));
}
