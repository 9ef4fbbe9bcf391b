import { distinct } from "../../model/collections.ts";
import { entryPath } from "../../model/entries.ts";
import { patternPagePath } from "../../model/layout.ts";
import { ofType } from "../../model/ledger.ts";
import type { Correction, KnowledgeRecord, Sighting } from "../../model/records.ts";
import { count } from "../../model/text.ts";
import type { Pattern } from "../wiki/fold.ts";
import { day, fenced, inline, link } from "../wiki/markdown.ts";
import { type Page, paginate } from "./paging.ts";

const ERRORS_SHOWN = 3;

export function patternPages(pattern: Pattern): Page[] {
  const path = patternPagePath(pattern.id);
  const item = (record: KnowledgeRecord, text: string): string =>
    `- ${link(day(record.at), path, entryPath(record))} · ${inline(record.writer)} · ${text}`;
  const details = distinct(ofType(pattern.sightings, "lesson").map((lesson) => lesson.details || undefined));

  return paginate(path, inline(pattern.title), [
    summary(pattern),
    ...section("Root cause", withOthers(pattern.rootCause, pattern.otherCauses)),
    ...section("What to do", withOthers(pattern.general, pattern.otherMethods)),
    ...section("When it applies", withOthers(pattern.when, [])),
    ...section(
      "How it shows",
      pattern.errors.slice(0, ERRORS_SHOWN).map((error) => fenced(error)),
    ),
    ...section(
      "Concurrent revisions that did not stand",
      pattern.conflicts.map(({ field, revise }) =>
        item(revise, `${field}: ${inline(revise.text[field] ?? "")}`),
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
      details.map((text) => fenced(text, "markdown")),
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
    ...pattern.aliases.map((alias) => `also \`${alias}\``),
  ].join(" · ");
}

function section(heading: string, blocks: readonly string[]): string[] {
  return blocks.length > 0 ? [`## ${heading}`, ...blocks] : [];
}

function withOthers(standing: string | undefined, others: readonly string[]): string[] {
  if (!standing) return [];
  const rest = others.map((other) => `- ${inline(other)}`);
  return [inline(standing), ...(rest.length > 0 ? ["Also recorded:", ...rest] : [])];
}

function describeSighting(seen: Sighting): string {
  const isLesson = seen.type === "lesson";
  return [
    isLesson ? "lesson" : "happened again",
    isLesson && seen.source && `from ${inline(seen.source)}`,
    isLesson && seen.transfer === "project-only" && "for its own project only",
    seen.lessonShown ? "had been shown this lesson" : seen.wikiInjected && "had been shown the wiki",
    seen.projectContext && `context: ${inline(seen.projectContext)}`,
    seen.evidence && `evidence: ${inline(seen.evidence)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

function describeCorrection(made: Correction): string {
  switch (made.type) {
    case "revise":
      return `revised ${Object.keys(made.text).join(", ")}: ${inline(made.reason)}`;
    case "retract":
      return `retracted ${count(made.records.length, "record")}: ${inline(made.reason)}`;
    case "restore":
      return `restored: ${inline(made.reason)}`;
    case "merge":
      return `merged \`${made.patternId}\` into \`${made.into}\`: ${inline(made.reason)}`;
  }
}
