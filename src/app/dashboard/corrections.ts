// What a person may do from the dashboard: ordinary corrections, and sharing. None of it publishes a skill.

import * as z from "zod";
import { distinct } from "../../model/collections.ts";
import { validate } from "../../model/errors.ts";
import { label, patternId, requiredText } from "../../model/fields.ts";
import { ofType } from "../../model/ledger.ts";
import { revisedText } from "../../model/records.ts";
import { count } from "../../model/text.ts";
import { curateInput } from "../../model/tool-inputs.ts";
import type { Change } from "../../rules/corrections/changes.ts";
import type { Pattern } from "../../rules/wiki/fold.ts";
import { withBlanksEmptied } from "../lessons/corrections.ts";
import { curate } from "../lessons/curate.ts";
import type { Machine, Needs } from "../machine/machine.ts";
import { share } from "../team/share.ts";
import type { Viewer } from "./viewer.ts";
import { callerIn } from "./viewer.ts";

const correctionRequest = z.strictObject({
  action: z.enum(["revise", "retract", "restore", "merge", "confirm", "clear", "separate", "undo"]),
  patternId,
  reason: requiredText,
  dryRun: z.boolean().default(false),
  /** The project in which the matter came up, if it is that one's own. */
  project: label.optional(),
  ...curateInput.pick({ into: true, from: true, keep: true, about: true, rival: true, records: true }).shape,
  ...curateInput.pick({ errors: true, empty: true, basis: true }).shape,
  ...revisedText.omit({ kind: true, transfer: true }).shape,
});

export const editableQuery = correctionRequest.pick({ patternId: true, project: true });

export type Editable = Pick<
  Pattern,
  | "title"
  | "rootCause"
  | "general"
  | "when"
  | "errors"
  | "files"
  | "commands"
  | "keywords"
  | "expires"
  | "details"
  | "olderDetails"
>;

export const shareRequest = z.strictObject({
  patternId: patternId.optional(),
  reason: requiredText,
  dryRun: z.boolean().default(false),
});

/** What a correction does, or would do. */
export interface CorrectionEffect {
  records: number;
  shared: boolean;
  /** What agents are then told. */
  lines: string[];
  /** Of a preview: the texts that change, and the code that holds Apply to them. */
  changes?: Change[];
  basis?: string;
  /** The records that were made, by which it can be undone. */
  ids?: string[];
  /** What is shared. */
  patterns?: string[];
}

export async function correct(
  machine: Needs<"options" | "settings" | "identity" | "sharing" | "knowledge" | "repo" | "state">,
  viewer: Viewer,
  input: object,
): Promise<CorrectionEffect> {
  const { project, ...request } = validate(correctionRequest, withBlanksEmptied(input));
  const named = distinct([request.patternId, request.into, ...(request.from ?? [])]);
  const caller = await callerIn(machine, viewer, project ?? (await homeOf(machine, named)));
  const { ids, shared = false, preview = [], changes, basis } = await curate(machine, caller, request);
  return { records: ids.length, ids, shared, lines: preview, changes, basis };
}

/** A pattern's whole text, as the project sees it from which it would be revised. */
export async function editable(
  machine: Needs<"settings" | "identity" | "knowledge" | "state">,
  viewer: Viewer,
  { patternId: id, project }: z.output<typeof editableQuery>,
): Promise<Editable> {
  const caller = await callerIn(machine, viewer, project ?? (await homeOf(machine, [id])));
  const pattern = (await machine.knowledge.libraryFor(caller)).require(id);
  const {
    title,
    rootCause,
    general,
    when,
    errors,
    files,
    commands,
    keywords,
    expires,
    details,
    olderDetails,
  } = pattern;
  return {
    title,
    rootCause,
    general,
    when,
    errors,
    files,
    commands,
    keywords,
    expires,
    details,
    olderDetails,
  };
}

/** A correction is made in its pattern's own project, so that it is as private as that is. A project-only one decides. */
export async function homeOf(
  machine: Needs<"knowledge">,
  ids: readonly string[],
): Promise<string | undefined> {
  const library = await machine.knowledge.library("all");
  const kept = ids.find((id) => library.find(id)?.transfer === "project-only");
  const [id = ""] = kept ? [kept] : ids;
  const lessons = ofType(library.find(id)?.sightings ?? library.visibleRecords(id), "lesson");
  return (lessons.find((lesson) => lesson.patternId === id) ?? lessons[0])?.project;
}

export async function shareFromPage(
  machine: Machine,
  { patternId: id, reason, dryRun }: z.output<typeof shareRequest>,
): Promise<CorrectionEffect> {
  const { shared: records, patterns } = await share(machine, id, dryRun);
  if (!dryRun) {
    const why = await machine.identity.redactor().text(reason);
    machine.state.activity.append({
      kind: "sync",
      ok: true,
      text: `Shared ${count(records, "record")}: ${why}`,
      details: { shared: records, reason: why },
    });
    machine.options.onWrite?.();
  }
  return { records, shared: true, lines: [], patterns };
}
