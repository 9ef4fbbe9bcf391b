import { byTime } from "../../model/ids.ts";
import type { LedgerEntry } from "../../model/ledger.ts";
import type { Rules } from "../../model/policy.ts";
import { proposalBranch } from "../../model/pulls.ts";
import { gateOf } from "../../skills/gate.ts";
import { type Held, planProposals, type TipSkill } from "../../skills/plan.ts";
import { Standing } from "../../skills/standing.ts";
import { readSkillTree, skillTrees } from "../../store/skill-folders.ts";
import type { Lookups } from "../../wiki/fold.ts";
import { Clerk, type Step } from "./clerk.ts";
import { observe } from "./observe.ts";
import { proposalsAmong, type Venue } from "./venue.ts";

export interface Books {
  ledger: readonly LedgerEntry[];
  wiki: Lookups;
  write(entries: readonly LedgerEntry[]): Promise<void>;
}

export interface Progress {
  steps: Step[];
  held: Held[];
}

/** Brings a venue's pull requests in line with the ledger. Any step may fail: the next run finishes it. */
export async function advanceProposals(venue: Venue, rules: Rules, books: Books): Promise<Progress> {
  const pulls = await venue.pulls.list();
  const proposals = proposalsAmong(pulls, venue);
  const open = proposals.filter(({ state }) => state === "open");
  const recorded = books.ledger.filter((entry) => entry.type !== "outcome" || entry.venue === venue.name);
  const { outcomes, unknown } = await observe(venue, proposals, recorded);
  const isSettled = ({ skill }: { skill: string }): boolean => unknown.every((held) => held.skill !== skill);
  const ledger = [...recorded, ...outcomes].sort(byTime);
  const standing = new Standing(
    ledger,
    open.map(({ number }) => number),
  );

  const skills = new Map<string, TipSkill>();
  for (const [skill, tree] of await skillTrees(venue.repo, venue.tip)) {
    const isProven = standing.publications.some((merged) => merged.skill === skill && merged.tree === tree);
    const verdict = isProven ? "proven" : isSettled({ skill }) ? "refuted" : "unknown";
    skills.set(skill, { tree, verdict, ...(await readSkillTree(venue.repo, skill, tree)) });
  }
  const plan = planProposals({
    now: new Date().toISOString(),
    policy: rules.policy,
    standing,
    wiki: books.wiki.portable,
    gate: gateOf(books.wiki.all, rules),
    skills,
    openBranches: new Set(open.map(({ branch }) => branch)),
  });
  await books.write([...outcomes, ...plan.drafts]);

  const clerk = new Clerk(venue, rules, pulls, skills);
  for (const proposal of open.filter(isSettled)) {
    if (plan.intents.some(({ purpose, skill }) => proposalBranch(purpose, skill) === proposal.branch))
      continue;
    const reason = plan.held.find(({ skill }) => skill === proposal.skill)?.reason;
    await clerk.withdraw(proposal, reason ?? "what it was built from was discarded or has been overtaken");
  }
  for (const intent of plan.intents.filter(isSettled)) await clerk.propose(intent);

  if (clerk.changed.length > 0) {
    await books.write((await observe(venue, clerk.changed, [...ledger, ...plan.drafts])).outcomes);
  }
  return { steps: clerk.steps, held: [...unknown, ...plan.held, ...clerk.held] };
}
