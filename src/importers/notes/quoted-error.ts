import { LIMITS } from "../../model/limits.ts";
import { complains } from "../../rules/search/failures/lines.ts";
import { isTooVague } from "../../rules/search/failures/signature.ts";
import type { Block, Section } from "./outline.ts";
import { withoutMarker } from "./outline.ts";

export const PROBLEM =
  /^(the )?(symptoms?|errors?\b|problem|what happened|what it looks like|issue$|failure|observed|症状|现象|错误|问题)/;
const OUTPUT_LANGUAGE = /^(text|txt|console|log|output|plain(text)?|shell|sh|bash|powershell|)$/;
const QUOTED = /`([^`]{1,400})`|["“]([^"“”`]{1,400})["”]/g;
/** Notes also quote commands, examples and people. */
const FAULT =
  /\b(error|fatal|panic|failed|cannot|could not|unable to|denied|refused|rejected|invalid|unknown|unexpected|no such|timed out|not (found|allowed|permitted|supported|defined))\b|\w(Error|Exception)\b|错误|失败|无法|找不到/i;
/** How programs start a complaint. In prose, a word such as "failed" is no sign of output. */
const PRINTED =
  /^\W*(\w+[ :] ?){0,2}(error|fatal|panic|err!)\b.{0,12}:|\w(Error|Exception)\b:|^E[A-Z]{4,}:|^错误[:：]/im;
const MOST_LINES = 20;

/** The output that a note quotes for its problem, without the prose around it. */
export function errorOf(sections: readonly Section[], blocks: readonly Block[]): string | undefined {
  const problems = sections.filter(({ label }) => PROBLEM.test(label));
  const aboutProblem = problems.flatMap((section) => section.blocks);
  const candidates = [
    ...outputsIn(aboutProblem).filter((output) => complains(output) && !/^(Example|Expected):/m.test(output)),
    ...quotationsIn(aboutProblem).filter((quotation) => FAULT.test(quotation)),
    ...problems.flatMap(statedError),
    ...outputsIn(blocks).filter((output) => PRINTED.test(output)),
    ...quotationsIn(blocks).filter((quotation) => PRINTED.test(quotation)),
  ];
  return candidates.find((error) => error.length <= LIMITS.fieldChars && !isTooVague(error));
}

/** `error: …` in front matter holds the output itself, and so may an unquoted line that reads like one. */
function statedError({ label, blocks }: Section): string[] {
  const lines = blocks.flatMap((block) =>
    block.type === "code" || block.type === "heading" ? [] : block.text.split("\n").map(withoutMarker),
  );
  if (/^error( ?(description|message|text|output))?$/.test(label) && lines.length === 1) return lines;
  return lines.filter((line) => PRINTED.test(line) && !/[`"]/.test(line.slice(0, 20)));
}

function outputsIn(blocks: readonly Block[]): string[] {
  return blocks.flatMap((block) => {
    if (block.type !== "code" || !OUTPUT_LANGUAGE.test(block.language)) return [];
    const lines = block.code.split("\n");
    // A script may well mention errors. Only a prompt, or a complaint in a program's own form, shows that it ran.
    const isScript = /sh|shell/.test(block.language) && !lines.some((line) => /^(\$|PS.*>) /.test(line));
    const printed = lines.filter((line) =>
      isScript
        ? PRINTED.test(line) && !/^\s*(echo|print|Write-|throw|#)/.test(line)
        : !/^\s*(\$|PS.*>|#) /.test(line),
    );
    const output = printed.length > MOST_LINES ? printed.filter(complains).slice(0, MOST_LINES) : printed;
    return [output.join("\n").trim()];
  });
}

function quotationsIn(blocks: readonly Block[]): string[] {
  return blocks
    .filter(({ type }) => type !== "code")
    .flatMap(({ text }) => [...text.replace(/\n\s*/g, " ").matchAll(QUOTED)])
    .flatMap(([, code, speech]) => code ?? speech ?? [])
    .filter(
      (quotation) =>
        quotation.split(" ").length >= 3 &&
        quotation === quotation.trim() &&
        !/^[\w.-]+ (\S+ )*--?\w|[=|]{2}|\$\(|&&/.test(quotation),
    );
}
