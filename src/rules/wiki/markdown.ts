import { dayOf, UNDATED } from "../../model/ids.ts";
import { oneLine, printable } from "../../model/text.ts";

const CODE_SPAN = /((?<!`)`[^`]+`(?!`))/;
const MAY_HOLD_MARKUP = /[\\`*[\]<|~$&_#]/;
const MARKUP =
  /[\\`*[\]<|]|~(?=.*~)|\$(?=.*\$)|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|(?<=\s)#+$/gu;

/** Recorded text as one line of Markdown that renders as that text. Its own code spans stay code. */
export function inline(text: string): string {
  const line = oneLine(text);
  const escaped = MAY_HOLD_MARKUP.test(line)
    ? line
        .split(CODE_SPAN)
        .map((part, index) => (index % 2 === 1 ? part : part.replace(MARKUP, "\\$&")))
        .join("")
    : line;
  return atLineStart(escaped);
}

/** Keeps a line's first characters from opening a heading, a quote or a list. */
export function atLineStart(line: string): string {
  return line.replace(/^[#>+=-]/, "\\$&").replace(/^(\d+)([.)](?: |$))/, "$1\\$2");
}

/** The text that `inline` was given. */
export function uninline(markdown: string): string {
  return markdown
    .split(/((?<![`\\])`[^`]+`(?!`))/)
    .map((part, index) => (index % 2 === 1 ? part : part.replace(/\\([\\`*[\]<|~$&_#>+=.)-])/g, "$1")))
    .join("");
}

/** Recorded text in a fence that nothing inside it can close. */
export function fenced(text: string, language = "text"): string {
  const fence = "`".repeat(Math.max(3, longestBackticksIn(text) + 1));
  return `${fence}${language}\n${printable(text).trimEnd()}\n${fence}`;
}

function longestBackticksIn(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}

/** A link from one file of the repository to another. `label` is already Markdown. */
export function link(label: string, from: string, to: string): string {
  const here = from.split("/");
  const there = to.split("/");
  const shared = here.findIndex((part, index) => index === here.length - 1 || part !== there[index]);
  return `[${label}](${"../".repeat(here.length - 1 - shared)}${there.slice(shared).join("/")})`;
}

export function day(at: string): string {
  return at === UNDATED ? "undated" : dayOf(at);
}

export function table(head: readonly string[], rows: readonly (readonly (string | number)[])[]): string {
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** Joins the blocks that are present, a blank line between each two. */
export function paragraphs(...blocks: readonly (string | false | undefined)[]): string {
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

export function codeSpan(line: string): string {
  const fence = "`".repeat(longestBackticksIn(line) + 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `\`${line}\``;
}

/** Markdown on one line. Its code blocks become code spans, and its list items stay apart. */
export function flattened(markdown: string): string {
  if (!markdown.includes("\n")) return oneLine(markdown);
  const spanOf = (_: string, _fence: string, code: string): string =>
    codeSpan(code.trim().replace(/\s*\n\s*/g, " ⏎ "));
  return oneLine(
    markdown
      .replace(/^[ \t]*(`{3,}).*\n([\s\S]*?)^[ \t]*\1/gm, spanOf)
      .replace(/^[ \t]*[-*+] +/gm, "• ")
      .replaceAll("\\\n", "\\ ⏎ "),
  );
}
