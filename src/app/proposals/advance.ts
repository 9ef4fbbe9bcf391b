import { distinct } from "../../model/collections.ts";
import { byTime } from "../../model/ids.ts";
import type { LedgerEntry } from "../../model/ledger.ts";
import type { Rules } from "../../model/policy.ts";
import type { Tallies, Usage } from "../../model/usage.ts";
import { LESSON_DAYS, type LessonFigures, LessonUsage } from "../../rules/report/lesson-figures.ts";
import { checkUp, isCheckupDue } from "../../rules/skills/checkup.ts";
import { gateOf } from "../../rules/skills/gate.ts";
import { IMPACT_DAYS } from "../../rules/skills/impact.ts";
import type { Held, TipSkill } from "../../rules/skills/intents.ts";
import { planProposals } from "../../rules/skills/plan/plan.ts";
import { SkillLedger } from "../../rules/skills/skill-ledger.ts";
import type { Lookups, Pattern } from "../../rules/wiki/fold.ts";
import { flaggedIn } from "../../rules/wiki/votes.ts";
import { readSkillTree, skillTrees } from "../../store/skills/skill-folders.ts";
import { daysAgo } from "../../system/clock.ts";
import { proposalsAmong, type Venue } from "../approval/venue.ts";
import { PullWriter, type Step } from "./carry-out.ts";
import { observe } from "./observe.ts";

/** Where a run reads the team's knowledge, and writes what it has seen and planned. */
export interface KnowledgeAccess {
  ledger: readonly LedgerEntry[];
  wiki: Lookups;
  votes: readonly Tallies[];
  usageSince(time: string): Promise<Usage>;
  write(entries: readonly LedgerEntry[]): Promise<void>;
}

export interface Progress {
  steps: Step[];
  held: Held[];
}

/** Brings a venue's pull requests in line with the ledger. Any step may fail: the next run finishes it. */
export async function advanceProposals(
  venue: Venue,
  rules: Rules,
  knowledge: KnowledgeAccess,
): Promise<Progress> {
  const pulls = await venue.listPulls();
  const proposals = await proposalsAmong(pulls, venue);
  const open = proposals.filter(({ state }) => state === "open");
  const recorded = knowledge.ledger.filter((entry) => !("venue" in entry) || entry.venue === venue.name);
  const { outcomes, unknown } = await observe(venue, proposals, recorded, pulls);
  const isSettled = ({ skill }: { skill: string }): boolean => unknown.every((held) => held.skill !== skill);
  const reopened = open.map(({ number }) => number);
  const observed = new SkillLedger([...recorded, ...outcomes].sort(byTime), reopened);

  const skills = new Map<string, TipSkill>();
  for (const [skill, tree] of await skillTrees(venue.repo, venue.tip)) {
    const isProven = observed.publicationOf(skill, tree) !== undefined;
    const withoutProof = isSettled({ skill }) ? "refuted" : "unknown";
    const verdict = isProven ? "proven" : withoutProof;
    const approved = observed.publicationOf(skill)?.tree;
    skills.set(skill, { tree, verdict, approved, ...(await readSkillTree(venue.repo, skill, tree)) });
  }
  const now = new Date().toISOString();
  const checked: LedgerEntry[] = [];
  if (isCheckupDue(observed, rules.policy, now)) {
    const usage = await knowledge.usageSince(daysAgo(IMPACT_DAYS));
    const published = [...skills].flatMap(([skill]) => observed.publicationOf(skill) ?? []);
    const facts = { now, policy: rules.policy, skillLedger: observed, wiki: knowledge.wiki.all, usage };
    checked.push(...checkUp(facts, published, venue.name));
  }
  const ledger = [...observed.entries, ...checked];
  const skillLedger = new SkillLedger(ledger, reopened);
  const plan = planProposals({
    now,
    rules,
    skillLedger,
    wiki: knowledge.wiki,
    gate: gateOf(knowledge.wiki.all, rules),
    flagged: flaggedIn(knowledge.wiki.all, knowledge.votes),
    skills,
    openBranches: new Set(open.map(({ branch }) => branch)),
  });
  await knowledge.write([...outcomes, ...checked, ...plan.drafts, ...plan.removals]);

  const proposed = distinct(
    plan.intents.map((intent) => (intent.purpose === "publish" ? intent.pattern : undefined)),
  );
  const figures = await figuresOf(proposed, knowledge);
  const writer = new PullWriter(venue, rules, { pulls, open }, { skills, figures });
  await writer.carryOut(plan.intents, plan.held, isSettled);

  if (writer.changed.length > 0) {
    const afterwards = await observe(
      venue,
      writer.changed,
      [...ledger, ...plan.drafts, ...plan.removals],
      [],
    );
    await knowledge.write(afterwards.outcomes);
  }
  return { steps: writer.steps, held: [...unknown, ...plan.held, ...writer.held] };
}

async function figuresOf(
  patterns: readonly Pattern[],
  { wiki, usageSince }: KnowledgeAccess,
): Promise<LessonFigures[]> {
  if (patterns.length === 0) return [];
  const canonical = (id: string): string => patterns.find(({ aliases }) => aliases.includes(id))?.id ?? id;
  const usage = new LessonUsage(await usageSince(daysAgo(LESSON_DAYS)), {
    find: (id) => wiki.all.find(id),
    canonical,
  });
  return patterns.map((pattern) => usage.of(pattern));
}
