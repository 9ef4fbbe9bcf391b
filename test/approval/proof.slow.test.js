import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { USERS } from "../github/server.js";
import { passingTheGate, SKILL, skillFile } from "../support/lessons.js";
import { writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";

const FILE = `skills/${SKILL}/SKILL.md`;
const POLICY = ".github/wikiskill/policy.json";
const withheld = async (machine) =>
  (await machine.attempt("sync")).withheld.map(({ skill, reason }) => `${skill}: ${reason}`).join("\n");

/** Merges a second version of the skill. */
async function publishUpdate(world, { repo, alice }) {
  await alice.json("propose", "draft", "stale-lockfile", "--instructions", "Version two.");
  await alice.json("release", "publish", SKILL);
  await world.action();
  return repo.merge(repo.pulls.at(-1), USERS.alice);
}

describe.concurrent("a reviewer's merge", () => {
  test.for(["merge", "squash", "rebase"])(
    "by %s installs, and git revert withdraws",
    async (method, { world }) => {
      const { github, repo, alice, pull } = await world.teamWithProposal();
      const commit = repo.merge(pull, USERS.alice, method);
      repo.git("branch", "--delete", "--force", pull.branch);
      const reader = await world.joined("reader");
      expect(reader.skills()).toEqual([SKILL]);

      const calls = github.calls.length;
      expect(await reader.json("sync")).toMatchObject({ installed: [], withheld: [] });
      await alice.edit(github.url, (git) =>
        git("revert", "--no-edit", ...(method === "merge" ? ["-m", "1"] : []), commit),
      );
      expect((await reader.json("sync")).withdrawn).toEqual([SKILL]);
      expect([reader.skills(), github.calls.length]).toEqual([[], calls]);
    },
  );

  test("still counts after a colleague's pull moves it off the first-parent line", async ({ world }) => {
    const { github, repo, alice, pull } = await world.teamWithProposal();
    await alice.edit(github.url, async (git) => {
      await git("commit", "--allow-empty", "--message", "Mine");
      repo.merge(pull, USERS.alice);
      await git("pull", "--no-rebase", "--no-edit");
    });
    expect((await alice.json("sync")).installed).toEqual([SKILL]);
  });

  test("proves only the skill that its diff showed", async ({ world }) => {
    const { github, repo, alice } = await world.team({ lessons: passingTheGate() });
    await alice.edit(github.url, { "skills/stowaway/SKILL.md": skillFile("stowaway") });
    await world.action();
    const [review, publish] = repo.pulls;
    expect(repo.files("skills/stowaway", publish.head)).toHaveLength(1);
    repo.merge(publish, USERS.alice);
    await alice.json("sync");
    expect(alice.skills()).toEqual([SKILL]);

    expect(review).toMatchObject({
      title: "Review skill stowaway",
      body: expect.stringContaining(skillFile("stowaway")),
    });
    repo.merge(review, USERS.alice);
    expect((await alice.json("sync")).installed).toEqual(["stowaway"]);
  });

  test("is not faked by pushing the commits, with another on top", async ({ world }) => {
    const { github, repo, alice, pull } = await world.teamWithProposal();
    await alice.edit(github.url, (git) => git("merge", "--no-ff", "--no-edit", `origin/${pull.branch}`));
    // What GitHub gives as the merge commit of such a push is not documented, so try the other candidate too.
    pull.mergeCommit = repo.git("rev-parse", "main");
    expect(await withheld(alice)).toContain("pushed to the branch");

    const entry = repo.activity.shift();
    expect(await withheld(alice)).toContain("cannot be checked");
    repo.activity.at(-1).timestamp = "2020-01-01T00:00:00Z";
    pull.closedAt = "2020-06-01T00:00:00Z";
    expect(await withheld(alice)).toContain("pushed to the branch");
    expect([entry.activity_type, alice.skills()]).toEqual(["push", []]);
  });
});

describe.concurrent("a skill that was installed", () => {
  test("stays as it was approved when someone edits it on the branch", async ({ world }) => {
    const { github, alice } = await world.teamWithSkill();
    const approved = alice.skillText(SKILL);
    const edit = await alice.edit(github.url, { [FILE]: skillFile(SKILL, "Tampered.") });
    expect(await withheld(alice)).toContain("no reviewer has merged");
    expect(alice.skillText(SKILL)).toBe(approved);
    await alice.edit(github.url, (git) => git("revert", "--no-edit", edit));
    expect(await alice.json("sync")).toMatchObject({ withdrawn: [], withheld: [] });
  });

  test("does not return by reverting its revert, even on a machine that slept through both", async ({
    world,
  }) => {
    const { github, alice, pull } = await world.teamWithSkill();
    await alice.edit(github.url, async (git) => {
      await git("revert", "--no-edit", pull.mergeCommit);
      await git("revert", "--no-edit", "HEAD");
    });
    expect([await withheld(alice), alice.skills()]).toEqual([`${SKILL}: pull request 1 was reverted`, []]);
  });

  test("goes with GitHub's Revert button, and a person's edits to it are saved", async ({ world }) => {
    const { github, repo, alice, pull } = await world.teamWithSkill();
    writeFiles(alice.skillDir, { [`${SKILL}/SKILL.md`]: "My edits" });
    await alice.json("sync");
    expect(alice.skillText(SKILL)).toBe("My edits");

    await alice.edit(github.url, (git) => git("revert", "--no-edit", pull.mergeCommit), { to: "revert-1" });
    repo.merge(repo.open(USERS.alice, { head: "revert-1" }), USERS.alice, "merge");
    const { withdrawn, warnings } = await alice.json("sync");
    expect(withdrawn).toEqual([SKILL]);
    expect(readFileSync(join(/now in (.*)\.$/.exec(warnings[0])[1], "SKILL.md"), "utf8")).toBe("My edits");
    await world.action();
    expect([repo.pulls.length, repo.read("knowledge/skill-impact.md")]).toEqual([
      2,
      expect.stringContaining("reverted by alice"),
    ]);
  });

  test("is switched off at once by a rollback, offline, and everywhere by the merge of its revert", async ({
    world,
  }) => {
    const { github, repo, alice } = await world.teamWithSkill();
    const bob = await world.joined("bob");
    expect(await bob.json("release", "rollback", SKILL, "--dry-run")).toMatchObject({
      dryRun: true,
      removed: false,
    });
    const lift = github.disturb(/./, { status: 503 });
    expect(await bob.json("release", "rollback", "stale-lockfile", "--reason", "It loops.")).toMatchObject({
      removed: true,
      warnings: [expect.stringContaining("next sync")],
    });
    lift();
    expect([await withheld(bob), bob.skills()]).toEqual([expect.stringContaining("switched off"), []]);

    await world.action();
    expect(repo.pulls[1]).toMatchObject({
      title: `Roll back skill ${SKILL}`,
      body: expect.stringContaining("bob: It loops."),
    });
    expect(alice.skills()).toEqual([SKILL]);
    repo.merge(repo.pulls[1], USERS.alice);
    await world.action();
    expect([(await alice.json("sync")).withdrawn, repo.pulls.length]).toEqual([[SKILL], 2]);
    const story = (await alice.json("audit", SKILL)).events.map(({ actor, event }) => `${actor} ${event}`);
    expect(story.slice(-4)).toEqual([
      "bob requested",
      "github-actions[bot] proposed",
      "alice merged",
      "alice reverted",
    ]);
  });

  test("stays if a person closes the rollback, and can be switched on again", async ({ world }) => {
    const { repo, alice } = await world.teamWithSkill();
    await alice.json("release", "rollback", SKILL);
    await world.action();
    repo.close(repo.pulls[1]);
    await world.action();
    expect(repo.pulls).toHaveLength(2);
    expect((await alice.json("skill", "enable", SKILL)).installed).toEqual([SKILL]);
  });

  test("rolls back to its earlier version, and then away, each time in the right name", async ({ world }) => {
    const team = await world.teamWithSkill();
    const { repo, alice } = team;
    const first = alice.skillText(SKILL);
    await publishUpdate(world, team);
    await alice.json("sync");
    expect(alice.skillText(SKILL)).toContain("Version two.");
    const rollBack = async (user, method) => {
      await alice.json("release", "rollback", SKILL, "--reason", `the reason of ${user.login}`);
      await world.action();
      repo.merge(repo.pulls.at(-1), user, method);
      await world.action();
      await alice.json("sync");
    };
    await rollBack(USERS.alice, "squash");
    expect(alice.skillText(SKILL)).toBe(first);

    await rollBack(USERS.bob, "merge");
    const reverts = (await alice.json("audit", SKILL)).events.filter(({ event }) => event === "reverted");
    expect(reverts).toMatchObject([
      { pull: 2, actor: "alice" },
      { pull: 1, actor: "bob" },
    ]);
    expect(await alice.text("skill", "list")).toContain("taken back by bob: the reason of bob");
  });
});

describe.concurrent("when the answer is not known", () => {
  test("nothing new is installed, the old version stays, and nothing is remembered", async ({ world }) => {
    const team = await world.teamWithSkill();
    const { github, alice } = team;
    await publishUpdate(world, team);
    for (const status of [401, 403, 500]) {
      const lift = github.disturb(/\/api\//, { status });
      expect(await withheld(alice)).toMatch(new RegExp(`cannot be checked: .*${status}`));
      expect(alice.skillText(SKILL)).not.toContain("Version two.");
      lift();
    }
    expect((await alice.json("sync")).installed).toEqual([SKILL]);
  });

  test("a machine with no token installs only if it opts into trusting the branch", async ({ world }) => {
    await world.teamWithSkill();
    const bob = await world.joined("bob", { token: null });
    expect([await withheld(bob), bob.skills()]).toEqual([
      expect.stringContaining("no token for the forge"),
      [],
    ]);
    await bob.json("config", "set", "trustProtectedBranch", "true");
    expect((await bob.json("sync")).installed).toEqual([SKILL]);
    await bob.json("config", "unset", "trustProtectedBranch");
    expect((await bob.json("sync")).withdrawn).toEqual([SKILL]);
  });
});

describe.concurrent("the policy", () => {
  test("changes only by a reviewer's merge, and judges each merge as of its time", async ({ world }) => {
    const { github, repo, alice, pull } = await world.teamWithProposal();
    const change = async (reviewers, merger) => {
      await alice.edit(
        github.url,
        { [POLICY]: `\ufeff${JSON.stringify({ reviewers })}\r\n` },
        { to: "policy" },
      );
      // GitHub's times are whole seconds.
      await new Promise((resolve) => setTimeout(resolve, 1000));
      repo.merge(repo.open(USERS.bob, { head: "policy" }), merger);
    };
    const pushed = await alice.edit(github.url, { [POLICY]: JSON.stringify({ reviewers: ["bob"] }) });
    repo.merge(pull, USERS.bob);
    expect(await alice.json("sync")).toMatchObject({
      withheld: [{ reason: expect.stringContaining("bob, who was not a reviewer") }],
      warnings: [expect.stringContaining("not in force (reviewers")],
    });
    await alice.edit(github.url, (git) => git("revert", "--no-edit", pushed));
    await change(["alice", "BOB"], USERS.alice);
    expect(await withheld(alice)).toContain("was not a reviewer");

    await world.action();
    repo.merge(repo.pulls.at(-1), USERS.bob);
    await change(["alice"], USERS.alice);
    const newcomer = await world.joined("reader");
    expect(newcomer.skills()).toEqual([SKILL]);
  });

  test("is not replaced by merging in a history that starts with another", async ({ world }) => {
    const { github, alice } = await world.team();
    await alice.edit(github.url, async (git, dir) => {
      await git("checkout", "--quiet", "--orphan", "other");
      writeFiles(dir, { [POLICY]: JSON.stringify({ reviewers: ["bob"] }) });
      await git("commit", "--all", "--message", "Older", "--date", "2001-01-01");
      await git("merge", "--allow-unrelated-histories", "--strategy", "ours", "--no-edit", "main");
    });
    expect((await world.machine("bob").attempt("init", "--remote", github.url)).error).toContain(
      "two origins",
    );
    expect((await alice.json("sync")).warnings).toEqual([expect.stringContaining("not in force")]);
  });
});

test("skills go into every configured folder, and never over a person's own", async ({ world }) => {
  const { repo, alice, pull } = await world.teamWithProposal();
  const [second, third] = [alice.folder("second"), alice.folder("third")];
  writeFiles(alice.skillDir, { [`${SKILL}/SKILL.md`]: "Mine" });
  await alice.json("config", "set", "skillDirs", JSON.stringify([alice.skillDir, second, third]));
  repo.merge(pull, USERS.alice);
  expect(await withheld(alice)).toContain("did not install");
  expect([second, third].map((dir) => readdirSync(dir))).toEqual([[SKILL], [SKILL]]);

  await alice.json("config", "set", "skillDirs", second);
  await alice.json("skill", "disable", SKILL);
  expect([alice.skillText(SKILL), readdirSync(second), readdirSync(third)]).toEqual(["Mine", [], []]);
});
