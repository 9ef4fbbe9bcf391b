import type { JSX } from "preact";
import type { Concern } from "../../../../rules/learn/concerns.ts";
import { type Action, Actions } from "../parts/actions.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { type Phrase, t } from "../parts/preferences.ts";
import { href } from "../parts/server.ts";
import { Original, Prose } from "../parts/text.tsx";

export const CONCERN_BADGES: Record<Concern["kind"], Phrase> = {
  harmful: "flagged",
  skill: "outdatedSkill",
  disputed: "disputed",
  expired: "expired",
  stale: "staleLesson",
  twins: "twins",
};

export function revision(patternId: string): Action {
  return { label: "doRevise", request: { action: "revise", patternId }, asks: "text" };
}

export function retraction(patternId: string): Action {
  return { label: "doRetract", request: { action: "retract", patternId } };
}

function remediesFor({ kind, patternId, rival, from = [] }: Concern): Action[] {
  const revise = revision(patternId);
  const confirm: Action = { label: "doConfirm", request: { action: "confirm", patternId } };
  const merge = ([first, ...others]: string[]): Action => ({
    label: "doMergeTwins",
    request: { action: "merge", patternId: first, from: others, into: patternId },
  });
  const separate = (others: string[]): Action => ({
    label: "doSeparate",
    request: { action: "separate", patternId, from: others },
  });
  switch (kind) {
    case "harmful":
      return [revise, retraction(patternId), { label: "doClear", request: { action: "clear", patternId } }];
    case "skill":
      return [];
    case "expired":
      return [confirm, retraction(patternId)];
    case "stale":
      return [revise, confirm, retraction(patternId)];
    case "twins":
      return [merge(from), separate(from)];
    case "disputed":
      if (rival?.patternId) return [merge([rival.patternId]), separate([rival.patternId])];
      if (!rival) return [revise];
      return [
        { label: "doKeepStanding", request: { action: "confirm", patternId, keep: "standing" } },
        { label: "doTakeRival", request: { action: "revise", patternId, general: rival.general } },
        { label: "doKeepBoth", request: { action: "confirm", patternId, keep: "both" } },
      ];
  }
}

/** What is wrong with a pattern, and the buttons that put it right. */
export function ConcernBody({ concern, general }: { concern: Concern; general?: string }): JSX.Element {
  const { kind, rival, from = [], reason } = concern;
  const twins = rival?.patternId ? [rival.patternId] : from;
  const hasOnlyItsReason = kind === "skill" || (kind === "disputed" && !rival);
  return (
    <>
      <p class="quiet">
        <Prose text={t(rival?.patternId ? "why-twinsDiffer" : `why-${kind}`)} />{" "}
        {twins.map((id) => (
          <a key={id} class="twin" href={href("pattern", { id })}>
            {id}
          </a>
        ))}
        {hasOnlyItsReason && <Original text={reason.slice(`${kind}: `.length)} />}
      </p>
      {rival && (
        <div class="pair fixes">
          <Fix label="standingFix" text={general} />
          <Fix label="otherFix" text={rival.general} />
        </div>
      )}
      <Actions of={remediesFor(concern)} />
    </>
  );
}

function Fix({ label, text = "" }: { label: Phrase; text?: string }): JSX.Element {
  return (
    <div>
      <h3>{t(label)}</h3>
      <Markdown text={text} />
    </div>
  );
}
