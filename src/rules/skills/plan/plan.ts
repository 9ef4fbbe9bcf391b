import { groupBy } from "../../../model/collections.ts";
import type { Draft, Rollback } from "../../../model/ledger.ts";
import { PURPOSE } from "../../../model/ledger.ts";
import type { Candidate, Held, Intent, Publication } from "../intents.ts";
import { Agenda } from "./agenda.ts";
import { ratificationsIn } from "./candidates.ts";
import { followLessons } from "./follow-lessons.ts";
import { revertsIn } from "./removals.ts";
import { hasOpenProposal, type Situation } from "./situation.ts";
import { volunteer } from "./volunteer.ts";

export interface Plan {
  /** To be written to the ledger before any pull request is built from them. */
  drafts: Draft[];
  removals: Rollback[];
  intents: Intent[];
  held: Held[];
}

/** Decides which pull requests should be open. It looks only at the present state, so a rerun repairs. */
export function planProposals(situation: Situation): Plan {
  const { policy } = situation.rules;
  const agenda = new Agenda(situation);
  const removals = followLessons(situation, agenda);
  for (const candidate of candidatesInOrder(situation, agenda)) agenda.admit(candidate);
  if (policy.autoPropose) volunteer(situation, agenda);

  const ready: Candidate[] = [];
  for (const candidate of agenda.admitted.values()) {
    if (candidate.evaluation || !policy.requireEvaluation) ready.push(candidate);
    else agenda.hold(candidate.skill, `it waits for \`wikiskill evaluate ${candidate.skill}\``);
  }
  const { drafts, held } = agenda;
  return { drafts, removals, intents: [...revertsIn(situation, removals), ...ready], held };
}

/** One for each skill that has no place yet. What is already open keeps its place; then what people asked for; then what the bot found. */
function candidatesInOrder(situation: Situation, agenda: Agenda): Candidate[] {
  const hasNoPlace = ({ skill }: Candidate): boolean => !agenda.admitted.has(skill);
  const publications = wantedPublications(situation, agenda).filter(hasNoPlace);
  for (const [skill, { problems }] of situation.skills)
    if (problems.length > 0) agenda.hold(skill, `it is not a valid skill: ${problems.join("; ")}`);
  const ratifications = ratificationsIn(situation)
    .filter(hasNoPlace)
    .filter(({ skill }) => publications.every((publication) => publication.skill !== skill));

  const rank = (candidate: Candidate): number => {
    if (hasOpenProposal(situation, candidate.skill)) return 0;
    if (candidate.purpose === PURPOSE.ratify) return 2;
    return situation.skillLedger.requestFor(candidate.draft) ? 1 : 3;
  };
  return [...publications, ...ratifications].sort((a, b) => rank(a) - rank(b));
}

/** For each skill, its newest draft that is wanted and fit to propose. */
function wantedPublications({ skillLedger, rules }: Situation, agenda: Agenda): Publication[] {
  const isWanted = (draft: Draft): boolean =>
    (rules.policy.autoPropose && !draft.imported) ||
    draft.follows === true ||
    skillLedger.requestFor(draft) !== undefined;
  const bySkill = groupBy(skillLedger.waitingDrafts.filter(isWanted), ({ skill }) => skill);
  return [...bySkill.values()].flatMap((drafts) => {
    for (const draft of drafts.toReversed()) {
      const publication = agenda.consider(draft);
      if (publication) return [publication];
    }
    return [];
  });
}
