import { jaccard, termsOf } from "../recall/terms.ts";
import { parseDocument } from "../wiki/front-matter.ts";
import { SKILL_FILE, type SkillFile, textOf } from "./files.ts";

const NEAR_DUPLICATE = 0.6;

/** The skill, among valid `others`, that says much the same as `files`. */
export function findTwin(
  files: readonly SkillFile[],
  others: Iterable<[name: string, files: readonly SkillFile[]]>,
): string | undefined {
  const wording = wordingOf(files);
  const scored = [...others].map(([name, theirs]) => ({ name, score: jaccard(wording, wordingOf(theirs)) }));
  return scored.filter(({ score }) => score >= NEAR_DUPLICATE).sort((a, b) => b.score - a.score)[0]?.name;
}

/** Headings and code are left out: unrelated skills share templates and stack traces. */
function wordingOf(files: readonly SkillFile[]): Set<string> {
  const { data, body } = parseDocument(textOf(files, SKILL_FILE) ?? "");
  const prose = body.replace(/^(`{3,}).*\n[\s\S]*?^\1$|^##+ .*/gm, "");
  return new Set(termsOf(`${data.description}\n${prose}`));
}
