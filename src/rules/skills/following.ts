// Whether a skill still says what its pattern does.

import { digest } from "../../model/ids.ts";
import type { Draft } from "../../model/ledger.ts";
import type { Correction, Revise } from "../../model/records.ts";
import type { Lookups, Pattern } from "../wiki/fold.ts";
import { citedPattern } from "./compose.ts";
import type { SkillFile } from "./files.ts";
import { filesOf, projectsOfSkill, versionOf } from "./files.ts";
import type { SkillLedger } from "./skill-ledger.ts";

/** The corrections that change what a skill would say. */
function changesTo({ corrections }: Pattern): Correction[] {
  const changesText = ({ text, settles = [] }: Revise): boolean =>
    settles.length > 0 ||
    [text.title, text.rootCause, text.general, text.when, text.errorDescription, text.details].some(
      (each) => each !== undefined,
    );
  return corrections.filter((made) =>
    made.type === "revise" ? !made.restates && changesText(made) : made.type !== "merge",
  );
}

export function correctionsHashOf(pattern: Pattern): string {
  return digest(
    changesTo(pattern)
      .map(({ id }) => id)
      .sort()
      .join(),
    12,
  );
}

export function lastChangeTo(pattern: Pattern): Correction | undefined {
  return changesTo(pattern).at(-1);
}

/** A draft with no basis, such as a patch or one of version 0.1.0, is judged by its time. */
export function isBehind({ basis, at }: Pick<Draft, "basis" | "at">, pattern: Pattern): boolean {
  return basis === undefined ? (lastChangeTo(pattern)?.at ?? at) > at : basis !== correctionsHashOf(pattern);
}

export interface Drift {
  patternId: string;
  /** Absent if it was retracted. */
  pattern?: Pattern;
}

/** What has become of a published skill's pattern, unless it has not changed since the skill was approved. */
export function driftOf(
  skill: string,
  files: readonly SkillFile[],
  skillLedger: SkillLedger,
  wiki: Lookups,
): Drift | undefined {
  const patternId = citedPattern(files);
  const approved = approvalOf(skill, files, skillLedger);
  if (patternId === undefined || !approved) return undefined;
  const pattern = wiki.findFor(patternId, projectsOfSkill(files));
  if (!pattern) return wiki.isRetracted(patternId) ? { patternId } : undefined;
  return isBehind(approved, pattern) ? { patternId, pattern } : undefined;
}

/** A machine installs a merge before the bot has noted it in the ledger, so the draft is looked for by its files first. */
function approvalOf(
  skill: string,
  files: readonly SkillFile[],
  skillLedger: SkillLedger,
): Pick<Draft, "basis" | "at"> | undefined {
  const drafts = skillLedger.drafts.filter((draft) => draft.skill === skill);
  const merge = skillLedger.publicationOf(skill);
  const version = versionOf(files);
  return (
    drafts.findLast((draft) => versionOf(filesOf(draft)) === version) ??
    drafts.find(({ id }) => id === merge?.source) ??
    merge
  );
}
