import { posix } from "node:path";
import { distinct } from "../../model/collections.ts";
import { slugOf } from "../../model/ids.ts";
import { LIMITS } from "../../model/limits.ts";
import { fileOrGlob } from "../../model/paths.ts";
import { filesNamedIn } from "../../rules/search/files.ts";
import { withoutStruckOut } from "../../rules/wiki/imported-rules.ts";
import { plainText } from "../../rules/wiki/rich-text.ts";
import { excerptOf, sentencesOf } from "./excerpt.ts";
import { type FrontMatter, readFrontMatter } from "./front-matter.ts";
import type { Note, Reading } from "./note.ts";
import { listOrNothing, valuesOf } from "./note.ts";
import { blocksOf } from "./outline.ts";
import { ruleBlocksOf } from "./rule-blocks.ts";
import { type Passage, passagesIn } from "./rule-passages.ts";

const TITLE_CHARS = 160;
const NAME_WORDS = 6;
const HEADING_WORDS = 2;
const QUOTED_CHARS = 80;
const COMMENT = /^[ \t]*<!--([\s\S]*?)-->/gm;
const EVERY_FILE = /^\*\*(\/\*)?$/;

/**
 * Reads CLAUDE.md and its like as one lesson for each rule, and names all that it leaves out.
 * `scope` is the folder that the file governs, if not the whole project.
 */
export function readRuleFile(text: string, scope?: string, path = ""): Reading {
  const { fields, body } = readFrontMatter(text);
  const globs = valuesOf(fields, ["globs", "paths", "applyto"])
    .flatMap((glob) => fileOrGlob(glob) ?? [])
    .filter((glob) => !EVERY_FILE.test(glob));
  const governed =
    scope === undefined ? globs : (globs.length > 0 ? globs : ["**"]).map((glob) => `${scope}/${glob}`);
  const fileTitle = posix.basename(path).replace(/\..*/, "").replaceAll("_", " ");
  const standing = withoutStruckOut(body.replace(COMMENT, ""));
  const passages = passagesIn(ruleBlocksOf(standing.text), fileTitle);
  const struck = standing.struck.map((words) => ({ text: words, whyNoRule: "struck out" }));
  const when = occasionOf(fields, fileTitle);
  const comments = [...body.matchAll(COMMENT)].map(([, comment = ""]) => ({
    text: comment,
    whyNoRule: "a comment",
  }));
  return {
    notes: passages.filter(({ whyNoRule }) => !whyNoRule).map((rule) => noteOf(rule, governed, when)),
    passedOver: [...passages, ...struck, ...comments].flatMap(({ text: passage, whyNoRule }) =>
      whyNoRule && /\p{L}/u.test(passage) ? [{ text: openingOf(passage), reason: whyNoRule }] : [],
    ),
    // Cursor itself writes `globs: *.ts`, which is no valid YAML, so that earns no warning.
    warnings: [],
  };
}

/** The files that a file of rules loads with `@path`, as they are written. */
export function includesIn(text: string): string[] {
  const prose = text.replace(/(`{3,}|~{3,})[\s\S]*?\1|`[^`\n]*`/g, "");
  const paths = [...prose.matchAll(/(?<=^|\s)@([^\s()<>"',;]+)/g)].map(([, path = ""]) => path);
  return distinct(paths.map((path) => path.replace(/[.:!?。]+$/, "")));
}

/** Windsurf applies some files only on an occasion, so their rules are no standing orders. */
function occasionOf(fields: FrontMatter["fields"], fileTitle: string): string | undefined {
  const [trigger] = valuesOf(fields, ["trigger"]);
  if (trigger === "manual") return `Only if the user asks for the rules "${fileTitle}"`;
  const description = fields.get("description")?.join(" ").slice(0, LIMITS.fieldChars);
  return trigger === "model_decision" && description ? description : undefined;
}

function openingOf(passage: string): string {
  const [line = ""] = passage.split("\n").filter((each) => /\p{L}/u.test(each) && !each.startsWith("```"));
  return line.trim().slice(0, QUOTED_CHARS);
}

function noteOf({ text, under, heading }: Passage, governed: readonly string[], when?: string): Note {
  // "Never" above a list reverses each of its items, so a rule is nowhere shown without what governs it.
  const [opening] = blocksOf(text);
  const isProse = opening?.type === "paragraph";
  const general = under.length > 0 ? `${under.join(" ")}${isProse ? " " : "\n\n"}${text}` : text;
  const [sentence = ""] = isProse ? sentencesOf(opening.text) : [];
  const isShort = sentence !== "" && sentence.length <= TITLE_CHARS;
  const named = isShort || under.length === 0 ? [...under, sentence] : under;
  const title = plainText(named.join(" ").trim() || heading || "A rule of this project")
    .replace(/[.:。：]$/, "")
    .slice(0, LIMITS.fieldChars);
  const isLong = general.length > LIMITS.fieldChars;
  const nameWords = under.length > 0 ? NAME_WORDS + HEADING_WORDS : NAME_WORDS;
  return {
    name: slugOf(title.split(" ").slice(0, nameWords).join(" "), title),
    ownWords: text,
    text: {
      kind: "strategy",
      title,
      rootCause: /\bbecause (.{10,400}?[.!])(?:\s|$)/s.exec(text)?.[1],
      general: isLong ? excerptOf(blocksOf(general)) : general,
      when,
      details: isLong ? general : undefined,
      files: listOrNothing([...governed, ...filesNamedIn(text)]),
      keywords: listOrNothing(distinct([heading])),
    },
  };
}
