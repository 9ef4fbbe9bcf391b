import { distinct } from "../../model/collections.ts";
import { slugOf } from "../../model/ids.ts";
import { LIMITS } from "../../model/limits.ts";
import { fileOrGlob } from "../../model/paths.ts";
import { filesNamedIn } from "../../rules/search/files.ts";
import { plainText } from "../../rules/wiki/rich-text.ts";
import { saysSomething } from "../../rules/wiki/substance.ts";
import { excerptOf, introduces, sentencesOf } from "./excerpt.ts";
import { readFrontMatter } from "./front-matter.ts";
import type { Note, Reading } from "./note.ts";
import { listOrNothing, valuesOf } from "./note.ts";
import type { Block } from "./outline.ts";
import { blocksOf, withoutMarker } from "./outline.ts";

const TITLE_CHARS = 160;
const NAME_WORDS = 6;
/** Introductions, and the lines that load another file. */
const NO_RULE = /^this (file|document) (guides|provides|contains|gives|describes|is)\b|^(@\S+\s*)+$/i;

interface Rule {
  text: string;
  heading?: string;
  /** The sentence that introduces its list. */
  leadIn?: string;
}

/** Reads CLAUDE.md and its like as one lesson for each rule. `scope` is the folder that the file governs, if not the whole project. */
export function readRuleFile(text: string, scope?: string): Reading {
  const { fields, body } = readFrontMatter(text);
  const globs = valuesOf(fields, ["globs", "paths", "applyto"]).flatMap((glob) => fileOrGlob(glob) ?? []);
  const governed =
    scope === undefined ? globs : (globs.length > 0 ? globs : ["**"]).map((glob) => `${scope}/${glob}`);
  const rules = rulesIn(blocksOf(body)).filter(
    (rule) => saysSomething(rule.text) && !NO_RULE.test(rule.text),
  );
  // Cursor itself writes `globs: *.ts`, which is no valid YAML, so that earns no warning.
  return { notes: rules.map((rule) => noteOf(rule, governed)), warnings: [] };
}

function rulesIn(blocks: readonly Block[]): Rule[] {
  const rules: Rule[] = [];
  let heading: string | undefined;
  /** The paragraph that a list or a code block would belong to. */
  let open: Rule | undefined;
  for (const block of blocks) {
    const leadIn = open && introduces(open.text) ? open : undefined;
    if (block.type === "heading") {
      heading = plainText(block.text);
      open = undefined;
    } else if (block.type === "list" && isListOfRules(block)) {
      if (leadIn) rules.pop();
      rules.push(
        ...block.items.map((item) => ({ text: withoutMarker(item), heading, leadIn: leadIn?.text })),
      );
      open = undefined;
    } else if (open && block.type !== "paragraph" && (leadIn || block.type === "code")) {
      open.text += `\n\n${block.text}`;
    } else {
      open = { text: block.text, heading };
      rules.push(open);
    }
  }
  return rules;
}

/** Steps in order, and a list of mere names, make one rule together. */
function isListOfRules({ items, isOrdered }: Block & { type: "list" }): boolean {
  const sentences = items.filter(
    (item) => withoutMarker(item).split(/\s/).length >= 3 || /\p{Script=Han}{5}/u.test(item),
  );
  return !isOrdered && sentences.length * 2 >= items.length;
}

function noteOf({ text, heading, leadIn }: Rule, governed: readonly string[]): Note {
  // "Never:" above a list reverses each of its items.
  const general = leadIn ? `${leadIn} ${text}` : text;
  const [opening] = blocksOf(general);
  const [sentence] = opening?.type === "paragraph" ? sentencesOf(opening.text) : [];
  const isShort = sentence !== undefined && sentence.length <= TITLE_CHARS;
  const title = plainText((isShort ? sentence : (heading ?? sentence)) ?? "A rule of this project").replace(
    /[.:。]$/,
    "",
  );
  const isLong = general.length > LIMITS.fieldChars;
  return {
    name: slugOf(title.split(" ").slice(0, NAME_WORDS).join(" "), title),
    text: {
      kind: "strategy",
      title,
      rootCause: /\bbecause (.{10,400}?[.!])(?:\s|$)/s.exec(text)?.[1],
      general: isLong ? excerptOf(blocksOf(general)) : general,
      details: isLong ? general : undefined,
      files: listOrNothing([...governed, ...filesNamedIn(text)]),
      keywords: listOrNothing(distinct([heading])),
    },
  };
}
