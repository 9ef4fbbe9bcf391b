import { expect } from "vitest";
import { agains, passingTheGate, SKILL, skillFile } from "../support/lessons.js";
import { atTerminal } from "../support/terminal.js";
import { test } from "../support/test.js";

test("without GitHub, a person merges, closes and rolls back at the terminal", async ({ world, machine }) => {
  await machine.record([...passingTheGate(), ...agains("tar-not-gzip", 4)]);
  const { screen } = await atTerminal(machine, ["review"], ["what?", "m", "c"]);
  expect(screen).toMatch(
    /## Evidence[\s\S]*\+name: wikiskill-stale-lockfile[\s\S]*Installed wikiskill-stale-lockfile/,
  );
  expect(machine.skills()).toEqual([SKILL]);
  expect((await machine.json("skill", "list")).skills).toMatchObject([
    { state: "installed" },
    { name: "wikiskill-tar-not-gzip", state: "rejected" },
  ]);
  expect(await machine.text("audit", SKILL)).toContain(
    "merged by alice; this approval counts on this machine alone",
  );

  // The approval outlasts joining a team, and goes no further than this machine.
  const remote = await world.bareRemote();
  await machine.json("init", "--remote", remote);
  await machine.json("share", "--all");
  await machine.json("sync");
  const bob = world.machine("bob");
  await bob.json("init", "--remote", remote);
  expect([machine.skills(), bob.skills()]).toEqual([[SKILL], []]);

  expect((await machine.json("release", "rollback", SKILL)).removed).toBe(true);
  await atTerminal(machine, ["review"], ["m"]);
  expect((await machine.json("review", "--list")).proposals).toEqual([]);
  expect([machine.skills(), await machine.inStore("ls-tree", "local", "skills")]).toEqual([[], ""]);
  expect(await machine.inStore("fsck", "--strict", "--no-dangling")).toBe("");
});

test("without GitHub, a rollback of a shared draft is offered to every machine that approved it", async ({
  world,
  machine,
}) => {
  const [remote, bob] = [await world.bareRemote(), world.machine("bob")];
  await machine.json("init", "--remote", remote);
  await machine.record(passingTheGate());
  await machine.json("propose", "draft", "stale-lockfile");
  await machine.json("release", "publish", SKILL);
  await bob.json("init", "--remote", remote);
  for (const each of [machine, bob]) await atTerminal(each, ["review"], ["m"]);

  await machine.json("release", "rollback", SKILL);
  await bob.json("sync");
  expect(bob.skills()).toEqual([SKILL]);
  const { screen } = await atTerminal(bob, ["review"], ["m"]);
  expect(screen).toContain(`Merging removes \`${SKILL}\` from this machine`);
  expect([machine.skills(), bob.skills()]).toEqual([[], []]);
});

test("without GitHub, a change to the rules waits for each machine's review", async ({ world, machine }) => {
  const remote = await world.bareRemote();
  await machine.json("init", "--remote", remote);
  await machine.edit(remote, {
    ".github/wikiskill/policy.json": JSON.stringify({ compiler: "machines", gate: { evidence: 2 } }),
  });
  const threshold = async () => (await machine.json("propose", "status")).thresholds.minRepeat;
  expect([(await machine.json("sync")).warnings, await threshold()]).toEqual([
    [expect.stringContaining("wikiskill review")],
    5,
  ]);
  await atTerminal(machine, ["review"], ["m"]);
  expect([(await machine.json("sync")).warnings, await threshold()]).toEqual([[], 2]);
});

test("on GitHub, review merges the real pull request, but not one that changed since it was shown", async ({
  world,
}) => {
  const { github, alice, pull } = await world.teamWithProposal();
  const swap = () =>
    alice
      .edit(
        github.url,
        { [`skills/${SKILL}/SKILL.md`]: skillFile(SKILL, "Swapped.") },
        { branch: pull.branch },
      )
      .then(() => "m");
  expect(await atTerminal(alice, ["review", SKILL], [swap])).toEqual({
    code: 1,
    screen: expect.stringContaining("changed after you saw it"),
  });
  expect(pull.state).toBe("open");

  expect((await atTerminal(alice, ["review", "stale-lockfile"], ["m"])).screen).toContain("+Swapped.");
  expect([pull.mergedBy.login, alice.skills()]).toEqual(["alice", [SKILL]]);
});

test("on GitHub, review closes the real pull request", async ({ world }) => {
  const { repo, alice, pull } = await world.teamWithProposal();
  await atTerminal(alice, ["review"], ["c"]);
  await world.action();
  expect([pull.state, repo.read("knowledge/skill-impact.md")]).toEqual([
    "closed",
    expect.stringContaining("**Rejected.**"),
  ]);
});
