import { WikiSkillError } from "../../model/errors.ts";
import type { Evaluation, Use } from "../../model/ledger.ts";
import { publishedAs, useOf } from "../../rules/skills/checkup.ts";
import {
  describeImpact,
  IMPACT_DAYS,
  type Impact,
  skillImpact,
  wikiImpact,
} from "../../rules/skills/impact.ts";
import { daysAgo } from "../../system/clock.ts";
import type { Needs } from "../machine/machine.ts";
import { warningsOf } from "../machine/warnings.ts";

import { findSkill, listSkills } from "./skill-list.ts";

export interface SkillImpact extends Impact {
  name: string;
  publishedAt: string;
  loads: number;
  use: Use;
  idleDays: number;
  evaluation?: Evaluation["result"];
  text: string;
}

export interface ImpactReport {
  ok: true;
  skills: SkillImpact[];
  /** Present once any session has been in a draw for the control group. */
  wiki?: Impact & { text: string };
  warnings: string[];
}

/** What the whole team's agent sessions say about each published skill, and about the wiki itself. */
export async function impact(
  machine: Needs<"options" | "settings" | "identity" | "knowledge" | "repo" | "state">,
  name?: string,
): Promise<ImpactReport> {
  const skillLedger = await machine.knowledge.skillLedger();
  const wiki = await machine.knowledge.library("all");
  const { policy } = await machine.knowledge.rules();
  const now = new Date().toISOString();
  const usage = await machine.knowledge.usageSince(daysAgo(IMPACT_DAYS));
  const skills = (await listSkills(machine)).flatMap(({ name: skill, version }): SkillImpact[] => {
    const merge = version && skillLedger.publicationOf(skill, version.tree);
    if (!merge || (name !== undefined && !findSkill([{ name: skill }], name))) return [];
    const found = skillImpact(publishedAs({ skillLedger, wiki }, merge), usage.sessions);
    const verdict = skillLedger.entries.findLast(
      (entry) => entry.type === "verdict" && entry.skill === skill && entry.tree === merge.tree,
    );
    return [
      {
        name: skill,
        publishedAt: merge.at,
        loads: usage.receipts.filter((receipt) => receipt.skill === skill).length,
        ...useOf({ now, policy, skillLedger, usage }, merge),
        ...found,
        evaluation: verdict?.type === "verdict" ? verdict.result : undefined,
        text: describeImpact(found),
      },
    ];
  });
  if (name !== undefined && skills.length === 0)
    throw new WikiSkillError("not-found", `The ledger shows no published skill ${name}.`);
  const control = wikiImpact(usage.sessions);
  const text = describeImpact(control, ["without the wiki", "with it"]);
  return {
    ok: true,
    skills,
    wiki: control.without.sessions + control.with.sessions > 0 ? { ...control, text } : undefined,
    warnings: await warningsOf(machine),
  };
}
