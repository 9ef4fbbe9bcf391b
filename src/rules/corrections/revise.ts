import { distinct } from "../../model/collections.ts";
import { invalidInput } from "../../model/errors.ts";
import { ofType } from "../../model/ledger.ts";
import type { Revise, RevisedField, RevisedText } from "../../model/records.ts";
import { NEVER_EXPIRES, REVISED_FIELDS } from "../../model/records.ts";
import { quoted } from "../learn/concerns.ts";
import type { Dispute } from "../learn/disputes.ts";
import { areSameMethod, rivalsOf } from "../learn/methods.ts";
import type { Pattern } from "../wiki/fold.ts";
import { errorKey, headsOf } from "../wiki/revisions.ts";
import { type Planned, recordIds } from "./planned.ts";

export interface Revision {
  text: RevisedText;
  /** All its errors. `text.errorDescription` replaces the first alone. */
  errors?: string[];
  empty?: RevisedField[];
}

/** Earlier releases refuse an empty cause or method. They take these words for none. */
const NOTHING = { rootCause: "unknown", general: "none" };

const EMPTY: RevisedText = {
  ...NOTHING,
  errorDescription: "",
  when: "",
  details: "",
  files: [],
  commands: [],
  keywords: [],
  expires: NEVER_EXPIRES,
};

/** A new method also answers one rival: the one that is named, or that it follows, or else the newest. */
export function revisionOf(pattern: Pattern, revision: Revision, rival?: Dispute): Planned {
  const { text: given, errors, empty = [] } = revision;
  const text = { ...given };
  for (const field of empty) {
    if (!(field in EMPTY)) throw invalidInput(`A lesson needs its ${field}, so that cannot be emptied.`);
    if (given[field] !== undefined) throw invalidInput(`Give ${field} new text, or empty it, but not both.`);
    Object.assign(text, { [field]: EMPTY[field] });
  }
  if (errors && text.errorDescription !== undefined)
    throw invalidInput("Give either errors or errorDescription.");
  const allErrors = errors ?? errorsWithFirst(pattern, text.errorDescription);
  if (allErrors) text.errorDescription = allErrors.find(Boolean) ?? "";

  const fields = REVISED_FIELDS.filter((field) => text[field] !== undefined);
  if (fields.length === 0)
    throw invalidInput(`Give new text for one of ${REVISED_FIELDS.join(", ")}, or name it in empty.`);
  const emptied = empty.filter((field) => field in NOTHING);
  const answered =
    text.general === undefined ? undefined : (rival?.name ?? rivalAnsweredBy(pattern, text.general));
  const setAside = pattern.unjudged.find(({ id }) => id === answered)?.general;
  const record = {
    type: "revise" as const,
    patternId: pattern.id,
    text,
    supersedes: supersededBy(pattern, text),
    ...(emptied.length > 0 && { emptied }),
    ...(allErrors && errorEdits(pattern, distinct(allErrors).filter(Boolean))),
    ...(text.general !== undefined && verdictsOfNewMethod(pattern, answered)),
  };
  const isSetAside = setAside !== undefined && !areSameMethod(setAside, text.general ?? "");
  const aside = isSetAside ? ` The other fix, ${quoted(setAside)}, is set aside.` : "";
  return { records: [record], note: `Revised ${fields.join(", ")} of ${pattern.id}.${aside}` };
}

/** Retracted revisions may come back, and those that they superseded are in force until then. It must beat both. */
export function supersededBy({ corrections, revisions }: Pattern, text: RevisedText): string[] {
  return distinct([...headsOf(ofType(corrections, "revise"), text), ...headsOf(revisions, text)]);
}

function errorsWithFirst({ errors }: Pattern, first: string | undefined): string[] | undefined {
  if (first === undefined) return undefined;
  return first === "" ? [] : [first, ...errors.slice(1)];
}

/** A recorded error that stays is not copied, so it remains as private as its record, and goes when that does. */
function errorEdits(
  pattern: Pattern,
  wanted: readonly string[],
): Pick<Revise, "moreErrors" | "droppedErrors"> {
  const recorded = new Set(
    distinct(pattern.sightings.map(({ errorDescription }) => errorDescription || undefined)),
  );
  const kept = new Set(wanted.map(errorKey));
  const droppedBefore = pattern.revisions.flatMap(({ droppedErrors = [] }) => droppedErrors);
  return {
    moreErrors: wanted.slice(1).filter((error) => !recorded.has(error)),
    droppedErrors: distinct([...droppedBefore, ...[...recorded].map(errorKey)]).filter(
      (key) => !kept.has(key),
    ),
  };
}

function rivalAnsweredBy(pattern: Pattern, method: string): string | undefined {
  const rivals = [...rivalsOf(pattern)];
  return (rivals.find(({ general }) => areSameMethod(general, method)) ?? rivals[0])?.id;
}

/** The old method goes, with its rewordings. Other rivals stay open, and what was found to hold too still does. */
export function verdictsOfNewMethod(
  pattern: Pattern,
  answered?: string,
): Pick<Revise, "settles" | "accepts"> {
  const open = new Set(recordIds([...rivalsOf(pattern)]).filter((id) => id !== answered));
  const standing = ofType(pattern.sightings, "lesson").filter(({ general }) => general === pattern.general);
  const judged = [...standing.slice(0, 1), ...pattern.unjudged.filter(({ id }) => !open.has(id))];
  return { settles: recordIds([...judged, ...pattern.accepted]), accepts: recordIds(pattern.accepted) };
}
