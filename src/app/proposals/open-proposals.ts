import { mergeBase } from "../../git/history.ts";
import { differences, lookUp } from "../../git/objects.ts";
import { readRefs, remoteRef } from "../../git/refs.ts";
import { skillFolder } from "../../model/layout.ts";
import type { Outcome } from "../../model/ledger.ts";
import { VENUE } from "../../model/ledger.ts";
import { ADOPTION_BRANCH, proposalBranch } from "../../model/pulls.ts";
import type { SkillFolder } from "../../rules/skills/files.ts";
import { REFS } from "../../store/records/branches.ts";
import { readSkillTree } from "../../store/skills/skill-folders.ts";
import { siteOf } from "../approval/connection.ts";
import type { Needs } from "../machine/machine.ts";
import { inspectBranch } from "./branch.ts";

type Parts = Needs<"knowledge" | "repo" | "settings" | "state">;

export interface OpenProposal extends Pick<Outcome, "skill" | "pull" | "purpose" | "venue" | "at"> {
  url?: string;
}

/** The commits that a proposal's diff runs between, as last fetched. */
interface Ends {
  tip: string;
  start: string;
  head: string;
}

/** Those that the ledger last saw open, and that neither git nor the last sync has since seen end. */
export async function openProposals(machine: Parts): Promise<OpenProposal[]> {
  const { outcomes } = await machine.knowledge.skillLedger();
  const { settledPulls } = await machine.state.sync.read();
  const site = siteOf(machine.settings());
  const latest = new Map(
    outcomes.map((outcome) => [`${outcome.venue} ${outcome.pull} ${outcome.skill}`, outcome]),
  );

  const open: OpenProposal[] = [];
  for (const { event, skill, pull, purpose, venue, at } of latest.values()) {
    const proposal = {
      skill,
      pull,
      purpose,
      venue,
      at,
      url: venue === VENUE.team ? site?.pullUrl(pull) : undefined,
    };
    if (event !== "opened" || (venue === VENUE.team && settledPulls.includes(pull))) continue;
    if (!(await isOnTheBranch(machine, proposal))) open.push(proposal);
  }
  return open;
}

async function isOnTheBranch(machine: Parts, proposal: OpenProposal): Promise<boolean> {
  const ends = await endsOf(machine, proposal);
  return (
    ends !== undefined &&
    (await differences(machine.repo, ends.tip, ends.head, [skillFolder(proposal.skill)])).length === 0
  );
}

export async function endsOf(
  machine: Parts,
  { venue, purpose, skill }: OpenProposal,
): Promise<Ends | undefined> {
  const skillLedger = await machine.knowledge.skillLedger();
  const isAdoption =
    purpose === "publish" &&
    skillLedger.waitingDrafts.some(
      (draft) => draft.skill === skill && skillLedger.requestFor(draft)?.together,
    );
  const branch = isAdoption ? ADOPTION_BRANCH : proposalBranch(purpose, skill);
  const refs =
    venue === VENUE.team
      ? [remoteRef(machine.settings().skillsBranch), remoteRef(branch)]
      : [REFS.local, `refs/heads/${branch}`];
  const [tip, head] = await readRefs(machine.repo, ...refs);
  const start = tip && head && (await mergeBase(machine.repo, tip, head));
  return tip && head && start ? { tip, start, head } : undefined;
}

/** What a skill's open proposal holds, if a person has committed to it. A merge would install that, and no draft. */
export async function editedProposalOf(
  machine: Parts,
  skill: string,
): Promise<(SkillFolder & Pick<OpenProposal, "pull" | "venue">) | undefined> {
  const { repo } = machine;
  const proposal = (await openProposals(machine)).findLast(
    (open) => open.skill === skill && open.purpose !== "revert",
  );
  const ends = proposal && (await endsOf(machine, proposal));
  if (!ends || (await inspectBranch({ repo, tip: ends.tip }, ends.head)).isOurs) return undefined;
  const [tree] = await lookUp(repo, [`${ends.head}:${skillFolder(skill)}`]);
  return tree && { ...proposal, ...(await readSkillTree(repo, skill, tree.oid)) };
}
