import { readRef, remoteRef } from "../../git/refs.ts";
import { messageOf } from "../../model/errors.ts";
import type { VenueName } from "../../model/ledger.ts";
import { VENUE } from "../../model/ledger.ts";
import type { Verdict } from "../../model/pulls.ts";
import type { SkillLedger } from "../../rules/skills/skill-ledger.ts";
import { readSkillTree, skillTrees } from "../../store/skills/skill-folders.ts";
import { type FetchedTeam, NO_TOKEN, venueOf } from "../approval/connection.ts";
import { prove } from "../approval/proof.ts";
import { listProposals, localVenue, type Proposal, type Venue } from "../approval/venue.ts";
import type { Needs } from "../machine/machine.ts";

type Judge = (skill: string, tree: string) => Promise<Verdict>;

/** A branch that holds skills, and the way to learn whether each was approved. */
export interface SkillSource {
  venue: VenueName;
  tip: string;
  trees: Map<string, string>;
  judge: Judge;
}

/** The team's skills branch as last fetched, then this machine's own. */
export async function skillSources(
  machine: Needs<"settings" | "identity" | "knowledge" | "repo" | "state">,
  team: FetchedTeam | undefined,
  skillLedger: SkillLedger,
): Promise<SkillSource[]> {
  const { repo } = machine;
  const { remote, skillsBranch } = machine.settings();
  const source = async (venue: VenueName, tip: string, judge: Judge): Promise<SkillSource> => ({
    venue,
    tip,
    trees: await skillTrees(repo, tip),
    async judge(skill, tree) {
      const { problems } = await readSkillTree(repo, skill, tree);
      return problems.length > 0
        ? { kind: "refuted", reason: `it is not a valid skill: ${problems.join("; ")}` }
        : judge(skill, tree);
    },
  });

  const local = await localVenue(machine);
  const teamTip = team?.tip ?? (remote && (await readRef(repo, remoteRef(skillsBranch))));
  return [
    ...(teamTip ? [await source(VENUE.team, teamTip, teamJudge(machine, team, skillLedger))] : []),
    await source(VENUE.local, local.tip, byMerges(local, skillLedger)),
  ];
}

function teamJudge(machine: Needs<"repo">, team: FetchedTeam | undefined, skillLedger: SkillLedger): Judge {
  const venue = team && venueOf(machine, team);
  const unknown =
    (reason: string): Judge =>
    async () => ({ kind: "unknown", reason });
  if (!team) return unknown("the remote could not be fetched");
  if (team.trustsBranch)
    return async (skill, tree) => ({ kind: "proven", proof: { skill, tree, venue: VENUE.team } });
  if (!team.site) return unknown("the remote is not on GitHub, so there is no merge to look up");
  if (!venue) return unknown(NO_TOKEN);
  // Who the reviewers are is itself not known.
  return team.unknown ? unknown(team.unknown) : byMerges(venue, skillLedger);
}

function byMerges(venue: Venue, skillLedger: SkillLedger): Judge {
  let proposals: Promise<Proposal[]> | undefined;
  return async (skill, tree) => {
    try {
      proposals ??= listProposals(venue);
      return await prove(venue, await proposals, { skill, tree }, skillLedger);
    } catch (error) {
      return { kind: "unknown", reason: messageOf(error) };
    }
  };
}
