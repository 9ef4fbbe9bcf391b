import { renameSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { USERS } from "../github/server.js";
import { lesson, passingTheGate, SKILL } from "../support/lessons.js";
import { PROJECT, writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";

const checksOf = async (machine) =>
  Object.fromEntries((await machine.attempt("doctor")).checks.map(({ name, ...check }) => [name, check]));

describe.concurrent("init", () => {
  test("sets an empty repository up with the action, a workflow, a rubric and its user as reviewer", async ({
    world,
  }) => {
    const { repo, setUp, alice } = await world.team({ flags: ["--reviewer", "bob"] });
    expect(setUp).toMatchObject({
      created: true,
      warnings: [],
      steps: expect.arrayContaining([expect.stringContaining("Allow GitHub Actions to create")]),
    });
    expect(JSON.parse(repo.read(".github/wikiskill/policy.json"))).toMatchObject({
      reviewers: ["alice", "bob"],
      compiler: "action",
    });
    expect(repo.git("rev-parse", "main:.github/actions/wikiskill/dist/index.mjs")).toBe(
      await alice.git("hash-object", join(PROJECT, "action/dist/index.mjs")),
    );
    expect((await world.action()).stdout).toContain("0 files changed");
    expect(await alice.json("init", "--remote", world.github.url)).toMatchObject({
      created: false,
      steps: [],
    });
    expect(repo.git("rev-list", "--count", "main")).toBe("1");
  });

  test("refuses a public repository without the flag, and says when proofs have no access", async ({
    world,
  }) => {
    const { github, repo } = await world.team();
    const join = (name, token, ...flags) =>
      world.machine(name, { user: "bob", token }).attempt("init", "--remote", github.url, ...flags);
    expect((await join("one", null)).warnings).toEqual([expect.stringContaining("no token for the forge")]);
    expect((await join("two", "expired")).warnings).toEqual([expect.stringContaining("refused the token")]);
    repo.isPrivate = false;
    for (const token of ["bob", null, "expired"])
      expect((await join("three", token)).error).toContain("is public");
    expect((await join("three", "bob", "--allow-public")).exit).toBe(0);
  });

  test("leaves a repository of other work alone, and keeps one team's records from another", async ({
    world,
  }) => {
    const [remote, alice] = [await world.bareRemote(), world.machine("alice")];
    const code = writeFiles(alice.folder("code"), { "main.c": "" });
    for (const args of [["init"], ["add", "."], ["commit", "-m", "Code"]])
      await alice.git("-C", code, ...args);
    expect((await alice.attempt("init", "--remote", code)).error).toContain("holds other work (main.c)");

    await alice.json("init", "--remote", remote);
    await alice.git("init", "--bare", "second.git");
    expect((await alice.attempt("init", "--remote", "second.git")).error).toContain("This store belongs to");
    renameSync(remote, `${remote}-moved`);
    expect((await alice.json("init", "--remote", `${remote}-moved`)).created).toBe(false);
  });

  test("--protected runs the whole loop with the default branch closed to pushes", async ({ world }) => {
    const { repo, setUp, alice } = await world.team({ flags: ["--protected"] });
    expect((await checksOf(alice)).protections.status).toBe("warn");
    for (const ruleset of setUp.rulesets) repo.importRuleset(ruleset);
    expect((await checksOf(alice)).protections.status).toBe("ok");
    await alice.record(passingTheGate());
    await alice.json("sync");
    await world.action();
    expect([repo.files("knowledge").length, repo.files("knowledge/raw", "knowledge").length]).toEqual([
      0, 23,
    ]);
    expect(repo.pulls[0].body).toContain("/blob/knowledge/knowledge/patterns/");

    repo.pulls[0].approvals.push("alice");
    repo.merge(repo.pulls[0], USERS.alice);
    const bob = await world.joined("bob");
    expect([bob.skills(), await bob.found("lockfile")]).toEqual([
      [SKILL],
      expect.arrayContaining(["stale-lockfile"]),
    ]);
  });

  test.for(["the Action", "a machine"])(
    "a repository that is split later keeps its records, when %s is first",
    async (first, { world }) => {
      const { github, repo, alice } = await world.team({ lessons: [lesson()] });
      const policy = JSON.stringify({ reviewers: ["alice"], knowledgeBranch: "knowledge" });
      await alice.edit(github.url, { ".github/wikiskill/policy.json": policy }, { to: "split" });
      repo.merge(repo.open(USERS.bob, { head: "split" }), USERS.alice);
      if (first === "the Action") await world.action();
      await alice.record(lesson({ patternId: "later" }));
      expect(await alice.json("sync")).toMatchObject({ pushed: 1, vanished: 0, warnings: [] });
      expect(repo.files("knowledge/raw", "knowledge")).toHaveLength(2);
      expect((await (await world.joined("bob")).json("status")).records).toBe(2);
      expect((await alice.json("upgrade")).files).toContain(".github/CODEOWNERS");
    },
  );

  test("someone who may only read is told that the push was refused", async ({ world }) => {
    await world.team();
    const reader = await world.joined("reader");
    await reader.record(lesson());
    expect((await reader.attempt("sync")).error).toMatch(/refused a push to main: .*403.*write access/);
  });
});

describe.concurrent("upkeep", () => {
  test("upgrade proposes the current action and workflow once, and never an older one", async ({ world }) => {
    const { github, repo, alice } = await world.team();
    const current = repo.git("rev-parse", "main:.github");
    expect((await alice.json("upgrade")).upToDate).toBe(true);
    await alice.edit(github.url, {
      ".github/actions/wikiskill/VERSION": "0.0.1\n",
      ".github/actions/wikiskill/old.js": "",
      ".github/workflows/wikiskill.yml": "old",
    });
    expect((await checksOf(alice)).workflow.fix).toContain("wikiskill upgrade");

    const { url } = await alice.json("upgrade");
    expect((await alice.json("upgrade")).url).toBe(url);
    expect(repo.pulls).toHaveLength(1);
    repo.merge(repo.pulls[0], USERS.alice);
    expect(repo.git("rev-parse", "main:.github")).toBe(current);

    await alice.edit(github.url, { ".github/actions/wikiskill/VERSION": "10.0.0\n" });
    expect((await alice.attempt("upgrade")).error).toContain("runs 10.0.0");
  });

  test("doctor says what is wrong, and how to mend it", async ({ world }) => {
    const { github, repo, alice } = await world.team();
    await world.action();
    const healthy = await alice.json("doctor");
    expect(healthy.checks.filter(({ status }) => status !== "ok").map(({ name }) => name)).toEqual([
      "policy",
      "token",
      "protections",
    ]);

    await alice.edit(github.url, {
      "knowledge/raw/2026/01/01/bad.json": "{",
      ".github/wikiskill/rubric.md": "thawed",
    });
    await alice.json("sync");
    repo.actionsMayOpenPulls = false;
    repo.runs.unshift({ conclusion: "failure", html_url: "https://example.invalid/run/1" });
    repo.importRuleset({
      conditions: { ref_name: { include: ["refs/heads/main"] } },
      rules: [{ type: "pull_request" }],
    });
    expect(await checksOf(alice)).toMatchObject({
      records: { status: "warn", detail: expect.stringContaining("bad.json") },
      policy: { status: "warn", detail: expect.stringContaining("rubric.md") },
      workflow: { status: "fail", fix: expect.stringContaining("run/1") },
      "pull requests": { status: "fail", fix: expect.stringContaining("Allow GitHub Actions") },
      protections: { status: "fail", fix: expect.stringContaining("knowledgeBranch") },
    });
    await alice.record(lesson());
    expect((await alice.attempt("sync")).error).toMatch(/GH013.*knowledgeBranch/);

    alice.env.WIKISKILL_GITHUB_TOKEN = undefined;
    expect((await checksOf(alice)).token).toMatchObject({
      status: "fail",
      fix: expect.stringContaining("gh auth login"),
    });
    github.disturb(/./, { status: 503 });
    expect((await checksOf(alice)).remote.status).toBe("fail");
  });
});
