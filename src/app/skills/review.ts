import { patchBetween } from "../../git/history.ts";
import { EMPTY_TREE } from "../../git/objects.ts";
import { REFS } from "../../git/refs.ts";
import { groupBy } from "../../model/collections.ts";
import { WikiSkillError } from "../../model/errors.ts";
import type { VenueName } from "../../model/ledger.ts";
import type { MergeMethod } from "../../model/pulls.ts";
import { formatJson } from "../../model/text.ts";
import { policyProblem, rulesAt, withApproval } from "../../rules/approval/rules-in-force.ts";
import { withLock } from "../../system/lock.ts";
import { type FetchedTeam, fetchTeam, NO_TOKEN, teamOf, venueOf } from "../approval/connection.ts";
import { RULE_PATHS, ruleFilesAt } from "../approval/trust.ts";
import { listProposals, localVenue, type Proposal, startOf, type Venue } from "../approval/venue.ts";
import type { Machine } from "../machine/machine.ts";
import { advanceLocalProposals } from "../proposals/local.ts";

/** Something that waits for a person's yes or no. */
export interface Reviewable {
  /** A skill, `rules`, or the id of a record to purge. */
  name: string;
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
  const { remote } = await machine.settings();
  const warnings: string[] = [];
  const team = remote === undefined ? undefined : await fetchOrWarn(machine, warnings);
  await advanceLocalProposals(machine);
  const github = team && venueOf(machine, team);
  if (team?.address && !github) warnings.push(`Pull requests on GitHub are not listed: ${NO_TOKEN}.`);

  const waiting = team && !team.address && team.unapproved.length > 0 ? [rulesChange(machine, team)] : [];
  for (const id of (await machine.store.purges.read()).requested) waiting.push(localPurge(machine, id));
  if (remote === undefined) waiting.push(...(await localCases(machine)));
  for (const venue of [...(github ? [github] : []), await localVenue(machine)]) {
    const open = (await listProposals(venue)).filter(({ state }) => state === "open");
    waiting.push(
      ...[...groupBy(open.reverse(), ({ number }) => number).values()]
        .map(([proposal]) => proposal)
        .map((proposal) => reviewable(machine, venue, proposal)),
    );
  }
  return { waiting, warnings };
}

/** Local proposals can be reviewed offline. */
async function fetchOrWarn(machine: Machine, warnings: string[]): Promise<FetchedTeam | undefined> {
  try {
    return await fetchTeam(machine, await teamOf(machine));
  } catch (error) {
    if (!(error instanceof WikiSkillError && error.code === "remote-unreachable")) throw error;
    warnings.push(`Only local proposals are listed. ${error.message}`);
    return undefined;
  }
}

function reviewable(machine: Machine, venue: Venue, proposal: Proposal): Reviewable {
  const alone = (work: () => Promise<void>): Promise<void> => withLock(machine.store, "proposals", work);
  return {
    name: proposal.skill,
    title: proposal.title,
    venue: venue.name,
    pull: proposal.number,
    url: proposal.url,
    // Anyone with write access can edit a body, so the diff is read from git.
    async show() {
      const start = (await startOf(venue, proposal)) ?? EMPTY_TREE;
      return `${proposal.body}\n## The change\n\n${await patchBetween(venue.repo, start, proposal.head)}`;
    },
    approve: (method) => alone(() => venue.pulls.merge(proposal, method)),
    reject: () => alone(() => venue.pulls.close(proposal)),
  };
}

async function localCases({ store }: Machine): Promise<Reviewable[]> {
  const [{ cases: approved }, { cases }] = [
    await store.installs.read(),
    await ruleFilesAt(store.repo, REFS.local),
  ];
  return Object.entries(cases)
    .filter(([name, tree]) => approved[name] !== tree)
    .map(([name, tree]) => ({
      name,
      title: `Add the evaluation case ${name}`,
      venue: "local",
      show: () => patchBetween(store.repo, EMPTY_TREE, tree),
      approve: () => store.installs.update((stored) => ({ cases: { ...stored.cases, [name]: tree } })),
    }));
}

function localPurge(machine: Machine, id: string): Reviewable {
  const settle = (isApproved: boolean): Promise<void> =>
    machine.store.purges.update(({ requested = [], approved = [] }) => ({
      requested: requested.filter((other) => other !== id),
      approved: isApproved ? [...approved, id] : approved,
    }));
  return {
    name: id,
    title: `Purge record ${id}`,
    venue: "local",
    async show() {
      const entries = [...(await machine.records("local")), ...(await machine.ledger()).ledger];
      return `Merging erases this for good:\n\n${formatJson(entries.find((entry) => entry.id === id) ?? {})}`;
    },
    approve: () => settle(true),
    reject: () => settle(false),
  };
}

function rulesChange(machine: Machine, { tip, trust, unapproved }: FetchedTeam): Reviewable {
  const { repo } = machine.store;
  return {
    name: "rules",
    title: `Change ${unapproved.join("; ")}`,
    venue: "local",
    async show() {
      const files = await patchBetween(repo, EMPTY_TREE, tip, RULE_PATHS);
      return `The policy in force:\n\n${formatJson(rulesAt(trust).policy)}\nThe rules on the branch:\n\n${files}`;
    },
    async approve() {
      const files = await ruleFilesAt(repo, tip);
      const problem = policyProblem(files.policy);
      if (problem) throw new WikiSkillError("invalid-policy", problem);
      const { name } = await machine.author();
      await machine.store.trust.update(() => ({
        trust: withApproval(trust, files, name, new Date().toISOString()),
      }));
    },
  };
}
