import { patchBetween } from "../../git/history.ts";
import { differences, EMPTY_TREE } from "../../git/objects.ts";
import { groupBy } from "../../model/collections.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { PATHS } from "../../model/layout.ts";
import type { VenueName } from "../../model/ledger.ts";
import { VENUE } from "../../model/ledger.ts";
import type { MergeMethod } from "../../model/pulls.ts";
import { proposalBranch } from "../../model/pulls.ts";
import { formatJson } from "../../model/text.ts";
import { sameLogin } from "../../rules/approval/reviewers.ts";
import { policyProblem, rulesAt, withApproval } from "../../rules/approval/rules-in-force.ts";
import { REFS } from "../../store/records/branches.ts";
import { type FetchedTeam, fetchTeam, NO_TOKEN, teamOf, venueOf } from "../approval/connection.ts";
import { RULE_PATHS, ruleFilesAt } from "../approval/trust.ts";
import { listProposals, localVenue, type Proposal, startOf, type Venue } from "../approval/venue.ts";
import type { Machine, Needs } from "../machine/machine.ts";
import { inspectBranch } from "../proposals/branch.ts";
import { advanceLocalProposals } from "../proposals/local.ts";

/** Something that waits for a person's yes or no. */
export interface Reviewable {
  /** A skill, `rules`, or the id of a record to purge. */
  name: string;
  subject: "skill" | "removal" | "rules" | "purge" | "case";
  title: string;
  venue: VenueName;
  pull?: number;
  url?: string;
  /** All that approving it would approve. */
  show(): Promise<string>;
  approve(method?: MergeMethod): Promise<void>;
  reject?(): Promise<void>;
}

/** Only a host with a person at a terminal may act on these. No tool is given them. */
export async function waitingForReview(
  machine: Machine,
): Promise<{ waiting: Reviewable[]; warnings: string[] }> {
  const { remote } = machine.settings();
  const warnings: string[] = [];
  const team = remote === undefined ? undefined : await fetchOrWarn(machine, warnings);
  await advanceLocalProposals(machine);
  const teamVenue = team && venueOf(machine, team);
  if (team?.site && !teamVenue)
    warnings.push(`Pull requests on ${team.site.name} are not listed: ${NO_TOKEN}.`);

  const waiting = team && !team.site && team.unapproved.length > 0 ? [rulesChange(machine, team)] : [];
  for (const id of (await machine.state.purges.read()).requested) waiting.push(localPurge(machine, id));
  if (remote === undefined) waiting.push(...(await localCases(machine)));
  if (teamVenue) waiting.push(...(await peoplesChanges(machine, teamVenue)));
  for (const venue of [...(teamVenue ? [teamVenue] : []), await localVenue(machine)]) {
    const open = (await listProposals(venue)).filter(({ state }) => state === "open");
    waiting.push(
      ...[...groupBy(open.reverse(), ({ number }) => number).values()]
        .map(([proposal]) => proposal)
        .map((proposal) => reviewable(machine, venue, proposal)),
    );
  }
  return { waiting, warnings };
}

/** Open pull requests by people that purge a record, change the rules or upgrade the action. */
async function peoplesChanges(machine: Needs<"state">, venue: Venue): Promise<Reviewable[]> {
  const changes: Reviewable[] = [];
  for (const pull of await venue.listPulls()) {
    if (pull.state !== "open" || sameLogin(pull.author, venue.policyAt().bot)) continue;
    const start = await startOf(venue, pull).catch(() => undefined);
    const touched = start
      ? await differences(venue.repo, start, pull.head, [...RULE_PATHS, PATHS.action])
      : [];
    if (touched.length === 0) continue;
    const subject = touched.every(({ path }) => path === PATHS.purged) ? "purge" : "rules";
    changes.push({ ...reviewable(machine, venue, { ...pull, skill: "rules" }), subject });
  }
  return changes;
}

/** Local proposals can be reviewed offline. */
async function fetchOrWarn(
  machine: Needs<"options" | "settings" | "repo" | "state" | "progress">,
  warnings: string[],
): Promise<FetchedTeam | undefined> {
  try {
    return await fetchTeam(machine, await teamOf(machine));
  } catch (error) {
    if (!(error instanceof WikiSkillError && error.code === "remote-unreachable")) throw error;
    warnings.push(`Only local proposals are listed. ${error.message}`);
    return undefined;
  }
}

function reviewable(machine: Needs<"state">, venue: Venue, proposal: Proposal): Reviewable {
  const alone = (work: () => Promise<void>): Promise<void> => machine.state.withLock("proposals", work);
  return {
    name: proposal.skill,
    subject: proposal.branch === proposalBranch("revert", proposal.skill) ? "removal" : "skill",
    title: proposal.title,
    venue: venue.name,
    pull: proposal.number,
    url: proposal.url,
    // Anyone with write access can edit a body, so the diff is read from git.
    async show() {
      const start = (await startOf(venue, proposal)) ?? EMPTY_TREE;
      const isEdited =
        proposal.branch.startsWith("wikiskill/skill/") && !(await inspectBranch(venue, proposal.head)).isOurs;
      const warning = isEdited
        ? "\n**Its branch has been edited since, so the text and any verdict above are not about what you would merge.**\n"
        : "";
      return `${proposal.body}${warning}\n## The change\n\n${await patchBetween(venue.repo, start, proposal.head)}`;
    },
    approve: (method) => alone(() => venue.forge.merge(proposal, method)),
    reject: () => alone(() => venue.forge.close(proposal)),
  };
}

async function localCases(machine: Needs<"repo" | "state">): Promise<Reviewable[]> {
  const { cases: approved } = await machine.state.installs.read();
  const { cases } = await ruleFilesAt(machine.repo, REFS.local);
  return Object.entries(cases)
    .filter(([name, tree]) => approved[name] !== tree)
    .map(([name, tree]) => ({
      name,
      subject: "case" as const,
      title: `Add the evaluation case ${name}`,
      venue: VENUE.local,
      show: () => patchBetween(machine.repo, EMPTY_TREE, tree),
      approve: () =>
        machine.state.installs.update((stored) => ({ cases: { ...stored.cases, [name]: tree } })),
    }));
}

function localPurge(machine: Needs<"knowledge" | "state">, id: string): Reviewable {
  const settle = (isApproved: boolean): Promise<void> =>
    machine.state.purges.update(({ requested = [], approved = [] }) => ({
      requested: requested.filter((other) => other !== id),
      approved: isApproved ? [...approved, id] : approved,
    }));
  return {
    name: id,
    subject: "purge",
    title: `Purge record ${id}`,
    venue: VENUE.local,
    async show() {
      const entries = [
        ...(await machine.knowledge.records("local")),
        ...(await machine.knowledge.ledger()).ledger,
      ];
      return `Merging erases this for good:\n\n${formatJson(entries.find((entry) => entry.id === id) ?? {})}`;
    },
    approve: () => settle(true),
    reject: () => settle(false),
  };
}

function rulesChange(
  machine: Needs<"identity" | "repo" | "state">,
  { tip, trust, unapproved }: FetchedTeam,
): Reviewable {
  const { repo } = machine;
  return {
    name: "rules",
    subject: "rules",
    title: `Change ${unapproved.join("; ")}`,
    venue: VENUE.local,
    async show() {
      const files = await patchBetween(repo, EMPTY_TREE, tip, RULE_PATHS);
      return `The policy in force:\n\n${formatJson(rulesAt(trust).policy)}\nThe rules on the branch:\n\n${files}`;
    },
    async approve() {
      const files = await ruleFilesAt(repo, tip);
      const problem = policyProblem(files.policy);
      if (problem) throw new WikiSkillError("invalid-policy", problem);
      const { name } = await machine.identity.author();
      await machine.state.trust.update(() => ({
        trust: withApproval(trust, files, name, new Date().toISOString()),
      }));
    },
  };
}
