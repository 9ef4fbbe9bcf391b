// What a person may do from the dashboard: ordinary corrections, and sharing. None of it publishes a skill.

import * as z from "zod";
import { patternId, requiredText } from "../../model/fields.ts";
import { ofType } from "../../model/ledger.ts";
import { revisedText } from "../../model/records.ts";
import { count } from "../../model/text.ts";
import { curateInput } from "../../model/tool-inputs.ts";
import { curate } from "../lessons/curate.ts";
import type { Machine } from "../machine/machine.ts";
import { share } from "../team/share.ts";
import type { Viewer } from "./viewer.ts";
import { callerIn } from "./viewer.ts";

export const correctionRequest = z.strictObject({
  action: z.enum(["revise", "retract", "restore", "merge", "confirm", "clear", "separate"]),
  patternId,
  reason: requiredText,
  dryRun: z.boolean().default(false),
  ...curateInput.pick({ into: true, from: true, keep: true, records: true }).shape,
  ...revisedText.pick({
    title: true,
    rootCause: true,
    general: true,
    when: true,
    errorDescription: true,
    files: true,
    expires: true,
  }).shape,
});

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
  /** What is shared. */
  patterns?: string[];
}

/** A correction is made in its pattern's own project, so that it is as private as that is. */
export async function correct(
  machine: Machine,
  viewer: Viewer,
  request: z.output<typeof correctionRequest>,
): Promise<CorrectionEffect> {
  const library = await machine.knowledge.library("all");
  const [first] = ofType(library.visibleRecords(request.patternId), "lesson");
  const caller = await callerIn(machine, viewer, first?.project);
  const { ids, shared = false, preview = [] } = await curate(machine, caller, request);
  return { records: ids.length, shared, lines: preview };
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
