import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect } from "vitest";
import { USERS } from "../github/server.js";
import { lesson, SKILL } from "../support/lessons.js";
import { test } from "../support/test.js";

const FILE = `skills/${SKILL}/SKILL.md`;
const POLICY = ".github/wikiskill/policy.json";

async function publishUpdate(world, { repo, alice }, instructions) {
  await alice.json("propose", "draft", "stale-lockfile", "--instructions", instructions);
  await alice.json("release", "publish", SKILL);
  await world.action();
  return repo.merge(repo.pulls.at(-1), USERS.alice);
}

async function changePolicy({ github, repo, alice }, change, mergedBy = USERS.alice) {
  const branch = repo.defaultBranch;
  const head = `policy-${repo.pulls.length}`;
  const policy = JSON.stringify({ ...JSON.parse(repo.read(POLICY, branch)), ...change });
  await alice.edit(github.url, { [POLICY]: policy }, { branch, to: head });
  const pull = repo.open(USERS.bob, { head });
  repo.merge(pull, mergedBy);
  return pull;
}

const policyCheck = async (machine) =>
  (await machine.attempt("doctor")).checks.find(({ name }) => name === "policy");

describe.concurrent("the forge's record outranks the branch", () => {
  test("a force push does not revive a skill that was rolled back", async ({ world }) => {
    const { alice, repo, github } = await world.teamWithSkill();
    const bob = await world.joined("bob");
    const old = repo.git("rev-parse", "main");
    await alice.json("release", "rollback", SKILL);
    await world.action();
    repo.merge(repo.pulls[1], USERS.alice);
    await bob.edit(github.url, (git) => git("reset", "--hard", old));
    await bob.attempt("sync");
    expect(bob.skills()).toEqual([]);
    expect((await world.joined("reader")).skills()).toEqual([]);
  });

  test("one commit that reverts two versions takes both back", async ({ world }) => {
    const team = await world.teamWithSkill();
    const { alice, github } = team;
    const first = alice.skillText(SKILL);
    const second = await publishUpdate(world, team, "Version two.");
    const third = await publishUpdate(world, team, "Version three.");
    await alice.json("sync");
    const revert = await alice.edit(github.url, (git) => git("revert", "--no-commit", third, second));
    await alice.edit(github.url, (git) => git("revert", "--no-edit", revert));
    await alice.attempt("sync");
    expect(alice.skillText(SKILL)).toBe(first);
  });

  test("renaming the default branch keeps the skills and the rules", async ({ world }) => {
    const team = await world.teamWithSkill();
    await changePolicy(team, { reviewers: ["alice", "bob"] });
    await sleep(1000);
    team.repo.renameDefaultBranch("trunk");
    await world.action();
    expect(await team.alice.json("sync")).toMatchObject({ withdrawn: [], warnings: [] });
    const reader = await world.joined("reader");
    expect(reader.skills()).toEqual([SKILL]);
    expect(JSON.stringify(await policyCheck(reader))).toContain("Reviewers: alice, bob");
  });

  test("a merged edit changes nothing until the bot's proposal of it is merged", async ({ world }) => {
    const team = await world.teamWithSkill();
    const { alice, repo, github } = team;
    const approved = alice.skillText(SKILL);
    await alice.edit(github.url, { [FILE]: `${approved}One more line.\n` }, { to: "edit" });
    repo.merge(repo.open(USERS.bob, { head: "edit" }), USERS.alice);
    await world.action();
    expect((await alice.attempt("sync")).withdrawn).toEqual([]);
    expect((await world.joined("reader")).skillText(SKILL)).toBe(approved);
    repo.merge(repo.pulls.at(-1), USERS.alice);
    await alice.json("sync");
    expect(alice.skillText(SKILL)).toContain("One more line.");
  });
});

describe.concurrent("a lone reviewer", () => {
  test("is warned of, and can be replaced by an administrator's word", async ({ world }) => {
    const team = await world.team();
    expect(JSON.stringify(await policyCheck(team.alice))).toContain("is the only reviewer");
    const pull = await changePolicy(team, { reviewers: ["bob", "reader"] }, USERS.bob);
    const reader = await world.joined("reader");
    expect(JSON.stringify(await policyCheck(reader))).toContain("not in force");
    team.repo.topics.push(`wikiskill-approve-${pull.number}`);
    expect(JSON.stringify(await policyCheck(reader))).toContain("Reviewers: bob, reader");
  });

  test("can merge their own pull request in the protected layout, and a teammate cannot", async ({
    world,
  }) => {
    const { alice, repo, github, setUp } = await world.team({ flags: ["--protected"] });
    for (const ruleset of setUp.rulesets) repo.importRuleset(ruleset);
    await alice.edit(github.url, { ".github/wikiskill/rubric.md": "frozen: true\n" }, { to: "rubric" });
    const pull = repo.open(USERS.alice, { head: "rubric" });
    expect(() => repo.merge(pull, USERS.bob)).toThrow("not mergeable");
    repo.merge(pull, USERS.alice);
    expect((await alice.json("sync")).warnings).toEqual([]);
  });
});

describe.concurrent("the Action", () => {
  test("asks about a change of the rules only once", async ({ world }) => {
    const team = await world.team({ lessons: [lesson()] });
    for (const maxOpenProposals of [4, 5, 6]) await changePolicy(team, { maxOpenProposals });
    await world.action();
    const before = team.github.calls.length;
    await world.action();
    const routes = team.github.calls.slice(before).map(({ route }) => route);
    expect(new Set(routes)).toEqual(new Set(["GET /repos/{owner}/{repo}/pulls"]));
  });

  test("compiles the wiki while the API is down", async ({ world }) => {
    const team = await world.team({ lessons: [lesson()] });
    await changePolicy(team, { maxOpenProposals: 4 });
    team.github.disturb(/\/api\//, { status: 403 });
    expect((await world.tryAction()).code).toBe(1);
    expect(team.repo.read("knowledge/index.md")).toContain("npm ci rejects the lockfile");
  });

  test("runs on the policy's runner, and doctor fails until it has run", async ({ world }) => {
    const { alice, repo } = await world.team({ flags: ["--runner", "self-hosted"] });
    expect(repo.read(".github/workflows/wikiskill.yml")).toMatch(/runs-on: "?self-hosted/);
    expect(JSON.stringify(await alice.attempt("doctor"))).toContain("never finished a run");
    await world.action();
    expect((await alice.attempt("doctor")).ok).toBe(true);
  });

  test("deletes a spent branch", async ({ world }) => {
    const { repo, pull } = await world.teamWithSkill();
    await world.action();
    expect([...repo.branches().keys()]).not.toContain(pull.branch);
  });
});

test("doctor names a rule that no record can meet", async ({ world }) => {
  const { alice, repo } = await world.team();
  repo.importRuleset({
    conditions: { ref_name: { include: ["refs/heads/main"] } },
    rules: [{ type: "required_signatures" }],
  });
  expect(JSON.stringify(await alice.attempt("doctor"))).toContain("No record can meet these rules");
});
