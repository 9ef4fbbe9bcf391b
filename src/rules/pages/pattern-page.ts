import { entryPath } from "../../model/entries.ts";
import { patternPagePath } from "../../model/layout.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Correction, KnowledgeRecord, Sighting } from "../../model/records.ts";
import { count } from "../../model/text.ts";
import type { Pattern } from "../wiki/fold.ts";
import { day, fenced, inline, link, paragraphs } from "../wiki/markdown.ts";
import { splitFrontMatter } from "../wiki/recorded-markdown.ts";
import { wordingIn } from "../wiki/revisions.ts";
import { rich, richItem, richLine, withFewerEscapes } from "../wiki/rich-text.ts";
import { type Page, paginate } from "./paging.ts";

const ERRORS_SHOWN = 3;
const OLDER_DETAILS = "**This is older than the fix above.** Where the two differ, the fix holds.";

/** A forge shows a page `formatted`. An agent or a terminal reads its source, and copies from it `verbatim`. */
export function patternPages(pattern: Pattern, style: "formatted" | "verbatim" = "formatted"): Page[] {
  const path = patternPagePath(pattern.id);
  const item = (record: KnowledgeRecord, text: string): string =>
    `- ${link(day(record.at), path, entryPath(record))} · ${inline(record.writer)} · ${text}`;
  const exact = (block: string): string => (style === "verbatim" ? withFewerEscapes(block) : block);
  const title = exact(`# ${inline(pattern.title)}`).slice("# ".length);

  return paginate(path, title, [
    summary(pattern),
    ...section("Root cause", withOthers(pattern.rootCause, pattern.otherCauses).map(exact)),
    ...section("What to do", withOthers(pattern.general, pattern.otherMethods).map(exact)),
    ...section("When it applies", withOthers(pattern.when, []).map(exact)),
    ...section(
      "How it shows",
      pattern.errors.slice(0, ERRORS_SHOWN).map((error) => fenced(error)),
    ),
    ...section("Files", pattern.files.map(codeItem)),
    ...section("Commands", pattern.commands.map(codeItem)),
    ...section(
      "Concurrent revisions that did not stand",
      pattern.conflicts.map(({ field, revise }) =>
        item(revise, `${field}: ${richLine(wordingIn(revise, field))}`),
      ),
    ),
    ...section(
      "Records",
      pattern.sightings.map((seen) => item(seen, describeSighting(seen))),
    ),
    ...section(
      "Corrections",
      pattern.corrections.map((made) => item(made, describeCorrection(made))),
    ),
    ...section(
      "Details",
      pattern.details.flatMap((text) => [
        ...(pattern.olderDetails.includes(text) ? [OLDER_DETAILS] : []),
        style === "verbatim" ? fenced(text, "markdown") : quotedNote(text),
      ]),
    ),
  ]);
}

/** Links to a pattern keep working after it is retracted or merged. */
export function retractedPages(id: string, corrections: readonly Correction[]): Page[] {
  const path = patternPagePath(id);
  return paginate(path, `\`${id}\` was retracted`, [
    `Agents are no longer shown this pattern. \`wikiskill curate restore ${id}\` brings it back.`,
    ...corrections.map(
      (made) => `- ${link(day(made.at), path, entryPath(made))} · ${describeCorrection(made)}`,
    ),
  ]);
}

export function aliasPages(alias: string, target: string): Page[] {
  const path = patternPagePath(alias);
  return paginate(path, `\`${alias}\` was merged`, [
    `See ${link(`\`${target}\``, path, patternPagePath(target))}.`,
  ]);
}

function summary(pattern: Pattern): string {
  return [
    `\`${pattern.id}\``,
    pattern.kind,
    pattern.transfer,
    pattern.complete
      ? `seen in ${count(pattern.evidence, "session")}`
      : "**incomplete**, so it is no evidence",
    ...(pattern.expires ? [`expires ${inline(pattern.expires)}`] : []),
    ...pattern.aliases.map((alias) => `also \`${alias}\``),
    ...pattern.keywords.map(inline),
  ].join(" · ");
}

function section(heading: string, blocks: readonly string[]): string[] {
  return blocks.length > 0 ? [`## ${heading}`, ...blocks] : [];
}

function codeItem(text: string): string {
  return `- ${inline(`\`${text.replaceAll("`", "")}\``)}`;
}

function withOthers(first: string | undefined, others: readonly string[]): string[] {
  if (!first) return [];
  return [
    rich(first),
    ...(others.length > 0 ? ["Also recorded:", ...others.map((other) => richItem(other))] : []),
  ];
}

/** As a quotation, so that nothing in it passes for a part of the page. */
function quotedNote(text: string): string {
  const { fields, body } = splitFrontMatter(text);
  const blocks = [fields && fenced(fields, "yaml"), rich(body)];
  const quoted = paragraphs(...blocks)
    .trimEnd()
    .replace(/^/gm, "> ")
    .replace(/^> $/gm, ">");
  // Escapes and indents can swell a text past what a forge renders.
  return Buffer.byteLength(quoted) < LIMITS.pageBytes / 2 ? quoted : fenced(text, "markdown");
}

function describeSighting(seen: Sighting): string {
  const isLesson = seen.type === "lesson";
  return [
    isLesson ? "lesson" : "happened again",
    isLesson && seen.source && `from ${inline(seen.source)}`,
    isLesson && seen.transfer === "project-only" && "for its own project only",
    seen.lessonShown ? "had been shown this lesson" : seen.wikiInjected && "had been shown the wiki",
    seen.projectContext && `context: ${richLine(seen.projectContext)}`,
    seen.evidence && `evidence: ${richLine(seen.evidence)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

function describeCorrection(made: Correction): string {
  switch (made.type) {
    case "revise":
      if (made.cleared) return `cleared of its harmful votes: ${inline(made.reason)}`;
      if (made.restates) return "repeated its text, so that earlier releases keep it through a merge";
      if (made.keeps) return `kept ${inline(made.keeps)} as it stood: ${inline(made.reason)}`;
      if (made.apart) return `found to be no twin of a similar pattern: ${inline(made.reason)}`;
      if (made.confirmed)
        return `confirmed${made.accepts?.length ? ", with another method" : ""}: ${inline(made.reason)}`;
      return `revised ${Object.keys(made.text).join(", ")}: ${inline(made.reason)}`;
    case "retract":
      return `retracted ${count(made.records.length, "record")}: ${inline(made.reason)}`;
    case "restore":
      return `restored: ${inline(made.reason)}`;
    case "merge":
      return `merged \`${made.patternId}\` into \`${made.into}\`: ${inline(made.reason)}`;
  }
}
