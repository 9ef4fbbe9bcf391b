// What the bot proposes unasked.

import type { Pattern } from "../../wiki/fold.ts";
import { composeSkill, renameSkill, skillNameFor } from "../compose.ts";
import { filesOf, type SkillFile } from "../files.ts";
import { correctionsHashOf } from "../following.ts";
import { findTwin } from "../twins.ts";
import { skillProblems } from "../validate.ts";
import type { Agenda } from "./agenda.ts";
import type { Situation } from "./situation.ts";

/** Drafts a skill for each pattern that passes the gate, and that nobody has drafted or turned down. */
export function volunteer(situation: Situation, agenda: Agenda): void {
  const { gate, skillLedger, skills, wiki, rules, flagged } = situation;
  const passing = wiki.portable.ranked.filter(
    ({ id, evidence }) =>
      evidence >= rules.policy.gate.evidence && gate(evidence).passes && !flagged?.has(id),
  );
  if (passing.length === 0) return;

  const draftedPatterns = new Set(
    skillLedger.drafts.map(({ patternId }) => patternId && wiki.portable.find(patternId)?.id),
  );
  for (const { id } of passing) {
    const skill = skillNameFor(id);
    const isDrafted = [...skillLedger.drafts, ...agenda.drafts].some((draft) => draft.skill === skill);
    if (skills.has(skill) || skillLedger.isRejected(skill) || isDrafted || draftedPatterns.has(id)) continue;
    if (!agenda.hasRoomFor(skill)) {
      agenda.holdForRoom(skill);
      continue;
    }
    const pattern = wiki.portable.find(id);
    if (pattern && !pattern.expires) draftFrom(situation, agenda, skill, pattern);
  }
}

function draftFrom({ skillLedger }: Situation, agenda: Agenda, skill: string, pattern: Pattern): void {
  const files = composeSkill(skill, pattern);
  const rejected = skillLedger.drafts
    .filter((draft) => skillLedger.isRejected(draft.skill))
    .map((draft): [string, SkillFile[]] => [draft.skill, filesOf(draft)])
    .filter(([name, drafted]) => skillProblems(name, drafted).length === 0);
  const twin = findTwin(files, [...agenda.ourSkills(), ...rejected]);
  // Unasked, the bot neither replaces what a person is reviewing nor brings back what one refused.
  if (twin && (agenda.admitted.has(twin) || skillLedger.isRejected(twin))) {
    agenda.hold(skill, `it says much the same as ${twin}; consider \`wikiskill curate merge\``);
    return;
  }
  agenda.addDraft(
    { skill: twin ?? skill, patternId: pattern.id, basis: correctionsHashOf(pattern), composed: true },
    twin ? renameSkill(files, twin) : files,
  );
}
