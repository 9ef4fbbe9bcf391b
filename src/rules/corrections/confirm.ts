import { invalidInput, WikiSkillError } from "../../model/errors.ts";
import { NEVER_EXPIRES } from "../../model/records.ts";
import { quoted } from "../learn/concerns.ts";
import { type Dispute, disputesOf } from "../learn/disputes.ts";
import type { Pattern } from "../wiki/fold.ts";
import type { Conflict } from "../wiki/revisions.ts";
import type { Planned } from "./planned.ts";
import { revisionOf, supersededBy, verdictsOfNewMethod } from "./revise.ts";

export interface Confirmation {
  /** The one question that it answers. */
  about?: "expired" | "stale" | "disputed" | "unhelpful";
  keep?: "both" | "standing" | "other";
  /** A dispute's name. The default is the first, which `curate status` shows. */
  rival?: string;
  expires?: string;
}

interface Standing {
  isExpired: boolean;
  isStale: boolean;
}

/** Says that a lesson still holds, or settles one dispute. It never does the one when asked for the other. */
export function confirmationOf(pattern: Pattern, asked: Confirmation, standing: Standing): Planned {
  const { about, keep, rival, expires } = asked;
  const isAboutDispute = about === "disputed" || keep !== undefined || rival !== undefined;
  if (isAboutDispute && about !== undefined && about !== "disputed")
    throw invalidInput(
      `keep and rival settle a dispute. Leave them out to confirm a lesson that is ${about}.`,
    );

  const disputes = disputesOf(pattern);
  const dispute = disputes.find(({ name }) => rival === undefined || name === rival);
  if (!dispute && (rival !== undefined || keep === "other" || about === "disputed"))
    throw new WikiSkillError(
      "not-found",
      `${pattern.id} has no such dispute now. \`wikiskill curate status\` lists those that are open.`,
    );
  if (isAboutDispute) {
    const renewal = expires === undefined ? [] : [renewalOf(pattern, { expires })];
    const steps = [...(dispute ? [settlementOf(pattern, dispute, keep)] : []), ...renewal];
    if (steps.length === 0) return renewalOf(pattern, {});
    return {
      records: steps.flatMap(({ records }) => records),
      note: steps.map(({ note }) => note).join(" "),
    };
  }

  const answers = (question: Confirmation["about"]): boolean => about === undefined || about === question;
  const newExpiry = expires ?? (standing.isExpired && answers("expired") ? NEVER_EXPIRES : undefined);
  const dropsFiles = standing.isStale && answers("stale");
  // With nothing else to answer, "it still holds" means: beside its rival, or else whatever its figures say.
  const isOpenEnded = about === undefined && newExpiry === undefined && !dropsFiles;
  return isOpenEnded && dispute && !dispute.conflict
    ? settlementOf(pattern, dispute, "both")
    : renewalOf(pattern, { expires: newExpiry, dropsFiles, excuses: about === "unhelpful" || isOpenEnded });
}

interface Renewal {
  expires?: string;
  dropsFiles?: boolean;
  excuses?: boolean;
}

function renewalOf(pattern: Pattern, { expires, dropsFiles, excuses }: Renewal): Planned {
  const text = { expires, files: dropsFiles ? [] : undefined };
  const notes = [
    `Confirmed that ${pattern.id} still holds.`,
    expires && `It expires ${expires}.`,
    dropsFiles && "It no longer names the files that have gone.",
  ];
  return {
    records: [
      {
        type: "revise",
        patternId: pattern.id,
        text,
        supersedes: supersededBy(pattern, text),
        confirmed: true,
        ...(excuses && { excused: true }),
      },
    ],
    note: notes.filter(Boolean).join(" "),
  };
}

function settlementOf(pattern: Pattern, dispute: Dispute, keep: Confirmation["keep"]): Planned {
  const { name, other, conflict } = dispute;
  if (conflict) return uncrossing(pattern, conflict, keep ?? "standing");
  if (keep === "other") return revisionOf(pattern, { text: { general: other } }, dispute);
  const holds = keep !== "standing";
  const verdicts = { settles: [name], accepts: holds ? [name] : [] };
  return {
    records: [
      { type: "revise", patternId: pattern.id, text: {}, supersedes: [], confirmed: true, ...verdicts },
    ],
    note: `Confirmed that ${pattern.id} still holds. ${holds ? `So does ${quoted(other)}.` : `The other fix, ${quoted(other)}, is set aside.`}`,
  };
}

/** Of two revisions that crossed, one stands. A third that crossed them stays open. */
function uncrossing(
  pattern: Pattern,
  { field, revise, winner }: Conflict,
  keep: Confirmation["keep"],
): Planned {
  if (keep === "both")
    throw invalidInput(`Two revisions of ${field} crossed, and only one can stand. Keep standing or other.`);
  const about = { type: "revise" as const, patternId: pattern.id };
  if (keep === "standing")
    return {
      records: [{ ...about, text: {}, supersedes: [revise.id], keeps: field }],
      note: `Kept ${field} of ${pattern.id} as it stands.`,
    };
  const { moreErrors, droppedErrors } = revise;
  const repeated = {
    text: { [field]: revise.text[field] },
    ...(revise.emptied?.includes(field) && { emptied: [field] }),
    ...(field === "errorDescription" && { moreErrors, droppedErrors }),
    ...(field === "general" && verdictsOfNewMethod(pattern)),
  };
  return {
    records: [{ ...about, ...repeated, supersedes: [revise.id, winner.id] }],
    note: `Revised ${field} of ${pattern.id}.`,
  };
}
