import { readRef, remoteRef } from "../../git/refs.ts";
import type { Repo } from "../../git/run.ts";
import { messageOf } from "../../model/errors.ts";
import type { VenueName } from "../../model/ledger.ts";
import { VENUE } from "../../model/ledger.ts";
import type { Pull } from "../../model/pulls.ts";
import type { SkillLedger } from "../../rules/skills/skill-ledger.ts";
import { readSkillTree, skillTrees } from "../../store/skills/skill-folders.ts";
import type { FetchedTeam } from "../approval/connection.ts";
import { confirmedVenue, NO_TOKEN } from "../approval/connection.ts";
import type { Approval } from "../approval/proof.ts";
import { approvalOf } from "../approval/proof.ts";
import type { Proposal, Venue } from "../approval/venue.ts";
import { localVenue, proposalsAmong } from "../approval/venue.ts";
import type { Needs } from "../machine/machine.ts";

/** `unknown` says why there is no answer now. */
type Judge = (skill: string, tree: string) => Promise<Approval & { unknown?: string }>;

/** A branch that holds skills, and the way to learn which version of each was approved. */
export interface SkillSource {
  venue: VenueName;
  tip: string;
  trees: Map<string, string>;
  /** History was rewritten since the last sync, so git may not show all that has happened. */
  wasRewritten: boolean;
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
  const source = async (
    venue: VenueName,
    tip: string,
    judge: Judge,
    wasRewritten = false,
  ): Promise<SkillSource> => ({
    venue,
    tip,
    wasRewritten,
    trees: await skillTrees(repo, tip),
    judge: onlyValid(repo, judge),
  });
  const local = await localVenue(machine);
  const teamTip = team?.tip ?? (remote && (await readRef(repo, remoteRef(skillsBranch))));
  return [
    ...(teamTip
      ? [await source(VENUE.team, teamTip, teamJudge(machine, team, skillLedger), team?.wasRewritten)]
      : []),
    await source(
      VENUE.local,
      local.tip,
      byMerges(async () => local, skillLedger),
    ),
  ];
}

/** Even an approved folder is not installed if it is no valid skill. */
function onlyValid(repo: Repo, judge: Judge): Judge {
  const faultIn = async (skill: string, tree: string): Promise<string | undefined> => {
    const { problems } = await readSkillTree(repo, skill, tree);
    return problems.length > 0 ? `it is not a valid skill: ${problems.join("; ")}` : undefined;
  };
  return async (skill, tree) => {
    const answer = await judge(skill, tree);
    const inApproved = answer.proof && (await faultIn(skill, answer.proof.tree));
    if (inApproved) return { objection: inApproved };
    return answer.proof?.tree === tree
      ? answer
      : { ...answer, objection: (await faultIn(skill, tree)) ?? answer.objection };
  };
}

function teamJudge(
  machine: Needs<"repo" | "state">,
  team: FetchedTeam | undefined,
  skillLedger: SkillLedger,
): Judge {
  const cannotTell =
    (unknown: string): Judge =>
    async () => ({ unknown });
  if (!team) return cannotTell("the remote could not be fetched");
  const { site, forge } = team;
  if (team.trustsBranch) return async (skill, tree) => ({ proof: { skill, tree, venue: VENUE.team } });
  if (!site)
    return cannotTell(
      "the remote is not on GitHub, nor on Gitea with a bot, so there is no merge to look up",
    );
  if (!forge) return cannotTell(NO_TOKEN);
  return byMerges(() => confirmedVenue(machine, team, site, forge), skillLedger);
}

function byMerges(openVenue: () => Promise<Venue>, skillLedger: SkillLedger): Judge {
  const list = async (): Promise<[Venue, Pull[], Proposal[]]> => {
    const venue = await openVenue();
    const pulls = await venue.listPulls();
    return [venue, pulls, await proposalsAmong(pulls, venue)];
  };
  let listing: ReturnType<typeof list> | undefined;
  return async (skill, tree) => {
    try {
      listing ??= list();
      return await approvalOf(...(await listing), { skill, tree }, skillLedger);
    } catch (error) {
      return { unknown: messageOf(error) };
    }
  };
}
