import { PushRefused } from "../../git/refusals.ts";
import { writeFolder } from "../../git/tree-commits.ts";
import { groupBy } from "../../model/collections.ts";
import { messageOf } from "../../model/errors.ts";
import type { Rules } from "../../model/policy.ts";
import { type Pull, proposalBranch } from "../../model/pulls.ts";
import { unixLines } from "../../model/text.ts";
import { sameLogin } from "../../rules/approval/reviewers.ts";
import { asStored } from "../../rules/skills/files.ts";
import {
  branchOf,
  type Held,
  type Intent,
  isOutsideLimit,
  type TipSkill,
} from "../../rules/skills/intents.ts";
import { archiveNoteOf, type PullContext, pullTextOf, withdrawalText } from "../../rules/skills/pull-text.ts";
import { isArchival } from "../../rules/skills/skill-ledger.ts";
import type { Proposal, Venue } from "../approval/venue.ts";
import { commitProposal, inspectBranch, type SkillChange } from "./branch.ts";

export interface Step {
  skill: string;
  pull: number;
  url?: string;
  did: "opened" | "updated" | "kept" | "withdrawn";
  /** Why its reviewers could not all be asked. It is open all the same. */
  unasked?: string;
}

/** What shares one pull request: a single skill, or all those that are being adopted. */
type Group<Item> = readonly [Item, ...Item[]];

const TAKEN_OVER = "someone else has committed to its branch, so the bot no longer updates it";

/** Carries out a plan, one pull request at a time. */
export class PullWriter {
  readonly steps: Step[] = [];
  readonly held: Held[] = [];
  /** Pull requests that were opened or closed. */
  readonly changed: Proposal[] = [];
  readonly #venue: Venue;
  readonly #rules: Rules;
  readonly #finished: readonly Pull[];
  /** The branches that do not count against the limit on open proposals. */
  readonly #unlimited = new Set<string>();
  readonly #retired = new Set<string>();
  readonly #skills: ReadonlyMap<string, TipSkill>;
  readonly #figures: PullContext["figures"];
  readonly #open: Map<string, Group<Proposal>>;

  constructor(
    venue: Venue,
    rules: Rules,
    { pulls, open }: { pulls: readonly Pull[]; open: readonly Proposal[] },
    { skills, figures }: Pick<PullContext, "skills" | "figures">,
  ) {
    this.#venue = venue;
    this.#rules = rules;
    this.#finished = pulls.filter(({ state }) => state !== "open");
    this.#skills = skills;
    this.#figures = figures;
    this.#open = groupBy(open, ({ branch }) => branch);
  }

  /** Leaves alone every pull request that concerns a skill which is not `isSettled`. */
  async carryOut(
    intents: readonly Intent[],
    held: readonly Held[],
    isSettled: (item: { skill: string }) => boolean,
  ): Promise<void> {
    const wanted = groupBy(intents, branchOf);
    for (const intent of intents.filter(isOutsideLimit)) this.#unlimited.add(branchOf(intent));
    await this.#retireMerged();
    await this.#closeDoubles();
    for (const [branch, proposals] of [...this.#open]) {
      const reason = held.find(({ skill }) => skill === proposals[0].skill)?.reason;
      if (!wanted.has(branch) && proposals.every(isSettled))
        await this.#withdraw(
          proposals,
          reason ?? "what it was built from was discarded or has been overtaken",
        );
    }
    for (const [branch, group] of wanted) {
      if (!group.every(isSettled)) continue;
      await this.#propose(branch, group).catch((error: unknown) => {
        // One branch that the server refuses must not hold up the other skills.
        if (!(error instanceof PushRefused)) throw error;
        this.#hold(group, error.message);
      });
    }
  }

  /** Two runs that overlap may each open one for the same branch. The first stays. */
  async #closeDoubles(): Promise<void> {
    for (const [branch, proposals] of [...this.#open]) {
      const [first, ...doubles] = [...groupBy(proposals, ({ number }) => number).values()].sort(
        ([a], [b]) => a.number - b.number,
      );
      for (const [double] of doubles)
        await this.#venue.forge.close(double, withdrawalText("another run opened the same pull request"));
      if (first) this.#open.set(branch, first);
    }
  }

  /** A closed pull request's branch stays, so that a person can reopen it. */
  async #retireMerged(): Promise<void> {
    for (const { state, branch, head, author } of this.#finished) {
      const isOurs = branch.startsWith("wikiskill/") && sameLogin(author, this.#venue.policyAt().bot);
      if (state !== "merged" || !isOurs || this.#open.has(branch)) continue;
      if ((await this.#venue.branchTip(branch)) === head) await this.#retire(branch, head);
    }
  }

  /** The bot may not move a branch past a change to a workflow, but it may delete one and start anew. */
  async #retire(branch: string, head: string): Promise<void> {
    if (await this.#venue.retireBranch(branch, head).catch(() => false)) this.#retired.add(branch);
  }

  async #withdraw(proposals: Group<Proposal>, reason: string): Promise<void> {
    const [pull] = proposals;
    await this.#venue.fetchHead(pull);
    if (!(await inspectBranch(this.#venue, pull.head)).isOurs) return this.#hold(proposals, TAKEN_OVER);
    const body = withdrawalText(reason);
    await this.#venue.forge.close(pull, body);
    this.#open.delete(pull.branch);
    const closedAt = new Date().toISOString();
    for (const proposal of proposals) this.changed.push({ ...proposal, state: "closed", body, closedAt });
    this.#note(pull, proposals, "withdrawn");
  }

  async #propose(branch: string, intents: Group<Intent>): Promise<void> {
    const venue = this.#venue;
    const existing = this.#open.get(branch)?.[0];
    if (!existing && !this.#unlimited.has(branch) && this.#isFull())
      return this.#hold(intents, "it waits its turn");

    const text = pullTextOf(intents, {
      venue: venue.name,
      skills: this.#skills,
      figures: this.#figures,
      policyGate: this.#rules.policy.gate,
      linkTo: venue.linkTo,
    });
    const changes = (await Promise.all(intents.map((intent) => this.#changesOf(intent)))).flat();
    const tip = await venue.branchTip(branch);
    // What is left of a finished pull request may be replaced; the forge keeps its commits.
    const isSpent = !existing && this.#finished.some((pull) => pull.head === tip);
    if (tip && isSpent && !this.#retired.has(branch)) await this.#retire(branch, tip);
    const head = this.#retired.has(branch) ? undefined : tip;
    const state = head && !isSpent ? await inspectBranch(venue, head) : undefined;
    if (state && !state.isOurs) return this.#hold(intents, TAKEN_OVER);

    // A base that moved elsewhere is no reason to push: a push can cost the approvals given so far.
    const isCurrent = state?.makes(changes);
    if (!isCurrent) {
      const commit = await commitProposal(venue, text.title, changes);
      const wasMoved = await venue.moveBranch(branch, commit, head);
      if (!wasMoved) return this.#hold(intents, "its branch moved during this run; the next run looks again");
    }
    if (existing) {
      const isReworded =
        existing.title !== text.title || unixLines(existing.body).trim() !== text.body.trim();
      if (isReworded) await venue.forge.edit(existing, text);
      return this.#note(existing, intents, isCurrent && !isReworded ? "kept" : "updated");
    }
    const opened = await venue.forge.open(branch, text);
    if (!sameLogin(opened.author, venue.policyAt().bot)) {
      const stranger = `pull request ${opened.number} is by ${opened.author}, not by the policy's bot`;
      return this.#hold(intents, `${stranger}, so merging it publishes nothing`);
    }
    this.#open.set(branch, [{ ...opened, skill: intents[0].skill }]);
    for (const { skill } of intents) this.changed.push({ ...opened, skill });
    const unasked = await venue.askReviewers(opened).then(() => undefined, messageOf);
    this.#note(opened, intents, "opened", unasked);
  }

  async #changesOf(intent: Intent): Promise<SkillChange[]> {
    const { skill, purpose, source } = intent;
    if (intent.purpose === "revert")
      return [
        {
          skill,
          purpose,
          source,
          tree: intent.restore,
          note: isArchival(intent.request) ? archiveNoteOf(skill) : undefined,
        },
      ];
    const absorbed = intent.purpose === "publish" ? (intent.draft.absorbs ?? []) : [];
    return [
      { skill, purpose, source, tree: await writeFolder(this.#venue.repo, asStored(intent.files)) },
      ...absorbed.map((name) => ({
        skill: name,
        purpose: "revert" as const,
        source,
        note: archiveNoteOf(name, skill),
      })),
    ];
  }

  #isFull(): boolean {
    const proposals = [...this.#open].filter(
      ([branch, [{ skill }]]) => branch === proposalBranch("publish", skill) && !this.#unlimited.has(branch),
    );
    return proposals.length >= this.#rules.policy.maxOpenProposals;
  }

  #note({ number, url }: Pull, about: Group<{ skill: string }>, did: Step["did"], unasked?: string): void {
    for (const { skill } of about) this.steps.push({ skill, pull: number, url, did, unasked });
  }

  #hold(about: Group<{ skill: string }>, reason: string): void {
    for (const { skill } of about) this.held.push({ skill, reason });
  }
}
