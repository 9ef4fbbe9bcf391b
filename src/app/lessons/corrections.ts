import * as z from "zod";
import { fieldsOf } from "../../model/collections.ts";
import { withExpiry } from "../../model/dates.ts";
import { invalidInput, validate, WikiSkillError } from "../../model/errors.ts";
import { choice, patternId, requiredText, withoutBlanks } from "../../model/fields.ts";
import { after } from "../../model/ids.ts";
import { ofType } from "../../model/ledger.ts";
import { otherNames } from "../../model/project.ts";
import { type Correction, NEVER_EXPIRES, revisedText } from "../../model/records.ts";
import { count } from "../../model/text.ts";
import { quoted } from "../../rules/learn/concerns.ts";
import { hasExpired } from "../../rules/learn/freshness.ts";
import { rivalsOf } from "../../rules/learn/methods.ts";
import type { Redactor } from "../../rules/sharing/redact.ts";
import type { Pattern } from "../../rules/wiki/fold.ts";
import { headsOf } from "../../rules/wiki/revisions.ts";
import type { Library } from "../../store/catalog/library.ts";
import { today } from "../../system/clock.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";
import { withProjectFiles } from "./project-files.ts";
import { Staleness } from "./staleness.ts";

const correctionInput = z.strictObject({
  action: choice("revise", "retract", "restore", "merge", "clear", "confirm", "separate"),
  patternId,
  reason: requiredText,
  into: patternId.optional(),
  from: z.array(patternId).optional(),
  keep: choice("both", "standing").optional(),
  records: z.array(z.string()).optional(),
  ...revisedText.shape,
});

type CorrectionInput = z.output<typeof correctionInput>;
type Common = "format" | "id" | "at" | "writer" | "host" | "patternId" | "reason";
/** What tells one kind of correction from another. */
type Particulars = Correction extends infer Kind
  ? Kind extends Correction
    ? Omit<Kind, Common>
    : never
  : never;

/** Works out the record that corrects a pattern. It stores nothing. */
export async function toCorrection(
  machine: Needs<"options" | "identity" | "state">,
  caller: Caller,
  library: Library,
  request: unknown,
  redactor: Redactor,
): Promise<{ record: Correction; note: string }> {
  const project = await machine.identity.project(caller.cwd);
  const input = await redactor.fields(
    withExpiry(withProjectFiles(validate(correctionInput, withoutBlanks(request)), project), Date.now()),
  );
  if (input.action === "clear" && caller.isAgent)
    throw new WikiSkillError(
      "refused",
      "Only a person can clear a lesson, with `wikiskill curate clear`. You can revise it.",
    );
  const isStale =
    input.action === "confirm" &&
    (await new Staleness(machine, project).has(library.require(input.patternId)));
  const { particulars, note } = correctionFor(library, input, isStale);
  const envelope = await machine.identity.envelope();
  const correction = {
    ...envelope,
    at: after(envelope.at, library.catalog.recordsOf(input.patternId).entries),
    ...particulars,
    patternId: input.patternId,
    reason: input.reason,
    host: caller.host,
    model: caller.model,
    session: caller.session,
    project: project.id,
    ...otherNames(project),
  };
  return { record: correction, note };
}

function correctionFor(
  library: Library,
  input: CorrectionInput,
  isStale: boolean,
): { particulars: Particulars; note: string } {
  const { action, patternId: id, reason: _, into, from, keep, records, ...text } = input;
  const fields = Object.keys(text).filter((key) => fieldsOf(text)[key] !== undefined);
  if (from && action !== "separate") throw invalidInput("from: only merge and separate take it.");
  if (records && action !== "retract") throw invalidInput("records: only retract takes them.");
  if (action !== "revise" && fields.some((field) => action !== "confirm" || field !== "expires"))
    throw invalidInput(`${fields.join(", ")}: only revise takes new text.`);
  if ((action === "merge") !== (into !== undefined))
    throw invalidInput("into: merge needs it, and nothing else takes it.");

  switch (action) {
    case "revise": {
      if (fields.length === 0)
        throw invalidInput(`Give the new text for one of: ${revisedText.keyof().options.join(", ")}.`);
      const pattern = library.require(id);
      const supersedes = headsOf(ofType(pattern.corrections, "revise"), text);
      // A new method judges every other one that its writer could see.
      const standing = ofType(pattern.sightings, "lesson")
        .filter(({ general }) => general === pattern.general)
        .slice(0, 1);
      const settles = text.general === undefined ? undefined : recordIds([...standing, ...pattern.unjudged]);
      return {
        particulars: { type: "revise", text, supersedes, settles },
        note: `Revised ${fields.join(", ")} of ${id}.`,
      };
    }
    case "confirm":
      return confirmationOf(library.require(id), { keep, expires: text.expires }, isStale);
    case "separate": {
      const apart = (from ?? []).map((other) => library.require(other).id);
      if (apart.length === 0 || apart.includes(library.require(id).id))
        throw invalidInput("Name two or more different patterns to keep apart.");
      return {
        particulars: { type: "revise", text: {}, supersedes: [], apart },
        note: `${id} is no twin of ${apart.join(", ")}.`,
      };
    }
    case "clear":
      library.require(id);
      return {
        particulars: { type: "revise", text: {}, supersedes: [], cleared: true },
        note: `Cleared ${id}: its votes so far no longer count.`,
      };
    case "retract": {
      const { sightings, corrections } = library.require(id);
      if (records) {
        const inForce = recordIds([...sightings, ...ofType(corrections, "revise")]);
        const stranger = records.find((record) => !inForce.includes(record));
        if (stranger)
          throw invalidInput(`${stranger} is no lesson, sighting or revision of ${id} that is in force.`);
        return {
          particulars: { type: "retract", records },
          note: `Retracted ${count(records.length, "record")} of ${id}. A restore undoes this.`,
        };
      }
      return {
        particulars: {
          type: "retract",
          records: recordIds([...sightings, ...ofType(corrections, "revise")]),
        },
        note: `Retracted ${id} and its ${count(sightings.length, "record")}. A restore undoes this.`,
      };
    }
    case "merge": {
      const source = library.require(id);
      const target = library.require(into ?? "");
      if (source.id === target.id) throw invalidInput(`${id} and ${into} are one pattern already.`);
      if (target.transfer === "project-only" && source.transfer !== "project-only")
        throw invalidInput(`${target.id} is project-only, and ${id} is not. Merge them the other way round.`);
      if (source.id !== id)
        throw invalidInput(`${id} is an alias of ${source.id}. Merge that, or restore ${id} first.`);
      return {
        particulars: { type: "merge", into: into ?? "" },
        note: `${id} is now an alias of ${target.id}.`,
      };
    }
    case "restore":
      return restorationOf(library, id);
  }
}

/** The lesson still holds. That ends its expiry and its staleness, and says whether its newest rival holds too. */
function confirmationOf(
  pattern: Pattern,
  { keep = "both", expires }: Pick<CorrectionInput, "keep" | "expires">,
  isStale: boolean,
): { particulars: Particulars; note: string } {
  const text = {
    expires: expires ?? (hasExpired(pattern, today()) ? NEVER_EXPIRES : undefined),
    files: isStale ? [] : undefined,
  };
  const rivals = [...rivalsOf(pattern)];
  const accepted = keep === "both" ? rivals.slice(0, 1) : [];
  const overruled = keep === "standing" ? rivals : [];
  const notes = [
    `Confirmed that ${pattern.id} still holds.`,
    ...accepted.map(({ general }) => `So does ${quoted(general)}.`),
    overruled.length > 0 && `${count(overruled.length, "other fix is", "other fixes are")} set aside.`,
    text.expires && `It expires ${text.expires}.`,
    isStale && "It no longer names the files that have gone.",
  ];
  return {
    particulars: {
      type: "revise",
      text,
      supersedes: headsOf(ofType(pattern.corrections, "revise"), text),
      confirmed: true,
      settles: recordIds([...accepted, ...overruled]),
      accepts: recordIds(accepted),
    },
    note: notes.filter(Boolean).join(" "),
  };
}

/** Undoes a pattern's retractions or, if it has none, the merge that made it an alias. */
function restorationOf(library: Library, id: string): { particulars: Particulars; note: string } {
  const corrections = library.isRetracted(id) ? library.correctionsOf(id) : library.require(id).corrections;
  const undone = new Set(ofType(corrections, "restore").flatMap((restore) => restore.supersedes));
  const inForce = corrections.filter((correction) => !undone.has(correction.id));
  const retractions = ofType(inForce, "retract").filter(({ superseded }) => !superseded);
  const merges = ofType(inForce, "merge").filter((merge) => merge.patternId === id);
  if (retractions.length + merges.length === 0) throw invalidInput(`${id} is neither retracted nor merged.`);
  return {
    particulars: { type: "restore", supersedes: recordIds(retractions.length > 0 ? retractions : merges) },
    note: retractions.length > 0 ? `Restored ${id}.` : `${id} is a pattern of its own again.`,
  };
}

function recordIds(records: readonly { id: string }[]): string[] {
  return records.map(({ id }) => id);
}
