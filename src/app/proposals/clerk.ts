import type { Rules } from "../../model/policy.ts";
import { type Pull, proposalBranch } from "../../model/pulls.ts";
import { unixLines } from "../../model/text.ts";
import { sameLogin } from "../../skills/approval.ts";
import type { Held, Intent, TipSkill } from "../../skills/plan.ts";
import { pullTextOf, withdrawalText } from "../../skills/pull-text.ts";
import { writeFolder } from "../../store/proposal-commits.ts";
import { commitProposal, inspectBranch } from "./branch.ts";
import { type Proposal, proposalsAmong, type Venue } from "./venue.ts";

export interface Step {
  skill: string;
  pull: number;
  url?: string;
  did: "opened" | "updated" | "kept" | "withdrawn";
}

const TAKEN_OVER = "someone else has committed to its branch, so the bot no longer updates it";

/** Carries out a plan, one pull request at a time. */
export class Clerk {
  readonly steps: Step[] = [];
  readonly held: Held[] = [];
  /** Pull requests that were opened or closed. */
  readonly changed: Proposal[] = [];
  readonly #venue: Venue;
  readonly #rules: Rules;
  readonly #finishedHeads: ReadonlySet<string | undefined>;
  readonly #skills: ReadonlyMap<string, TipSkill>;
  readonly #open: Map<string, Proposal>;

  constructor(venue: Venue, rules: Rules, pulls: readonly Pull[], skills: ReadonlyMap<string, TipSkill>) {
    this.#venue = venue;
    this.#rules = rules;
    this.#finishedHeads = new Set(pulls.filter(({ state }) => state !== "open").map(({ head }) => head));
    this.#skills = skills;
    this.#open = new Map(
      proposalsAmong(pulls, venue)
        .filter(({ state }) => state === "open")
        .map((proposal) => [proposal.branch, proposal]),
    );
  }

  async withdraw(proposal: Proposal, reason: string): Promise<void> {
    await this.#venue.fetchHead(proposal);
    if (!(await inspectBranch(this.#venue, proposal.head, proposal.skill)).isOurs)
      return this.#hold(proposal, TAKEN_OVER);
    const body = withdrawalText(reason);
    await this.#venue.pulls.close(proposal, body);
    this.#open.delete(proposal.branch);
    this.changed.push({ ...proposal, state: "closed", body, closedAt: new Date().toISOString() });
    this.#note(proposal, "withdrawn");
  }

  async propose(intent: Intent): Promise<void> {
    const venue = this.#venue;
    const { skill } = intent;
    const branch = proposalBranch(intent.purpose, skill);
    const existing = this.#open.get(branch);
    if (!existing && intent.purpose !== "revert" && this.#isFull())
      return this.#hold(intent, "it waits its turn");

    const current = this.#skills.get(skill);
    const text = pullTextOf(intent, { current, policyGate: this.#rules.policy.gate, linkTo: venue.linkTo });
    const tree = intent.purpose === "revert" ? intent.restore : await writeFolder(venue.repo, intent.files);
    const head = await venue.branchTip(branch);
    // What is left of a finished pull request may be replaced; GitHub keeps its commits.
    const isSpent = !existing && this.#finishedHeads.has(head);
    const state = head && !isSpent ? await inspectBranch(venue, head, skill) : undefined;
    if (state && !state.isOurs) return this.#hold(intent, TAKEN_OVER);

    // A base that moved elsewhere is no reason to push: a push can cost the approvals given so far.
    const isCurrent = state?.isOnBase && state.tree === tree && state.before === current?.tree;
    if (
      !isCurrent &&
      !(await venue.moveBranch(branch, await commitProposal(venue, intent, text.title, tree), head))
    ) {
      return this.#hold(intent, "its branch moved during this run; the next run looks again");
    }
    if (existing) {
      const isReworded =
        existing.title !== text.title || unixLines(existing.body).trim() !== text.body.trim();
      if (isReworded) await venue.pulls.edit(existing, text);
      return this.#note(existing, isCurrent && !isReworded ? "kept" : "updated");
    }
    const opened = { ...(await venue.pulls.open(branch, text)), skill };
    if (!sameLogin(opened.author, venue.policyAt().bot)) {
      return this.#hold(
        intent,
        `pull request ${opened.number} is by ${opened.author}, not by the policy's bot, so merging it publishes nothing`,
      );
    }
    this.#open.set(branch, opened);
    this.changed.push(opened);
    this.#note(opened, "opened");
  }

  #isFull(): boolean {
    const proposals = [...this.#open.values()].filter(
      ({ branch, skill }) => branch === proposalBranch("publish", skill),
    );
    return proposals.length >= this.#rules.policy.maxOpenProposals;
  }

  #note({ skill, number, url }: Proposal, did: Step["did"]): void {
    this.steps.push({ skill, pull: number, url, did });
  }

  #hold({ skill }: { skill: string }, reason: string): void {
    this.held.push({ skill, reason });
  }
}
