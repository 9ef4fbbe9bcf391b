import { join } from "node:path";
import { afterAll, beforeAll, describe, expect } from "vitest";
import { siteOf } from "../../src/app/approval/connection.ts";
import { describeForge } from "../approval/forge-contract.js";
import { tellTheStory } from "../approval/forge-story.js";
import { eventually, Gitea } from "../gitea/server.js";
import { browse, shows } from "../support/browser.js";
import { lesson, passingTheGate, SKILL } from "../support/lessons.js";
import { run, succeed } from "../support/programs.js";
import { test } from "../support/test.js";

const PROPOSAL = `wikiskill/skill/${SKILL}`;
let gitea;
beforeAll(async () => {
  gitea = await Gitea.start();
});
afterAll(() => gitea.stop());

describeForge("Gitea", async (_, machine) => {
  const { url } = await gitea.repository();
  gitea.signIn(machine, "alice");
  const options = { base: "main", token: gitea.tokens.alice, timeoutSeconds: 60 };
  return { url, forge: await siteOf({ remote: url, apiUrl: gitea.apiUrl }).connect(options) };
});

async function teamOn(world, ...flags) {
  const repository = await gitea.repository();
  const [alice, bob, bot] = ["alice", "bob", "bot"].map((user) => gitea.signIn(world.machine(user), user));
  const setUp = await alice.json("init", "--remote", repository.url, "--bot", "bot", ...flags);
  await bob.json("init", "--remote", repository.url);
  const runBot = () => bot.json("bot", "--remote", repository.url);
  return { ...repository, alice, bob, bot, setUp, runBot };
}

async function teamWithProposal(world, ...flags) {
  const team = await teamOn(world, ...flags);
  await team.bob.record(passingTheGate());
  await team.bob.json("sync");
  await team.runBot();
  return team;
}

const checksOf = async (machine) =>
  Object.fromEntries((await machine.attempt("doctor")).checks.map((check) => [check.name, check]));

describe.concurrent("a reviewer's merge installs, and a revert withdraws", () => {
  test.for([
    ["merge", []],
    ["squash", ["--protected"]],
    ["rebase", []],
    ["rebase-merge", ["--protected"]],
  ])("by %s %j", async ([method, flags], { world }) => {
    const team = await teamOn(world, ...flags);
    const merge = async (pull, Do) =>
      expect(await team.merge("alice", pull, { Do, delete_branch_after_merge: method === "squash" })).toBe(
        true,
      );
    // Nobody can push a revert to a protected branch.
    const revert = async () => {
      await team.bob.json("release", "rollback", SKILL, "--reason", "it loops");
      await merge((await team.runBot()).pullRequests[0], "merge");
    };
    await tellTheStory({ ...team, merge, revert: flags.length > 0 ? revert : undefined }, method);
  });

  test("by fast-forward, whatever is pushed to the kept branch afterwards", async ({ world }) => {
    const { alice, bot, url, api, merge } = await teamWithProposal(world);
    expect((await api("alice", "GET", "/pulls/1")).requested_reviewers).toMatchObject([{ login: "alice" }]);
    await api("alice", "POST", "/pulls/1/update?style=rebase");
    await eventually(async () => expect(await merge("alice", 1, { Do: "fast-forward-only" })).toBe(true));
    await bot.edit(url, { [`skills/${SKILL}/scripts/run.sh`]: "echo unreviewed" }, { branch: PROPOSAL });
    expect((await alice.json("sync")).installed).toEqual([SKILL]);
    expect((await alice.json("skill", "show", SKILL)).files).not.toContain("scripts/run.sh");
  });
});

describe.concurrent("nothing is installed by", () => {
  const expectWithheld = async (machine, reason) => {
    const { withheld } = await machine.json("sync");
    expect([machine.skills(), withheld]).toEqual([
      [],
      [{ skill: SKILL, reason: expect.stringMatching(reason) }],
    ]);
  };
  const pushMerge = (machine, url, ...flags) =>
    machine.edit(url, (git) =>
      git(
        "-c",
        "user.email=alice@example.invalid",
        "merge",
        "--quiet",
        "--no-edit",
        ...flags,
        `origin/${PROPOSAL}`,
      ),
    );
  const untilMerged = (api) =>
    eventually(async () => expect((await api("alice", "GET", "/pulls/1")).merged_by?.login).toBe("alice"));

  test.for([
    ["bot", /merged by the bot/],
    ["bob", /bob, who was not a reviewer/],
  ])("%s's merge", async ([user, reason], { world }) => {
    const { alice, merge } = await teamWithProposal(world);
    expect(await merge(user, 1)).toBe(true);
    await expectWithheld(alice, reason);
  });

  test("a push that Gitea does not notice", async ({ world }) => {
    const { alice, bot, url } = await teamWithProposal(world);
    await pushMerge(bot, url, "--no-ff");
    await expectWithheld(alice, /no reviewer has merged/);
  });

  test.for(["bot", "alice"])(
    "%s's push that Gitea credits to the reviewer as a merge",
    async (user, { world }) => {
      const team = await teamWithProposal(world);
      await team.api("alice", "PATCH", "", {
        has_pull_requests: true,
        allow_manual_merge: true,
        autodetect_manual_merge: user === "bot",
      });
      const commit = await pushMerge(team[user], team.url, "--no-ff");
      await eventually(async () =>
        expect(JSON.stringify(await team.api("alice", "GET", "/activities/feeds"))).toContain(commit),
      );
      expect((await checksOf(team.bob)).proof.detail).toContain("Manual merges are allowed");
      if (user === "alice") await team.merge("alice", 1, { Do: "manually-merged", MergeCommitID: commit });
      await untilMerged(team.api);
      await expectWithheld(team.bob, /nobody merged it/);
    },
  );

  test("a scheduled merge that took later commits, behind two pages of line comments", async ({ world }) => {
    const { alice, bot, url, api, merge } = await teamWithProposal(world);
    const comment = { path: `skills/${SKILL}/SKILL.md`, body: "A note", new_position: 1 };
    await api("bot", "POST", "/pulls/1/reviews", {
      event: "COMMENT",
      body: "Notes",
      comments: Array(100).fill(comment),
    });
    await api("alice", "POST", "/branch_protections", {
      rule_name: "main",
      enable_push: true,
      enable_status_check: true,
      status_check_contexts: ["ci"],
    });
    expect(await merge("alice", 1, { merge_when_checks_succeed: true })).toBe(false);
    const head = await bot.edit(
      url,
      { [`skills/${SKILL}/scripts/run.sh`]: "echo unreviewed" },
      { branch: PROPOSAL },
    );
    await eventually(async () => {
      await api("bot", "POST", `/statuses/${head}`, { context: "ci", state: "success" });
      expect((await api("alice", "GET", "/pulls/1")).merged).toBe(true);
    });
    await expectWithheld(alice, /scheduled before its last commits/);
  });

  test("anyone but a reviewer, on a protected branch", async ({ world }) => {
    const { alice, bot, url, merge } = await teamWithProposal(world, "--protected");
    expect([await merge("bot", 1), await merge("bob", 1)]).toEqual([false, false]);
    for (const machine of [alice, bot])
      await expect(pushMerge(machine, url, "--no-ff")).rejects.toThrow(/protected/);
    expect(await checksOf(alice)).toMatchObject({
      proof: { status: "ok" },
      protections: { status: "ok" },
      bot: { status: "ok" },
    });
    expect(alice.skills()).toEqual([]);
  });
});

describe.concurrent("on Gitea", () => {
  test("init refuses a public repository, and writes a workflow that runs the bot", async ({ world }) => {
    const { alice, url, setUp, api } = await teamOn(world);
    const open = await gitea.repository({ private: false });
    const carol = gitea.signIn(world.machine("carol"), "alice");
    expect((await carol.attempt("init", "--remote", open.url, "--bot", "bot")).error).toContain("is public");
    expect(setUp).toMatchObject({ forge: "Gitea", rulesets: [{ merge_whitelist_usernames: ["alice"] }] });

    await alice.record(passingTheGate());
    await alice.json("sync");
    await alice.git("clone", "--quiet", url, "checkout");
    const cwd = join(alice.cwd, "checkout");
    const workflow = await alice.git("-C", cwd, "show", "HEAD:.gitea/workflows/wikiskill.yml");
    expect(await run("actionlint", [".gitea/workflows/wikiskill.yml"], { cwd })).toMatchObject({
      code: 0,
      stdout: "",
    });
    expect(workflow).toContain("github.actor != 'bot'");
    const env = {
      ...alice.env,
      WIKISKILL_TOKEN: gitea.tokens.bot,
      GITHUB_SERVER_URL: `${gitea.origin}/`,
      GITHUB_REPOSITORY: /alice\/[\w-]+/.exec(url)[0],
    };
    expect(await succeed("sh", ["-c", /- run: (.*)/.exec(workflow)[1]], { cwd, env })).toContain(
      `opened: ${SKILL}`,
    );

    const { body, html_url } = await api("alice", "GET", "/pulls/1");
    for (const link of [html_url, ...body.match(/(?<=\]\()http[^)]+/g)])
      expect([link, (await gitea.open(link)).status]).toEqual([link, 200]);
  });

  test("a team with no bot gains one, and then upgrades and purges by pull request", async ({ world }) => {
    const { url, api, merge } = await gitea.repository();
    const [alice, bot] = ["alice", "bot"].map((user) => gitea.signIn(world.machine(user), user));
    expect((await alice.json("init", "--remote", url)).warnings.join()).toContain("init --bot LOGIN");
    const { id } = await alice.record(lesson());
    expect((await alice.json("init", "--bot", "bot", "--protected")).steps[0]).toContain(
      "wikiskill-approve-1",
    );
    await merge("alice", 1);
    await api("alice", "PUT", "/topics/wikiskill-approve-1");

    expect((await alice.json("upgrade")).files).toContain(".gitea/workflows/wikiskill.yml");
    await merge("alice", 2);
    expect((await alice.json("upgrade")).upToDate).toBe(true);
    expect((await alice.json("purge", id)).steps.join()).toContain("Gitea's administrator");
    await merge("alice", 3);
    await bot.json("bot", "--remote", url);
    await alice.json("sync");
    expect((await alice.json("status")).records).toBe(0);
    expect((await checksOf(alice)).policy.detail).toContain("alice is the only reviewer");
  });
});

test("the dashboard's links open on the real server", async ({ world }) => {
  const { alice, merge } = await teamWithProposal(world);
  await alice.json("sync");
  const { page, go, main } = await browse(alice);
  await gitea.signInBrowser(page.context());
  const pageBehind = async (name) => {
    const [opened] = await Promise.all([
      page.context().waitForEvent("page"),
      page.getByRole("link", { name }).click(),
    ]);
    await opened.waitForURL(`${gitea.origin}/**`, { waitUntil: "domcontentloaded" });
    const text = await opened.locator("body").innerText();
    await opened.close();
    return text;
  };
  expect(await pageBehind("Pull request 1")).toMatch(
    new RegExp(`Publish skill ${SKILL}[^]*What came of the lesson`),
  );
  await go("pattern?id=stale-lockfile");
  expect(await pageBehind("Link for teammates")).toMatch(/npm ci rejects the lockfile[\s\S]*What to do/);
  await merge("alice", 1, { Do: "merge" });
  await alice.json("sync");
  await go(`skill?name=${SKILL}`);
  await shows(main, "approved by alice");
  expect(await pageBehind("Link for teammates")).toContain("SKILL.md");
});
