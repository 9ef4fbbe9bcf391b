import * as z from "zod";
import { fieldsOf } from "./collections.ts";
import { validate } from "./errors.ts";
import { choice, envelope, label, patternId, requiredText, text, withoutBlanks } from "./fields.ts";
import { entryId, timestamp } from "./ids.ts";
import { LIMITS } from "./limits.ts";

const transfer = choice("universal", "conditional", "project-only");

const list = z.array(label).max(LIMITS.listItems);

const lessonText = z.object({
  kind: choice("failure", "strategy"),
  title: requiredText,
  rootCause: requiredText,
  general: requiredText,
  errorDescription: text().optional(),
  when: text().optional(),
  projectContext: text().optional(),
  evidence: text().optional(),
  transfer: transfer.optional(),
  details: text(LIMITS.detailsChars).optional(),
  /** Paths or globs from the project's root. */
  files: list.optional(),
  /** The starts of the shell commands that it is about, such as `python3 -m pytest`. */
  commands: list.optional(),
  /** Other words that someone might search by. */
  keywords: list.optional(),
  /** For a workaround: the last day on which it is told, or `never`. */
  expires: label.optional(),
});

const callerContext = { sessionId: label.optional(), workspaceId: text().optional() };

export const lessonInput = z.strictObject({
  patternId,
  ...lessonText.shape,
  again: z.literal(false).optional(),
  ...callerContext,
});

/** The short form: "this happened again". */
const againInput = z.strictObject({
  patternId,
  again: z.literal(true),
  ...lessonText.pick({ errorDescription: true, projectContext: true, evidence: true }).shape,
  ...callerContext,
});

export type RecordInput = z.output<typeof lessonInput> | z.output<typeof againInput>;

export function parseRecordInput(value: unknown, subject?: string): RecordInput {
  const input = withoutBlanks(value);
  const { again, ...rest } = fieldsOf(input);
  if (again !== true) return validate(lessonInput, input, subject);
  // A whole lesson that also says "again" loses nothing by being stored whole.
  if ("rootCause" in rest) return validate(lessonInput, rest, subject);
  // Models fill these in from the pattern that they name. Only `project-only` would change who sees the record.
  const { kind: _kind, title: _title, transfer: scope, ...sighting } = rest;
  const isScoped = scope !== undefined && !/^(universal|conditional)$/i.test(String(scope));
  return validate(againInput, { ...sighting, again, ...(isScoped && { transfer: scope }) }, subject);
}

export const revisedText = lessonText
  .pick({
    kind: true,
    title: true,
    rootCause: true,
    general: true,
    errorDescription: true,
    when: true,
    transfer: true,
    details: true,
    files: true,
    commands: true,
    keywords: true,
    expires: true,
  })
  .partial();

export const REVISED_FIELDS = revisedText.keyof().options;

const provenance = {
  ...envelope,
  patternId,
  host: label,
  model: label.optional(),
  /** The root agent session. */
  session: label.optional(),
  project: label.optional(),
  /** The other ids that its project was known by. */
  alsoProjects: z.array(label).optional(),
};

const sighting = {
  ...provenance,
  /** The agent had been given a briefing. */
  wikiInjected: z.boolean().default(false),
  /** It had been shown this very lesson before it met the problem. */
  lessonShown: z.boolean().optional(),
};
const correction = { ...provenance, reason: requiredText };

/** An imported lesson may lack its cause or method. */
export const lesson = z.object({
  type: z.literal("lesson"),
  ...sighting,
  ...lessonText.partial({ rootCause: true, general: true }).shape,
  transfer: transfer.default("conditional"),
  source: text().optional(),
  /** For a note: hashes of its text and of its file's place, by which a later import knows it. */
  note: z.object({ fingerprint: label, sourceKey: label }).optional(),
  /** The agents that load its source by themselves. */
  loadedBy: list.optional(),
});

const again = z.object({
  type: z.literal("again"),
  ...sighting,
  ...lessonText.pick({ errorDescription: true, projectContext: true, evidence: true }).shape,
});

/** The lessons whose methods it has judged, and those of them that hold beside the standing one. */
const verdicts = { settles: z.array(entryId).optional(), accepts: z.array(entryId).optional() };

// Corrections name records by id, never by time, so clocks that disagree cannot change their reach.
const revise = z.object({
  type: z.literal("revise"),
  ...correction,
  text: revisedText,
  supersedes: z.array(entryId),
  /** A person has found the text right as it stands, whatever votes it has had. */
  cleared: z.boolean().optional(),
  /** Patterns that someone has found to be no twins of this one. */
  apart: z.array(patternId).optional(),
  /** Someone has found that the lesson still holds. */
  confirmed: z.boolean().optional(),
  /** It holds although it did not seem to help, so only later sessions can say that again. */
  excused: z.boolean().optional(),
  ...verdicts,
  /** It leaves this field's text as it stands, and only supersedes a revision that had crossed that text. */
  keeps: label.optional(),
  /** Fields that it empties, and for which earlier releases need a word. */
  emptied: list.optional(),
  /** With `errorDescription`: further errors that it gives, and hashes of the recorded ones that it takes out. */
  moreErrors: z.array(text()).optional(),
  droppedErrors: z.array(label).optional(),
  /** It repeats the text of a pattern that takes in another, for releases that would pool the two. It changes nothing. */
  restates: z.boolean().optional(),
});
const retract = z.object({
  type: z.literal("retract"),
  ...correction,
  records: z.array(entryId),
  /** An import has replaced them, so a restore leaves them out. */
  superseded: z.boolean().optional(),
});
const restore = z.object({ type: z.literal("restore"), ...correction, supersedes: z.array(entryId) });
const merge = z.object({
  type: z.literal("merge"),
  ...correction,
  into: patternId,
  /** The pattern that remains keeps its own text. */
  yields: z.boolean().optional(),
  /** It makes again a merge that was undone, and takes effect from that one's time. */
  since: timestamp.optional(),
  ...verdicts,
});

export const knowledgeRecord = z.discriminatedUnion("type", [lesson, again, revise, retract, restore, merge]);

export type KnowledgeRecord = z.output<typeof knowledgeRecord>;
export type Lesson = z.output<typeof lesson>;
export type Sighting = Lesson | z.output<typeof again>;
export type Revise = z.output<typeof revise>;
export type Merge = z.output<typeof merge>;
export type Correction = Exclude<KnowledgeRecord, Sighting>;
export type RevisedText = z.output<typeof revisedText>;
export type RevisedField = keyof RevisedText;
export type Transfer = z.output<typeof transfer>;

export function isSighting(record: KnowledgeRecord): record is Sighting {
  return record.type === "lesson" || record.type === "again";
}

export function transferSetBy(record: KnowledgeRecord): Transfer | undefined {
  if (record.type === "revise") return record.text.transfer;
  return record.type === "lesson" ? record.transfer : undefined;
}

/** The host of a lesson that was filled in from a template, with no agent behind it. */
export const AUTO_RECORD = "auto-record";

export const NEVER_EXPIRES = "never";

/** A filter that names neither fits every record. */
export function isBy(
  record: KnowledgeRecord,
  { writer, session }: { writer?: string; session?: string },
): boolean {
  const isWriter = writer === undefined || record.writer.toLowerCase() === writer.trim().toLowerCase();
  return isWriter && (session === undefined || record.session === session.trim());
}
