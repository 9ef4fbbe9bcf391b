import { OVERLAPPING_SKILLS, TWIN_SKILLS } from "../../model/thresholds.ts";
import { jaccard, termsOf } from "../search/terms.ts";
import { parseDocument } from "../wiki/front-matter.ts";
import { SKILL_FILE, type SkillFile, textOf } from "./files.ts";

const MOST_OVERLAPPING = 5;

/** The skill, among valid `others`, that says much the same as `files`. */
export function findTwin(
  files: readonly SkillFile[],
  others: Iterable<[name: string, files: readonly SkillFile[]]>,
): string | undefined {
  const wording = wordingOf(files);
  const scored = [...others].map(([name, theirs]) => ({ name, score: jaccard(wording, wordingOf(theirs)) }));
  return scored.filter(({ score }) => score >= TWIN_SKILLS).sort((a, b) => b.score - a.score)[0]?.name;
}

/** The largest group of skills that overlap with one of them, or none. */
export function overlapping(skills: ReadonlyMap<string, readonly SkillFile[]>): string[] {
  const wordings = [...skills].map(([name, files]) => ({ name, terms: wordingOf(files) }));
  const [largest = []] = wordings
    .map((centre) =>
      wordings
        .filter(({ terms }) => jaccard(centre.terms, terms) >= OVERLAPPING_SKILLS)
        .map(({ name }) => name),
    )
    .sort((a, b) => b.length - a.length);
  return largest.length > 1 ? largest.slice(0, MOST_OVERLAPPING) : [];
}

/** Headings and code are left out: unrelated skills share templates and stack traces. */
function wordingOf(files: readonly SkillFile[]): Set<string> {
  const { data, body } = parseDocument(textOf(files, SKILL_FILE) ?? "");
  const prose = body.replace(/^(`{3,}).*\n[\s\S]*?^\1$|^##+ .*/gm, "");
  return new Set(termsOf(`${data.description}\n${prose}`));
}
