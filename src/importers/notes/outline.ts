import type { MarkedToken } from "marked";
import { fenced } from "../../rules/wiki/markdown.ts";
import { blockTokensOf, languageOf } from "../../rules/wiki/rich-text.ts";
import { labelOf } from "./front-matter.ts";

export type Block =
  /** `inline` is a label as it was written, if its line goes on. */
  | { type: "heading"; text: string; depth: number; inline?: string }
  | { type: "paragraph" | "table"; text: string }
  | { type: "code"; text: string; language: string; code: string }
  | { type: "list"; text: string; items: string[]; isOrdered: boolean };

/** A heading, or a `**Label:**`, with all that comes under it. */
export interface Section {
  heading: string;
  label: string;
  /** The labels of the sections around it. */
  within: string[];
  blocks: Block[];
}

/** A label ranks below every heading. */
export const LABEL_DEPTH = 7;
const BOLD_LABEL =
  /^(?:\*\*([^*\n]{2,40}?)(?:[:：]\*\*|\*\*[:：])|(\p{Lu}[\p{L}-]+(?: [\p{L}-]+){0,2})(?<! this| these| it):(?=\s|$)|(\p{Script=Han}{2,6})[:：])[ \t]*/u;

export function blocksOf(markdown: string): Block[] {
  return blockTokensOf(markdown).flatMap(toBlocks);
}

function toBlocks(token: MarkedToken): Block[] {
  const text = token.raw.trim();
  switch (token.type) {
    case "heading":
      return [{ type: "heading", text: token.text, depth: token.depth }];
    case "code":
      return [
        {
          type: "code",
          text: fenced(token.text, languageOf(token)),
          language: languageOf(token),
          code: token.text,
        },
      ];
    case "list":
      return [
        { type: "list", text, items: token.items.map(({ raw }) => raw.trimEnd()), isOrdered: token.ordered },
      ];
    case "blockquote":
      return blocksOf(token.text.replace(/^\[!\w+\]\s*/, ""));
    case "table":
      return [{ type: "table", text }];
    case "paragraph":
    case "text":
      return [{ type: "paragraph", text }];
    default:
      return [];
  }
}

/** Many notes write `**Fix:** text` where others have a heading. This makes the two alike. */
export function withLabelsAsHeadings(blocks: readonly Block[]): Block[] {
  return blocks.flatMap((block) => (block.type === "paragraph" ? splitAtLabels(block.text) : [block]));
}

function splitAtLabels(paragraph: string): Block[] {
  const blocks: Block[] = [];
  for (const line of paragraph.split("\n")) {
    const labelled = BOLD_LABEL.exec(line);
    const previous = blocks.at(-1);
    // A wrapped sentence may happen to start a line with a word and a colon.
    const continuesSentence =
      previous?.type === "paragraph" &&
      !line.startsWith("**") &&
      /\b(the|a|an|of|in|to|with|by|from|and|or)$/.test(previous.text.slice(-9));
    if (labelled && !continuesSentence) {
      const [label, bold, plain, chinese] = labelled;
      const rest = line.slice(label.length).trim();
      const inline = rest ? label.trim() : undefined;
      blocks.push({ type: "heading", text: bold ?? plain ?? chinese ?? label, depth: LABEL_DEPTH, inline });
      if (rest) blocks.push({ type: "paragraph", text: rest });
    } else if (previous?.type === "paragraph") previous.text += `\n${line}`;
    else blocks.push({ type: "paragraph", text: line });
  }
  return blocks;
}

export function sectionsOf(blocks: readonly Block[]): Section[] {
  const sections: Section[] = [];
  let open: { section: Section; depth: number }[] = [];
  for (const block of blocks) {
    if (block.type === "heading") open = open.filter(({ depth }) => depth < block.depth);
    for (const { section } of open) section.blocks.push(block);
    // The title's words say nothing about the kind of section.
    const within = open.filter(({ depth }) => depth > 1).map(({ section }) => section.label);
    if (block.type === "list") sections.push(...block.items.flatMap((item) => labelledItem(item, within)));
    if (block.type !== "heading") continue;
    const section = { heading: block.text, label: labelOf(block.text), within, blocks: [] };
    open.push({ section, depth: block.depth });
    if (block.depth > 1) sections.push(section);
  }
  return sections;
}

function labelledItem(item: string, within: string[]): Section[] {
  const text = withoutMarker(item);
  const [whole, bold, plain, chinese] = BOLD_LABEL.exec(text) ?? [];
  const heading = bold ?? plain ?? chinese;
  if (whole === undefined || heading === undefined) return [];
  return [{ heading, label: labelOf(heading), within, blocks: blocksOf(text.slice(whole.length)) }];
}

/** A list item's own text. */
export function withoutMarker(item: string): string {
  const [marker = ""] = /^\s*(?:[-*+]|\d+[.)])\s+/.exec(item) ?? [];
  return item.slice(marker.length).replace(new RegExp(`^ {1,${marker.length || 1}}`, "gm"), "");
}
