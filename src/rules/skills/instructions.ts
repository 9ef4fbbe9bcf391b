// The text of a skill that nobody wrote. It holds what the pattern's sessions agree on or confirmed, and nothing else.

import { distinct, groupBy } from "../../model/collections.ts";
import { ofType } from "../../model/ledger.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Lesson } from "../../model/records.ts";
import { oneLine } from "../../model/text.ts";
import { relationOfMethods } from "../learn/methods.ts";
import { complaintsIn } from "../search/failures/lines.ts";
import { messageIn } from "../search/failures/signature.ts";
import { termsOf } from "../search/terms.ts";
import type { Pattern } from "../wiki/fold.ts";
import { withoutHostTags } from "../wiki/host-tags.ts";
import { fenced, flattened, inline, paragraphs } from "../wiki/markdown.ts";
import { blockTokensOf, plainText, rich, richItem, withFewerEscapes } from "../wiki/rich-text.ts";
import { saysSomething } from "../wiki/substance.ts";
import type { SkillFile } from "./files.ts";
import { textFile } from "./files.ts";

const MOST_EXTRAS = 3;
const MOST_ERRORS = 3;
const ERROR_LINES = 6;
/** Longer details become a file of their own, which an agent reads only if it needs to. */
const INLINE_DETAILS_CHARS = 1500;
const REFERENCE = "references/notes.md";
/** A method that agrees with the standing one is worth its space only if it adds this many words. */
const NEW_WORDS = 5;

const CAVEAT =
  /^\W*(?:(?:do not|don['’]t|never) (?:do|use|apply) (?:this|it)|skip this|not (?:for|needed)|(?:this|it) (?:does not|doesn['’]t) apply|(?:this|it) is (?:not needed|unnecessary)|不适用)/i;
/** A project's place on one machine. The hidden folders of a home are the same for everyone. */
const MACHINE_PATH =
  /(?<![\w.])(?:file:\/\/)?(?:~|\/(?:home|Users)\/[\w.-]+|\/root|\/tmp|[A-Za-z]:\\Users\\[\w.-]+)[\\/](?!\.)(?:(?:src|code|work|dev|projects|repos)[\\/](?=[\w.@-]+[\\/]))?[\w.@-]+(?=[\\/])/g;
const CODE = /\b(?:E[A-Z]{4,}|[A-Z]+_[A-Z_]{3,}|[A-Z]{1,4}\d{3,5}|[A-Z]\w+(?:Error|Exception|Warning))\b/g;

/** A lesson whose method is not the standing one. */
export type OtherAdvice = Lesson & { general: string };

/** `backed` may go into the skill. `unconfirmed` is for its reviewer. */
export function otherAdviceIn(pattern: Pattern): { backed: OtherAdvice[]; unconfirmed: OtherAdvice[] } {
  const standing = pattern.general ?? "";
  const known = new Set(termsOf(standing));
  const withMethod = (lessons: readonly Lesson[]): OtherAdvice[] =>
    lessons.flatMap((lesson) =>
      lesson.general && saysSomething(lesson.general) ? [{ ...lesson, general: lesson.general }] : [],
    );
  const backed = withMethod(pattern.accepted);
  const unconfirmed: OtherAdvice[] = [];

  for (const lesson of withMethod(pattern.unjudged)) {
    const relation = relationOfMethods(standing, lesson.general);
    const added = distinct(termsOf(lesson.general)).filter((word) => !known.has(word));
    if (relation === "same" && added.length < NEW_WORDS) continue;
    // A fix that was seen to work on an error of its own is another case, and no rival.
    const isAnotherCase = saysSomething(lesson.evidence) && hasOwnError(lesson, pattern);
    const spellsItOut =
      relation !== "different" &&
      (hasSteps(lesson) || (relation === "same" && saysSomething(lesson.evidence)));
    const isOverruled = pattern.overruled.some(
      (method) => relationOfMethods(method, lesson.general) === "same",
    );
    const isBacked = relation !== "opposed" && !isOverruled && (isAnotherCase || spellsItOut);
    (isBacked && backed.length < MOST_EXTRAS ? backed : unconfirmed).push(lesson);
  }
  return { backed, unconfirmed };
}

function hasSteps({ general }: OtherAdvice): boolean {
  return /^\s*1[.)] /.test(general);
}

function hasOwnError({ errorDescription }: Lesson, { errors: [first = ""] }: Pattern): boolean {
  return errorDescription !== undefined && messageIn(errorDescription) !== messageIn(first);
}

export function instructionsOf(pattern: Pattern): { body: string; references: SkillFile[] } {
  const { backed, unconfirmed } = otherAdviceIn(pattern);
  const setAside = new Set([...unconfirmed.map(({ general }) => general), ...pattern.overruled]);
  const lessons = ofType(pattern.sightings, "lesson");
  const doubted = lessons.filter(({ general = "" }) => setAside.has(general));
  const trusted = lessons.filter((lesson) => !doubted.includes(lesson));
  const details = pattern.details.filter(
    (text) => !pattern.olderDetails.includes(text) && !doubted.some((lesson) => lesson.details === text),
  );
  const short = details.filter(
    (text) =>
      text.length <= INLINE_DETAILS_CHARS &&
      !trusted.some((lesson) => lesson.source && lesson.details === text),
  );
  const long = details.filter((text) => !short.includes(text)).slice(0, MOST_EXTRAS);
  const blocks = short
    .slice(0, MOST_EXTRAS)
    .flatMap(blockTokensOf)
    .map(({ raw }) => raw.trim())
    .filter(Boolean);
  const caveats = blocks.filter((block) => CAVEAT.test(block));
  const occasions = distinct([pattern.when, ...backed.map(({ when }) => when)]);
  const proofs = distinct(
    [...trusted, ...ofType(pattern.sightings, "again")].map(({ evidence }) => evidence),
  ).filter(saysSomething);
  const errors = errorsToShow(pattern);

  const body = paragraphs(
    `# ${inline(pattern.title)}`,
    ...section(
      "When to use",
      occasions.length > 1 ? [occasions.map((when) => richItem(when)).join("\n")] : occasions.map(rich),
    ),
    ...section("When not to use", caveats.map(rich)),
    ...section(
      "How to recognise it",
      errors.map((error) => fenced(error)),
    ),
    ...section("Why it happens", distinct([pattern.rootCause]).map(rich)),
    ...section("What to do", [
      rich(pattern.general ?? ""),
      ...backed.flatMap((lesson) => [`### ${headingOf(lesson, pattern)}`, rich(lesson.general)]),
      ...section("Notes", blocks.filter((block) => !caveats.includes(block)).map(rich), "###"),
      ...(long.length > 0 ? [`The full notes are in [${REFERENCE}](${REFERENCE}).`] : []),
    ]),
    ...section("How to verify", [
      ...(errors.length > 0 ? ["Run the command that failed again, and check that the error has gone."] : []),
      ...(proofs.length > 0
        ? [
            "Earlier sessions checked it like this:",
            proofs
              .slice(0, MOST_EXTRAS)
              .map((proof) => richItem(proof))
              .join("\n"),
          ]
        : []),
    ]),
  );
  const notes = paragraphs(...long.map((text) => rich(text.replace(/^---\n[\s\S]*?\n---\n/, ""))));
  const finished = (text: string): string => withoutHostTags(withFewerEscapes(portable(text)));
  return { body: finished(body), references: long.length > 0 ? [textFile(REFERENCE, finished(notes))] : [] };
}

function headingOf(lesson: OtherAdvice, pattern: Pattern): string {
  if (hasOwnError(lesson, pattern)) return `If: ${inline(lesson.title)}`;
  if (hasSteps(lesson)) return "Step by step";
  return relationOfMethods(pattern.general ?? "", lesson.general) === "same" ? "In more detail" : "Or";
}

function section(heading: string, blocks: readonly string[], level = "##"): string[] {
  return blocks.length > 0 ? [`${level} ${heading}`, ...blocks] : [];
}

/** One example of each message. */
function errorsToShow({ errors }: Pattern): string[] {
  const unlike = [...groupBy(errors, (error) => messageIn(error) ?? error).values()].map(([first]) => first);
  return unlike.slice(0, MOST_ERRORS).map((error) => {
    const lines = error.split("\n");
    return lines.length <= ERROR_LINES
      ? error
      : complaintsIn(error).split("\n").slice(0, ERROR_LINES).join("\n");
  });
}

function portable(text: string): string {
  return text.replace(MACHINE_PATH, "…");
}

/** An agent chooses a skill by this alone, so it holds the words and codes of the problem. It is never cut off. */
export function descriptionOf(pattern: Pattern): string {
  const { id, title, when, general = "", keywords } = pattern;
  const sentence = (text: string): string =>
    withoutHostTags(portable(plainText(flattened(text)))).replace(
      /(?<![.!?。！？])$/,
      /\p{Script=Han}\s*$/u.test(text) ? "。" : ".",
    );
  const errors = errorsToShow(pattern);
  const codes = distinct(errors.flatMap((error) => error.match(CODE) ?? [])).filter(
    (code) => code !== "ERROR",
  );
  const [line = ""] = complaintsIn(errors[0] ?? "").split("\n");
  const triggers = [
    ...(codes.length > 0
      ? codes.slice(0, 6)
      : [oneLine(line)].filter((text) => text !== "" && text.length <= 160)),
    ...keywords.slice(0, 6),
  ];

  let description = "";
  for (const part of [
    title,
    when && `Use when: ${when.replace(/^[-*+] /, "").replace(/\.?\n[-*+] /g, "; ")}`,
    triggers.length > 0 && `Signs: ${triggers.join(", ")}`,
    !general.includes("\n") && general,
  ]) {
    const longer = part ? `${description} ${sentence(part)}`.trim() : description;
    if (longer.length <= LIMITS.shortDescriptionChars) description = longer;
  }
  return description || `How to handle ${id}.`;
}
