import type { Author } from "../../git/commits.ts";
import { isAncestor, log } from "../../git/history.ts";
import { differences } from "../../git/objects.ts";
import { type Replacement, writeProposalCommit } from "../../git/tree-commits.ts";
import { archiveNote, PATHS, skillFolder } from "../../model/layout.ts";
import type { Purpose } from "../../model/ledger.ts";
import { PURPOSE, VENUE } from "../../model/ledger.ts";
import { proposalBranch } from "../../model/pulls.ts";
import { skillTrees } from "../../store/skills/skill-folders.ts";
import type { Proposal, Venue } from "../approval/venue.ts";

// A proposal's branch is one commit whose trailers say what it was built from. Labels and titles hold no state.

/** What a proposal does to one skill. */
export interface SkillChange {
  skill: string;
  purpose: Purpose;
  source: string;
  /** Absent if the skill is removed. */
  tree?: string;
  /** What stays in its place in the archive. */
  note?: string;
}

export interface BranchState {
  /** Nobody but the bot has committed to it. */
  isOurs: boolean;
  /** It makes exactly these changes, and the base has not moved inside any of their folders. */
  makes(changes: readonly SkillChange[]): boolean;
}

const TRAILERS = /^Skill: (\S+)\nSkill-Tree: (\w+)\nPurpose: (\w+)\nBuilt-From: (\S{1,200})$/gm;

export function botAuthor(venue: Venue): Author {
  const name = venue.policyAt().bot;
  return {
    name,
    email: venue.name === VENUE.team ? `${name}@users.noreply.github.com` : "wikiskill@localhost",
  };
}

export function commitProposal(
  venue: Venue,
  title: string,
  changes: readonly SkillChange[],
): Promise<string> {
  const replacements = changes.flatMap(({ skill, tree, note }): [string, Replacement][] => [
    [skillFolder(skill), tree ? { tree } : undefined],
    [archiveNote(skill), note ? { file: Buffer.from(note) } : undefined],
  ]);
  return writeProposalCommit(venue.repo, {
    parents: [venue.tip],
    replace: new Map(replacements),
    message: `${title}\n\n${changes.map(trailersOf).join("")}`,
    author: botAuthor(venue),
  });
}

export async function inspectBranch(
  { repo, tip }: Pick<Venue, "repo" | "tip">,
  head: string,
): Promise<BranchState> {
  const [commit] = await log(repo, ["-1", head]);
  const [parent] = commit?.parents ?? [];
  const stated = changesIn(commit?.message);
  const trees = await skillTrees(repo, head);
  const isStated = (path: string): boolean =>
    stated.some(({ skill }) => path.startsWith(`${skillFolder(skill)}/`) || path === archiveNote(skill));
  const isOnBase = await isAncestor(repo, parent, tip);
  const moved = isOnBase ? await differences(repo, parent, tip, [PATHS.skills, PATHS.archive]) : [];
  const effect = (changes: readonly SkillChange[]): string => changes.map(trailersOf).join("");
  return {
    isOurs:
      commit?.parents.length === 1 &&
      stated.length > 0 &&
      stated.every(({ skill, tree }) => trees.get(skill) === tree) &&
      commit.changes.every(({ path }) => isStated(path)),
    makes: (changes) =>
      isOnBase && effect(stated) === effect(changes) && !moved.some(({ path }) => isStated(path)),
  };
}

/** What the bot built a proposal from, even if a person has committed on top. */
export async function provenanceOf(
  venue: Venue,
  proposal: Proposal,
): Promise<{ purpose: Purpose; source?: string }> {
  const { skill, branch, head } = proposal;
  await venue.fetchHead(proposal);
  const [commit] = await log(venue.repo, [
    "-1",
    "--all-match",
    "--grep=^Built-From: ",
    `--grep=^Skill: ${skill}$`,
    head,
  ]);
  const { purpose = "publish", source } =
    changesIn(commit?.message).find((change) => change.skill === skill) ?? {};
  return { purpose: branch === proposalBranch("revert", skill) ? "revert" : purpose, source };
}

function trailersOf({ skill, tree = "none", purpose, source }: SkillChange): string {
  return `Skill: ${skill}\nSkill-Tree: ${tree}\nPurpose: ${purpose}\nBuilt-From: ${source}\n`;
}

function changesIn(message = ""): SkillChange[] {
  return [...message.matchAll(TRAILERS)].map(([, skill = "", tree, purpose, source = ""]) => ({
    skill,
    source,
    tree: tree === "none" ? undefined : tree,
    purpose: purpose === PURPOSE.ratify || purpose === "revert" ? purpose : "publish",
  }));
}
