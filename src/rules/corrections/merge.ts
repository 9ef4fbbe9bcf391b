import { groupBy } from "../../model/collections.ts";
import { invalidInput } from "../../model/errors.ts";
import { ofType } from "../../model/ledger.ts";
import type { Merge, RevisedText } from "../../model/records.ts";
import { NEVER_EXPIRES } from "../../model/records.ts";
import { quoted } from "../learn/concerns.ts";
import { areSameMethod, rivalsOf } from "../learn/methods.ts";
import type { Pattern } from "../wiki/fold.ts";
import { type Planned, recordIds } from "./planned.ts";

/**
 * The target keeps its text, and gains the source's evidence and errors. The source's fix is set aside, unless both are kept.
 * `pooled` is what earlier releases make of the two.
 */
export function mergerOf(source: Pattern, target: Pattern, pooled: Pattern, keepsBoth: boolean): Planned {
  if (source.id === target.id) throw invalidInput(`${source.id} is that pattern already.`);
  if (target.transfer === "project-only" && source.transfer !== "project-only")
    throw invalidInput(
      `${target.id} is project-only, and ${source.id} is not. Merge them the other way round.`,
    );

  const verdicts = verdictsOn(source, target, keepsBoth);
  const merge = { type: "merge" as const, patternId: source.id, into: target.id, yields: true, ...verdicts };
  const fix = source.advises && !isKnownTo(target, source.general ?? "") ? quoted(source.general) : undefined;
  const fate = keepsBoth ? "holds too" : "is set aside";
  return {
    records: [...restatementOf(source, target, pooled), merge],
    note: `${source.id} is now an alias of ${target.id}.${fix ? ` Its fix, ${fix}, ${fate}.` : ""}`,
  };
}

/** The target has this method as its own, or is still asking about it. */
function isKnownTo(target: Pattern, method: string): boolean {
  return [target, ...target.accepted, ...rivalsOf(target)].some(({ general = "" }) =>
    areSameMethod(general, method),
  );
}

/** The source's open disputes stay open. */
function verdictsOn(
  source: Pattern,
  target: Pattern,
  keepsBoth: boolean,
): Pick<Merge, "settles" | "accepts"> {
  const written = [
    ...ofType(source.sightings, "lesson"),
    ...source.revisions.map(({ id, text }) => ({ id, general: text.general })),
  ];
  const open = new Set([...rivalsOf(source)].map(({ general }) => general));
  const judged = [...groupBy(written, ({ general }) => general).values()]
    .map(([first]) => first)
    .filter(({ general }) => general && !open.has(general) && !isKnownTo(target, general));
  const holding = keepsBoth ? [source, ...source.accepted].map(({ general }) => general) : [];
  return {
    settles: recordIds(judged),
    accepts: recordIds(judged.filter(({ general }) => holding.includes(general))),
  };
}

/** Earlier releases let the older lesson speak for both. A revision tells them what stands. */
function restatementOf(source: Pattern, target: Pattern, pooled: Pattern): Planned["records"] {
  const { kind, title, rootCause, general, when = "", expires = NEVER_EXPIRES } = target;
  const own: RevisedText = { kind, title, rootCause, general, when, expires };
  const fields = ["kind", "title", "rootCause", "general", "when", "expires"] as const;
  const taken = fields.filter((field) => pooled[field] !== target[field] && own[field] !== undefined);
  if (taken.length === 0) return [];
  const accepts = recordIds(target.accepted);
  return [
    {
      type: "revise",
      patternId: target.id,
      restates: true,
      text: Object.fromEntries(taken.map((field) => [field, own[field]])),
      supersedes: recordIds(source.revisions),
      settles: [...accepts, ...(verdictsOn(source, target, false).settles ?? [])],
      accepts,
    },
  ];
}
