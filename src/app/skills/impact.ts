import { daysAgo } from "../../model/durations.ts";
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
import type { Machine } from "../machine/machine.ts";
import { warningsOf } from "../machine/warnings.ts";
import { usageSince } from "../sessions/usage.ts";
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
export async function impact(machine: Machine, name?: string): Promise<ImpactReport> {
  const [standing, wiki, { policy }] = [
    await machine.standing(),
    await machine.library("all"),
    await machine.rules(),
  ];
  const now = new Date().toISOString();
  const usage = await usageSince(machine, daysAgo(IMPACT_DAYS));
  const skills = (await listSkills(machine)).flatMap(({ name: skill, version }): SkillImpact[] => {
    const merge = version && standing.publicationOf(skill, version.tree);
    if (!merge || (name !== undefined && !findSkill([{ name: skill }], name))) return [];
    const found = skillImpact(publishedAs({ standing, wiki }, merge), usage.sessions);
    const verdict = standing.ledger.findLast(
      (entry) => entry.type === "verdict" && entry.skill === skill && entry.tree === merge.tree,
    );
    return [
      {
        name: skill,
        publishedAt: merge.at,
        loads: usage.receipts.filter((receipt) => receipt.skill === skill).length,
        ...useOf({ now, policy, standing, usage }, merge),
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
