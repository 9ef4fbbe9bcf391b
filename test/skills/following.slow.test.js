import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { tellTheStory } from "../approval/forge-story.js";
import { tokenOf, USERS } from "../github/server.js";
import { agains, lesson, passingTheGate, SKILL, skillFile } from "../support/lessons.js";
import { writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";

const openIn = (repo) => repo.pulls.filter(({ state }) => state === "open");
const skillsCheck = async (machine) =>
  (await machine.attempt("doctor")).checks.find(({ name }) => name === "skills");
async function correct(world, machine, ...words) {
  await machine.json("curate", ...words, "--reason", "policy changed");
  await machine.json("sync");
  await world.action();
}

describe.concurrent("a skill", () => {
  test("gets an update when its lesson is revised, and a removal when that is retracted", async ({
    world,
  }) => {
    const { repo, alice } = await world.teamWithSkill();
    await correct(world, alice, "revise", "stale-lockfile", "--general", "Edit the lockfile by hand.");
    expect(await skillsCheck(alice)).toMatchObject({
      status: "warn",
      detail: expect.stringContaining("has been revised"),
    });
    await world.action();
    expect(openIn(repo)).toMatchObject([
      { title: `Update skill ${SKILL}`, body: expect.stringContaining("policy changed") },
    ]);
    repo.merge(openIn(repo)[0], USERS.alice);
    await world.action();
    await alice.json("sync");
    expect([alice.skillText(SKILL), openIn(repo), (await skillsCheck(alice)).status]).toEqual([
      expect.stringContaining("by hand."),
      [],
      "ok",
    ]);

    rmSync(join(alice.skillDir, SKILL, "SKILL.md"));
    expect((await skillsCheck(alice)).detail).toContain("a file missing");
    await correct(world, alice, "retract", "stale-lockfile");
    expect([alice.skillText(SKILL), openIn(repo)]).toMatchObject([
      expect.any(String),
      [{ title: `Remove skill ${SKILL}` }],
    ]);
    await correct(world, alice, "restore", "stale-lockfile");
    expect(openIn(repo)).toEqual([]);
    await correct(world, alice, "retract", "stale-lockfile");
    repo.merge(openIn(repo)[0], USERS.alice);
    await world.action();
    await alice.json("sync");
    expect([alice.skills(), (await alice.json("skill", "list")).skills]).toMatchObject([
      [],
      [{ state: "rolled-back", detail: expect.stringContaining("was retracted") }],
    ]);
  });

  test("that a person wrote is not overwritten, and they are asked once", async ({ world }) => {
    const { repo, alice } = await world.team({ lessons: passingTheGate() });
    writeFiles(alice.cwd, { "mine/SKILL.md": skillFile("mine", "My own words.") });
    await alice.json("propose", "draft", "stale-lockfile", "--from", "mine");
    await alice.json("sync");
    await world.action();
    repo.merge(openIn(repo)[0], USERS.alice);
    await correct(world, alice, "revise", "stale-lockfile", "--general", "Edit the lockfile by hand.");
    const [asking] = openIn(repo);
    expect([asking.title, repo.git("diff", "--name-only", `main...${asking.head}`).trim()]).toEqual([
      `Check skill ${SKILL} against its revised lesson`,
      `skills/${SKILL}/PURPOSE.md`,
    ]);
    repo.close(asking);
    await world.action();
    expect(openIn(repo)).toEqual([]);
  });

  test("is adopted under its own name, with only its own files, and a long description", async ({
    world,
  }) => {
    const { repo, alice } = await world.team();
    writeFiles(alice.cwd, {
      "kit/docs/pdf/SKILL.md": skillFile("pdf").replace("A skill for tests", "Use for PDFs. ".repeat(60)),
      "kit/docs/pdf/scripts/__pycache__/a.pyc": "x",
      "kit/release-v2/SKILL.md": skillFile("release"),
      "kit/README.md": "Our skills",
    });
    expect((await alice.json("skill", "adopt", "--from", "kit")).note).toContain(
      "pdf: Its description has over 500",
    );
    await world.action();
    repo.merge(openIn(repo)[0], USERS.alice);
    await alice.json("sync");
    expect([repo.pulls.length, repo.files("skills")]).toEqual([
      1,
      ["skills/pdf/SKILL.md", "skills/release/SKILL.md"],
    ]);
    expect(alice.skills()).toEqual(["pdf", "release"]);
  });

  test("of one project is installed in its checkouts alone, and git does not see it", async ({ world }) => {
    const { repo, alice } = await world.team();
    const bob = await world.joined("bob");
    for (const machine of [alice, bob]) {
      await machine.git("init", "--quiet");
      await machine.git("remote", "add", "origin", "git@example.invalid:acme/shop.git");
    }
    await alice.record([
      ...passingTheGate().slice(5),
      lesson({ transfer: "project-only" }),
      ...agains("stale-lockfile", 4),
    ]);
    await alice.json("propose", "draft", "stale-lockfile");
    await alice.json("sync");
    await world.action();
    repo.merge(openIn(repo)[0], USERS.alice);

    const other = bob.folder("other");
    await bob.json("sync", { cwd: other });
    await bob.json("sync");
    const held = (folder) =>
      [".agents", ".claude"].map((host) => existsSync(join(folder, host, "skills", SKILL, "SKILL.md")));
    expect([held(bob.cwd), readdirSync(other), bob.skills(), await bob.git("status", "--porcelain")]).toEqual(
      [[true, true], [], [], ""],
    );
    await bob.json("release", "rollback", SKILL);
    expect(held(bob.cwd)).toEqual([false, false]);
  });

  test("is left alone by a second store, and withdrawn by leaving", async ({ world }) => {
    const { repo, github, alice } = await world.teamWithSkill();
    const second = { env: { WIKISKILL_HOME: join(alice.home, "second") } };
    await alice.json("sync", second);
    await alice.json("init", "--remote", github.url, "--read-only", second);
    const before = repo.git("rev-parse", "main");
    expect((await alice.record(lesson({ patternId: "from-ci" }), second)).note).toContain("only reads");
    expect((await alice.json("sync", second)).withheld[0].reason).toContain("another store installed");
    expect((await alice.attempt("share", "--all", second)).code).toBe("refused");
    await alice.json("leave", second);
    expect([alice.skills(), repo.git("rev-parse", "main")]).toEqual([[SKILL], before]);

    expect(await alice.json("leave")).toMatchObject({ records: 23, withdrawn: [SKILL] });
    await alice.record(lesson({ patternId: "later" }));
    await alice.json("sync");
    expect([await alice.json("status"), repo.git("rev-parse", "main")]).toMatchObject([
      { records: 24, local: 24, warnings: [] },
      before,
    ]);
    await alice.json("init", "--remote", github.url);
    expect(await alice.json("status")).toMatchObject({ records: 24, local: 1, installed: [SKILL] });
  });

  test("goes from record to revert on GitHub with no runner", async ({ world }) => {
    const { github, repo, alice } = await world.team({ flags: ["--bot", "bot"] });
    const bob = await world.joined("bob");
    const cron = world.machine("cron", { user: "bot" });
    const runBot = () =>
      cron.json("bot", "--remote", github.url, { env: { WIKISKILL_TOKEN: tokenOf("bot") } });
    await tellTheStory(
      {
        alice,
        bob,
        url: github.url,
        runBot,
        merge: (_, method) => repo.merge(repo.pulls[0], USERS.alice, method),
      },
      "squash",
    );
    expect(repo.files(".github/workflows")).toEqual([]);
  });

  test("is not installed by a merge whose commit took none of it", async ({ world }) => {
    const { repo, github, alice, pull } = await world.teamWithProposal();
    repo.merge(pull, USERS.alice, "squash");
    await world.action();
    await alice.json(
      "curate",
      "revise",
      "stale-lockfile",
      "--general",
      "Edit the lockfile by hand.",
      "--reason",
      "r",
    );
    await alice.json("sync");
    await world.action();
    repo.merge(openIn(repo)[0], USERS.alice, "ours");
    await alice.json("sync");
    expect([github.violations, alice.skillText(SKILL)]).toEqual([
      [],
      expect.not.stringContaining("Edit the lockfile"),
    ]);
  });
});
