// What is fit to be proposed, whether or not there is room for it.

import { type Draft, PURPOSE } from "../../../model/ledger.ts";
import { markForRatification } from "../compose.ts";
import { verdictFor } from "../evaluation.ts";
import { filesOf, projectsOfSkill, sameFiles } from "../files.ts";
import type { Held, Publication, Ratification } from "../intents.ts";
import { skillProblems } from "../validate.ts";
import type { Situation } from "./situation.ts";

/** A draft's proposal, or why it is held back. Undefined if the branch has those files already. */
export function publicationOf(situation: Situation, draft: Draft): Publication | Held | undefined {
  const { wiki, skills, skillLedger, rules } = situation;
  const { skill, patternId, base, absorbs = [] } = draft;
  const held = (reason: string): Held => ({ skill, reason });
  const files = filesOf(draft);
  const pattern = patternId === undefined ? undefined : wiki.findFor(patternId, projectsOfSkill(files));
  if (patternId !== undefined && !pattern)
    return held(`its pattern ${patternId} is retracted or has no portable lesson`);
  const gate = pattern && situation.gate(pattern.evidence, draft.override);
  if (gate && !gate.passes && !draft.follows)
    return held(`it does not pass the gate: ${gate.failures.join("; ")}`);
  const problems = skillProblems(skill, files);
  if (problems.length > 0) return held(`its draft is not a valid skill: ${problems.join("; ")}`);
  if (sameFiles(files, skills.get(skill)?.files ?? []) && absorbs.length === 0) return undefined;

  const replaced = skills.has(skill) && !draft.byPerson ? [skill] : [];
  const guarded = [...replaced, ...absorbs].find((name) => skillLedger.isHandsOff(name));
  if (guarded) return held(`${guarded} is pinned, or a person wrote it`);
  if (base !== undefined && base !== skills.get(skill)?.tree)
    return held("the skill has changed since its draft read it");
  const gone = absorbs.find((name) => skills.get(name)?.verdict !== "proven");
  if (gone) return held(`${gone}, which it absorbs, is not published`);
  return {
    purpose: "publish",
    skill,
    source: draft.id,
    files,
    draft,
    pattern,
    gate,
    together: skillLedger.requestFor(draft)?.together,
    evaluation: verdictFor(skillLedger.entries, skill, files, rules),
  };
}

/** The valid skills that reached the branch with no approval, and about which no person has decided. */
export function ratificationsIn({ skills, skillLedger, rules }: Situation): Ratification[] {
  return [...skills].flatMap(([skill, { tree, verdict, approved, files, problems }]) => {
    const isSettled = skillLedger.isDecided(tree) || skillLedger.rollbackOf(skill, tree) !== undefined;
    if (problems.length > 0 || verdict !== "refuted" || isSettled) return [];
    const marked = markForRatification(files, tree);
    return {
      purpose: PURPOSE.ratify,
      isEdit: approved !== undefined,
      skill,
      source: tree,
      files: marked,
      evaluation: verdictFor(skillLedger.entries, skill, marked, rules),
    };
  });
}
