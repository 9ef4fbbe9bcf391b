import { codeOf, messageOf } from "../../model/errors.ts";
import { after, byTime, contentId } from "../../model/ids.ts";
import type { LedgerEntry, Outcome } from "../../model/ledger.ts";
import { ofType } from "../../model/ledger.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Pull } from "../../model/pulls.ts";
import { FORMAT } from "../../model/version.ts";
import type { Held } from "../../rules/skills/intents.ts";
import { WITHDRAWN } from "../../rules/skills/pull-text.ts";
import { SkillLedger } from "../../rules/skills/skill-ledger.ts";
import { judgeMerge } from "../approval/proof.ts";
import { type Revert, revertInHistory, revertOnForge } from "../approval/reverts.ts";
import type { Proposal, Venue } from "../approval/venue.ts";
import { spanOf } from "../approval/venue.ts";
import { provenanceOf } from "./branch.ts";

type News = Pick<
  Outcome,
  "event" | "at" | "purpose" | "source" | "tree" | "before" | "commit" | "by" | "reason"
>;

export interface Observation {
  /** What the ledger does not hold yet. */
  outcomes: Outcome[];
  /** Skills whose merge cannot be judged yet. Nothing is done about them in this run. */
  unknown: Held[];
}

/** Writes down what became of pull requests, so that compiling needs neither GitHub nor a clock. */
export async function observe(
  venue: Venue,
  proposals: readonly Proposal[],
  ledger: readonly LedgerEntry[],
  pulls: readonly Pull[],
): Promise<Observation> {
  const known = [...ledger];
  const observation: Observation = { outcomes: [], unknown: [] };
  const note = ({ pull, skill }: Pick<Outcome, "pull" | "skill">, news: News): void => {
    // GitHub's times are whole seconds, and a commit's time is whatever its author's clock said.
    const causes = known.filter(
      (entry) =>
        entry.id === news.source ||
        (entry.type === "outcome" && entry.pull === pull && entry.skill === skill),
    );
    const at = after(news.at, causes);
    const id = contentId(at, `${venue.name} ${pull} ${skill} ${news.event} ${news.at}`);
    const outcome: Outcome = {
      ...news,
      type: "outcome",
      format: FORMAT,
      id,
      at,
      writer: venue.policyAt().bot,
      venue: venue.name,
      pull,
      skill,
    };
    known.push(outcome);
    observation.outcomes.push(outcome);
  };

  for (const proposal of proposals.toReversed()) {
    const { number: pull, skill, state, closedAt = "" } = proposal;
    const noted = known.filter(
      (entry): entry is Outcome => entry.type === "outcome" && entry.pull === pull && entry.skill === skill,
    );
    const endings = state === "merged" ? ["merged", "unproven"] : ["closed", "withdrawn"];
    const needsEnding =
      state !== "open" && !noted.some(({ event, at }) => endings.includes(event) && at >= closedAt);
    if (noted.length > 0 && !needsEnding) continue;
    try {
      const origin = await provenanceOf(venue, proposal);
      if (noted.length === 0)
        note({ pull, skill }, { ...origin, event: "opened", at: proposal.createdAt, by: proposal.author });
      if (needsEnding) {
        const ending = await endingOf(venue, proposal, origin.purpose);
        note({ pull, skill }, { ...origin, at: closedAt, ...ending });
      }
    } catch (error) {
      if (codeOf(error) !== "not-known-yet") throw error;
      observation.unknown.push({ skill, reason: messageOf(error) });
    }
  }

  for (const merged of new SkillLedger(known.toSorted(byTime)).publications) {
    const revert =
      (await revertInHistory(venue.repo, venue.tip, merged)) ?? (await revertOnForge(venue, pulls, merged));
    if (!revert) continue;
    const by = reverterOf(revert, merged, known);
    note(merged, {
      event: "reverted",
      at: by.at ?? revert.at,
      purpose: merged.purpose,
      source: merged.source,
      tree: merged.tree,
      commit: revert.commit,
      by: by.name,
    });
  }
  return observation;
}

async function endingOf(
  venue: Venue,
  proposal: Proposal,
  purpose: Outcome["purpose"],
): Promise<Omit<News, "at" | "purpose">> {
  if (proposal.state === "closed")
    return { event: proposal.body.startsWith(WITHDRAWN) ? "withdrawn" : "closed" };
  const commit = proposal.mergeCommit;
  if (purpose === "revert")
    return { event: "merged", commit, by: (await venue.forge.mergeOf(proposal)).by?.login };
  const span = await spanOf(venue, proposal);
  const verdict = await judgeMerge(venue, proposal, span);
  return verdict.kind === "proven"
    ? { event: "merged", ...span, commit, by: verdict.proof.merge?.by }
    : { event: "unproven", ...span, commit, reason: verdict.reason };
}

/**
 * The bot writes the commit of a rollback or a consolidation, but it is the person who merged it that reverted.
 * That commit is either the merge itself, or one whose trailers still say what it was built from.
 */
function reverterOf(
  { commit, message = "", by: author }: Revert,
  merged: Outcome,
  known: readonly LedgerEntry[],
): { name: string; at?: string } {
  const broughtIt = (merge: Outcome): boolean =>
    (commit !== undefined && merge.commit === commit) || message.includes(`Built-From: ${merge.source}`);
  const merge = ofType(known, "outcome").find(
    (each) => each.event === "merged" && each.at > merged.at && broughtIt(each),
  );
  return merge?.by
    ? { name: merge.by, at: after(merge.at, [merge]) }
    : { name: author.slice(0, LIMITS.labelChars) };
}
