import * as z from "zod";
import { fieldsOf } from "../../model/collections.ts";
import { withExpiry } from "../../model/dates.ts";
import { invalidInput, validate, WikiSkillError } from "../../model/errors.ts";
import { choice, patternId, requiredText, withoutBlanks } from "../../model/fields.ts";
import { after, byTime } from "../../model/ids.ts";
import { otherNames } from "../../model/project.ts";
import { type Correction, REVISED_FIELDS, revisedText } from "../../model/records.ts";
import { curateInput } from "../../model/tool-inputs.ts";
import { confirmationOf } from "../../rules/corrections/confirm.ts";
import { mergerOf } from "../../rules/corrections/merge.ts";
import type { Planned } from "../../rules/corrections/planned.ts";
import { revisionOf } from "../../rules/corrections/revise.ts";
import { restorationOf, retractionOf, undoingOf } from "../../rules/corrections/undo.ts";
import { hasExpired } from "../../rules/learn/freshness.ts";
import type { Redactor } from "../../rules/sharing/redact.ts";
import type { Pattern } from "../../rules/wiki/fold.ts";
import { foldPattern } from "../../rules/wiki/fold.ts";
import type { Library } from "../../store/catalog/library.ts";
import { today } from "../../system/clock.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";
import { withProjectFiles } from "./project-files.ts";
import { Staleness } from "./staleness.ts";

const correctionInput = z.strictObject({
  action: choice("revise", "retract", "restore", "merge", "clear", "confirm", "separate", "undo"),
  patternId,
  reason: requiredText,
  ...curateInput.pick({
    into: true,
    from: true,
    keep: true,
    about: true,
    rival: true,
    errors: true,
    empty: true,
  }).shape,
  records: z.array(z.string()).optional(),
  ...revisedText.shape,
});

type CorrectionInput = z.output<typeof correctionInput>;

/** What each action takes, besides its pattern and its reason. */
const TAKES: Record<CorrectionInput["action"], readonly string[]> = {
  revise: [...REVISED_FIELDS, "errors", "empty"],
  confirm: ["about", "rival", "expires"],
  merge: ["into"],
  separate: ["from"],
  retract: ["records"],
  undo: ["records"],
  restore: [],
  clear: [],
};

/** Works out the records that correct a pattern. It stores nothing. */
export async function toCorrections(
  machine: Needs<"options" | "identity" | "state">,
  caller: Caller,
  library: Library,
  request: unknown,
  redactor: Redactor,
): Promise<{ records: Correction[]; note: string }> {
  const project = await machine.identity.project(caller.cwd);
  const input = await redactor.fields(
    withExpiry(
      withProjectFiles(validate(correctionInput, withoutUnused(request)), caller.cwd, project),
      Date.now(),
    ),
  );
  refuseStrayKeys(input);
  if (input.action === "clear" && caller.isAgent)
    throw new WikiSkillError(
      "refused",
      "Only a person can clear a lesson, with `wikiskill curate clear`. You can revise it.",
    );
  const isStale =
    input.action === "confirm" &&
    (await new Staleness(machine, project).hasLostItsFiles(library.require(input.patternId)));
  const planned = plan(library, input, isStale);

  const earlier = [input.patternId, ...planned.records.flatMap(patternsNamedBy)].flatMap((id) =>
    library.catalog.gather(library.canonical(id)),
  );
  const records: Correction[] = [];
  for (const particulars of planned.records) {
    const envelope = await machine.identity.envelope();
    records.push({
      ...envelope,
      at: after(envelope.at, [...earlier, ...records]),
      ...particulars,
      reason: input.reason,
      host: caller.host,
      model: caller.model,
      session: caller.session,
      project: project.id,
      ...otherNames(project),
    });
  }
  return { records, note: planned.note };
}

/** The existing patterns whose ids a correction would give away. */
export function patternsNamedBy(record: Planned["records"][number]): string[] {
  if (record.type === "merge") return [record.patternId, record.into];
  return record.type === "revise" ? [record.patternId, ...(record.apart ?? [])] : [record.patternId];
}

/** Where a person typed the request, a blank field is one to empty. A model sends blanks for what it means to leave out. */
export function withBlanksEmptied(request: object): object {
  if (fieldsOf(request).action !== "revise") return request;
  const empty = REVISED_FIELDS.filter((field) => isBlank(fieldsOf(request)[field]));
  const rest = Object.entries(request).filter(([key]) => !empty.some((field) => field === key));
  return empty.length > 0 ? { ...Object.fromEntries(rest), empty } : request;
}

/** An empty list of errors is a model's way to leave it out. `empty` is what takes them all away. */
function withoutUnused(request: unknown): unknown {
  const isUnused = ([key, value]: [string, unknown]): boolean =>
    (key === "errors" || key === "empty") && Array.isArray(value) && value.length === 0;
  return Object.fromEntries(
    Object.entries(fieldsOf(withoutBlanks(request))).filter((entry) => !isUnused(entry)),
  );
}

function isBlank(value: unknown): boolean {
  return (typeof value === "string" || Array.isArray(value)) && String(value).trim() === "";
}

/** Earlier releases passed over a `keep` that had no use. */
function refuseStrayKeys({
  action,
  patternId: _id,
  reason: _reason,
  keep: _keep,
  ...given
}: CorrectionInput): void {
  const [stray] =
    Object.entries(given).find(([key, value]) => value !== undefined && !TAKES[action].includes(key)) ?? [];
  if (stray === undefined) return;
  const takers = Object.entries(TAKES).flatMap(([taker, keys]) => (keys.includes(stray) ? [taker] : []));
  throw invalidInput(`${stray}: only ${takers.join(" or ")} takes it.`);
}

function plan(library: Library, input: CorrectionInput, isStale: boolean): Planned {
  const { action, patternId: id, keep, records, errors, empty } = input;
  switch (action) {
    case "revise":
      return revisionOf(library.require(id), { text: revisedText.parse(input), errors, empty });
    case "confirm": {
      const pattern = library.require(id);
      return confirmationOf(pattern, input, { isStale, isExpired: hasExpired(pattern, today()) });
    }
    case "separate":
      return separationOf(
        library.require(id),
        (input.from ?? []).map((other) => library.require(other).id),
      );
    case "clear":
      return {
        records: [
          { type: "revise", patternId: library.require(id).id, text: {}, supersedes: [], cleared: true },
        ],
        note: `Cleared ${id}: its votes so far no longer count.`,
      };
    case "retract":
      return retractionOf(library.require(id), records);
    case "merge": {
      if (input.into === undefined) throw invalidInput("into: merge needs it.");
      if (keep === "other")
        throw invalidInput("To keep the other pattern's fix, merge them the other way round.");
      const source = library.require(id);
      const target = library.require(input.into);
      if (source.id === target.id) throw invalidInput(`${id} and ${input.into} are one pattern already.`);
      if (source.id !== id)
        throw invalidInput(`${id} is an alias of ${source.id}. Merge that, or restore ${id} first.`);
      return mergerOf(source, target, pooled(library, source, target), keep === "both");
    }
    case "restore":
      if (!library.isRetracted(id)) library.require(id);
      return restorationOf(id, library.visibleRecords(id));
    case "undo": {
      const made = library.correctionsOf(id).find((correction) => correction.id === records?.[0]);
      if (!made) throw invalidInput(`records: name a correction of ${id}.`);
      return undoingOf(made, library.visibleRecords(id));
    }
  }
}

function separationOf({ id }: Pattern, apart: string[]): Planned {
  if (apart.length === 0 || apart.includes(id))
    throw invalidInput("Name two or more different patterns to keep apart.");
  return {
    records: [{ type: "revise", patternId: id, text: {}, supersedes: [], apart }],
    note: `${id} is no twin of ${apart.join(", ")}.`,
  };
}

/** The two patterns' records folded as one, with no regard for where each came from. */
function pooled(library: Library, source: Pattern, target: Pattern): Pattern {
  const records = [source, target].flatMap(({ id }) => library.visibleRecords(id));
  const unmerged = records.filter(({ type }) => type !== "merge").sort(byTime);
  return foldPattern(target.id, unmerged, library.catalog.retractionsAndMerges, "all") ?? target;
}
