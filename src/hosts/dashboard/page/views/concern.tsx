import type { JSX } from "preact";
import type { InboxItem } from "../../../../app/dashboard/inbox.ts";
import type { Concern } from "../../../../rules/learn/concerns.ts";
import { type Action, Actions } from "../parts/actions.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { type Phrase, relativeTime, t } from "../parts/preferences.ts";
import { Original, Prose } from "../parts/text.tsx";
import { outcomeText } from "./payoff.tsx";
import { Twins } from "./twins.tsx";

export const CONCERN_BADGES: Record<Concern["kind"], Phrase> = {
  harmful: "flagged",
  skill: "outdatedSkill",
  disputed: "disputed",
  unhelpful: "does not help",
  expired: "expired",
  stale: "staleLesson",
  twins: "twins",
};

/** Tells an item from every other, and stays the same while the item is open. */
export function nameOf({ patternId, kind, twins = [] }: InboxItem): string {
  return [patternId, kind, ...twins.map(({ id }) => id)].join(" ");
}

function remediesFor({ kind, patternId, project, dispute }: InboxItem): Action[] {
  const remedy = (label: Phrase, request: object, asks?: Action["asks"]): Action => ({
    label,
    asks,
    request: { patternId, project: project?.id, ...request },
  });
  const revise = remedy("doRevise", { action: "revise" }, "text");
  const retract = remedy("doRetract", { action: "retract" });
  const confirm = remedy("doConfirm", { action: "confirm", about: kind });
  const settle = (label: Phrase, keep: string): Action =>
    remedy(label, { action: "confirm", keep, rival: dispute?.name });
  switch (kind) {
    case "harmful":
      return [revise, retract, remedy("doClear", { action: "clear" })];
    case "expired":
      return [confirm, retract];
    case "unhelpful":
    case "stale":
      return [revise, confirm, retract];
    case "disputed":
      return dispute?.isCrossing
        ? [settle("doKeepWinner", "standing"), settle("doTakeLoser", "other"), revise]
        : [
            settle("doKeepStanding", "standing"),
            settle("doTakeRival", "other"),
            settle("doKeepBoth", "both"),
          ];
    default:
      return [];
  }
}

/** What is wrong with a pattern, and the buttons that put it right. */
export function ConcernBody({ concern }: { concern: InboxItem }): JSX.Element {
  const { kind, reason, project, dispute, twins, figures } = concern;
  const isTwinDispute = twins !== undefined && kind === "disputed";
  return (
    <>
      <p class="quiet">
        {project && <span class="badge">{t("inProject", project.name ?? project.id)}</span>}{" "}
        <Prose
          text={t(isTwinDispute ? "why-twinsDiffer" : dispute?.isCrossing ? "why-crossed" : `why-${kind}`)}
        />
        {kind === "skill" && <Original text={reason.slice(`${kind}: `.length)} />}
      </p>
      {figures && (
        <p class="quiet">
          {outcomeText("withNote", figures.judged)} {outcomeText("heldOut", figures.holdout.without)}
        </p>
      )}
      {dispute && <Sides of={dispute} />}
      {twins ? (
        <Twins name={nameOf(concern)} twins={twins} project={project?.id} areDisputed={isTwinDispute} />
      ) : (
        <Actions name={nameOf(concern)} of={remediesFor(concern)} />
      )}
    </>
  );
}

function Sides({ of }: { of: NonNullable<Concern["dispute"]> }): JSX.Element {
  const { field, standing, other, at, writer, isCrossing, waiting } = of;
  const name = t(field === "errorDescription" ? "errors" : field);
  return (
    <>
      <div class="pair fixes">
        <div>
          <h3>{isCrossing ? t("winner", name) : t("standingFix")}</h3>
          <Markdown text={standing} />
        </div>
        <div>
          <h3>
            {isCrossing ? t("loser", name) : t("otherFix")} · {writer}, {relativeTime(at)}
          </h3>
          <Markdown text={other} />
        </div>
      </div>
      {waiting > 0 && <p class="quiet more">{t("disputesWait", waiting)}</p>}
    </>
  );
}
