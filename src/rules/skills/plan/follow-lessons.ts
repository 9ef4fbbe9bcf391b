// Keeps skills, and proposals that still wait, in step with their patterns.

import type { Draft, Rollback } from "../../../model/ledger.ts";
import type { Pattern } from "../../wiki/fold.ts";
import { composeSkill, markRevised } from "../compose.ts";
import { filesOf, PURPOSE_FILE, projectsOfSkill, SKILL_FILE, type SkillFile } from "../files.ts";
import { correctionsHashOf, driftOf, isBehind } from "../following.ts";
import type { Agenda } from "./agenda.ts";
import { removalRequest } from "./removals.ts";
import { hasOpenProposal, type Situation } from "./situation.ts";

const COMPOSED_FILES = [SKILL_FILE, PURPOSE_FILE, "references/notes.md"];

/** Drafts an update of each skill whose pattern was revised. Returns the requests to remove those whose pattern was retracted. */
export function followLessons(situation: Situation, agenda: Agenda): Rollback[] {
  const { skills, skillLedger, wiki } = situation;
  const removals: Rollback[] = [];
  for (const [skill, { tree, verdict, files, problems }] of skills) {
    const isOurs = verdict === "proven" && problems.length === 0 && !skillLedger.isPinned(skill);
    if (!isOurs || skillLedger.rollbackOf(skill, tree)) continue;
    const drift = driftOf(skill, files, skillLedger, wiki);
    if (drift?.pattern) draftUpdate(situation, agenda, skill, files, drift.pattern);
    const removal = drift && !drift.pattern && removalRequest(situation, skill, tree, drift.patternId);
    if (removal) removals.push(removal);
  }
  for (const draft of skillLedger.waitingDrafts)
    if (!skills.has(draft.skill)) composeAgain(situation, agenda, draft);
  return removals;
}

function draftUpdate(
  { skillLedger, now }: Situation,
  agenda: Agenda,
  skill: string,
  files: readonly SkillFile[],
  pattern: Pattern,
): void {
  const newest = skillLedger.drafts.findLast((draft) => draft.skill === skill);
  if (newest && !isBehind(newest, pattern)) return;
  const fields = { skill, patternId: pattern.id, basis: correctionsHashOf(pattern), follows: true };
  if (skillLedger.isByPerson(skill)) {
    agenda.addDraft({ ...fields, byPerson: true }, markRevised(files, now));
    return;
  }
  // Scripts and templates that a patch added stay.
  const supportFiles = files.filter(({ path }) => !COMPOSED_FILES.includes(path));
  agenda.addDraft({ ...fields, composed: true }, composeSkill(skill, pattern, { supportFiles }));
}

/** For an open proposal whose text nobody wrote. */
function composeAgain(situation: Situation, agenda: Agenda, draft: Draft): void {
  const { skill, override, composed, patternId } = draft;
  const isNewest = situation.skillLedger.drafts.findLast((other) => other.skill === skill) === draft;
  if (!composed || !patternId || !isNewest || !hasOpenProposal(situation, skill)) return;
  const projects = projectsOfSkill(filesOf(draft));
  const pattern = situation.wiki.findFor(patternId, projects);
  if (!pattern || !isBehind(draft, pattern)) return;
  const basis = correctionsHashOf(pattern);
  agenda.addDraft(
    { skill, override, patternId: pattern.id, basis, composed, copyOf: draft.copyOf ?? draft.id },
    composeSkill(skill, pattern, { projects }),
  );
}
