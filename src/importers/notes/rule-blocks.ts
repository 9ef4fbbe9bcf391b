// Files of rules are written for models, and often in no strict Markdown. This reads them as a model would.

import type { Block } from "./outline.ts";
import { blocksOf } from "./outline.ts";

const FENCE = /^\s*(```|~~~)/;
const TAG = /<(\/?)([a-z][\w-]*)((?:\s[^<>\n]*)?)>/gi;
const LAYOUT_TAG = /^(details|div|section|p|br|hr|ul|ol|center|img|a|table|thead|tbody|tr|blockquote)$/i;
const BULLET = /^(\s*)[•●○◦▪■‣·・–—→➤►]\s*(?=\S)/u;
/** Unlike a bullet, such a mark says something, so it stays. */
const MARK = /^(\s*)(?=[\p{Extended_Pictographic}✓✗✘])/u;

/** A block, or the place where a tag opens or closes. */
export type RuleBlock = Block | { type: "open"; text: string } | { type: "close" };

export function ruleBlocksOf(body: string): RuleBlock[] {
  const blocks: RuleBlock[] = [];
  const openTags: string[] = [];
  let lines: string[] = [];
  let isInCode = false;
  const add = (...marks: RuleBlock[]): void => {
    blocks.push(...blocksOf(withoutIndent(lines)), ...marks);
    lines = [];
  };

  for (const line of body.split("\n")) {
    const isFence = FENCE.test(line);
    if (isFence) isInCode = !isInCode;
    if (isFence || isInCode || !hasOuterTag(line, openTags, body)) {
      lines.push(isFence || isInCode ? line : line.replace(BULLET, "$1- ").replace(MARK, "$1- "));
      continue;
    }
    // With its three groups, the split gives the text before each tag, and then the tag's parts.
    const parts = line.split(TAG);
    for (let index = 0; index < parts.length; index += 4) {
      const [text = "", slash, name, attributes = ""] = parts.slice(index, index + 4);
      const closed = slash ? name?.toLowerCase() : undefined;
      if (text.trim()) lines.push(asMarkdown(text.trim(), closed));
      if (name === undefined || /^(summary|li|h\d|b|strong|em|code|td|th)$/i.test(name)) continue;
      if (closed) {
        openTags.pop();
        add({ type: "close" });
      } else if (body.includes(`</${name}>`)) {
        openTags.push(name);
        add({ type: "open", text: LAYOUT_TAG.test(name) ? "" : wordsOfTag(name, attributes) });
      } else if (!LAYOUT_TAG.test(name)) lines.push(`\\<${name}${attributes}>`);
    }
  }
  add();
  return blocks;
}

/** A tag inside a sentence is a part of it, such as `<name>` in a command. */
function hasOuterTag(line: string, openTags: readonly string[], body: string): boolean {
  const [, name] = /^\s*<\/?([a-z][\w-]*)[\s>]/i.exec(line) ?? [];
  const isWrapper = name !== undefined && (body.includes(`</${name}>`) || LAYOUT_TAG.test(name));
  return isWrapper || line.trimEnd().endsWith(`</${openTags.at(-1)}>`);
}

function asMarkdown(text: string, tag = ""): string {
  if (tag === "li") return `- ${text}`;
  return /^(summary|h\d)$/.test(tag) ? `\n**${text}**\n` : text;
}

/** `<never_do>` reads "never do", and `<important if="testing">` reads "important if testing". */
function wordsOfTag(name: string, attributes: string): string {
  return `${name.replace(/[_-]+/g, " ")}${attributes.replace(/="?/g, " ").replaceAll('"', "")}`.trim();
}

/** Rules are often indented under their tag, which Markdown would take for code. */
function withoutIndent(lines: readonly string[]): string {
  const indents = lines.filter((line) => line.trim()).map((line) => line.length - line.trimStart().length);
  const common = indents.reduce((least, indent) => Math.min(least, indent), Number.POSITIVE_INFINITY);
  return lines.map((line) => line.slice(common)).join("\n");
}
