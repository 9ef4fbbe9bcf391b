import { beforeAll, describe, expect } from "vitest";
import { USERS } from "../github/server.js";
import { browse, card, correct, shows } from "../support/browser.js";
import { conversation } from "../support/hooks.js";
import { lesson, passingTheGate, SKILL } from "../support/lessons.js";
import { livedInTeam, PUBLISHED, prepareLivedInTeam } from "../support/lived-in.js";
import { daysAhead } from "../support/programs.js";
import { test } from "../support/test.js";
import { inDays, leaveUsage, sessionRow } from "../support/usage.js";

const inboxOf = (page) => card(page, "Waiting for a person");

describe("two weeks in", () => {
  beforeAll(prepareLivedInTeam);

  test("each version of a skill stands apart with its own verdict, and every file can be read whole", async ({
    world,
  }) => {
    const { alice, repo, github } = await livedInTeam(world);
    const patch = async (...args) =>
      alice.json(
        "skill",
        "patch",
        PUBLISHED,
        "--base",
        (await alice.json("skill", "show", PUBLISHED)).version,
        ...args,
      );
    const long = Array.from({ length: 3000 }, (_, index) => `Line ${index} of a long reference.`).join("\n");
    await patch("--old", "## What to do", "--new", "## What to do\n\nUnapproved advice.");
    await patch("--path", "references/long.md", "--new", long);
    await patch("--path", "scripts/zz.sh", "--new", "echo last");
    const { page, go, main } = await browse(alice);
    await go(`skill?name=${PUBLISHED}`);
    const installed = card(page, "The installed version");
    await shows(installed, /Version \w{12}\s+Evaluation Accepted/);
    expect(await installed.innerText()).not.toContain("Unapproved advice");
    await shows(
      card(page, "A draft, which nobody has approved"),
      /has not been evaluated[\s\S]*Unapproved advice/,
    );
    expect(await page.getByRole("link", { name: "Link for teammates" }).getAttribute("href")).toBe(
      `${github.origin}/acme/experience/blob/main/skills/${PUBLISHED}`,
    );

    // Three are open, which is the most that the bot allows itself.
    repo.close(repo.pulls.find(({ state }) => state === "open"));
    await alice.json("release", "publish", PUBLISHED);
    await alice.json("sync");
    await world.action();
    await alice.json("sync");
    await alice.json("evaluate", PUBLISHED);
    await go("skills");
    await shows(main, /Update proposed\s+Installed/);
    await go(`skill?name=${PUBLISHED}`);
    await shows(
      card(page, "Proposal"),
      /Evaluation[\s\S]*Line 2999 of[\s\S]*echo last[\s\S]*Changes to \S+zz.sh[\s\S]*\+echo last/,
    );

    const branch = `wikiskill/skill/${PUBLISHED}`;
    await alice.edit(github.url, { [`skills/${PUBLISHED}/scripts/zz.sh`]: "echo edited" }, { branch });
    await alice.json("sync");
    await go(`skill?name=${PUBLISHED}`);
    await shows(card(page, "Proposal"), /has not been evaluated[\s\S]*echo edited/);

    await go("overview");
    await shows(inboxOf(page), PUBLISHED);
    repo.merge(
      repo.pulls.findLast(({ title }) => title.endsWith(PUBLISHED)),
      USERS.alice,
    );
    await go("overview");
    await shows(inboxOf(page), "in all");
    expect(await inboxOf(page).innerText()).not.toContain(PUBLISHED);
  });
});

test("a rollback shows its reason, and a direct push and its withheld skill are told", async ({ world }) => {
  const { alice, repo, github } = await world.teamWithSkill();
  await alice.json("release", "rollback", SKILL, "--reason", "it loops");
  await alice.json("sync");
  await world.action();
  const { page, go, main } = await browse(alice);
  await shows(inboxOf(page), /Removal\s+wikiskill-stale-lockfile/);
  expect(await inboxOf(page).innerText()).not.toContain("skill enable");
  repo.merge(repo.pulls.at(-1), USERS.alice);
  await world.action();
  await alice.json("sync");
  await go(`skill?name=${SKILL}`);
  await shows(main, /Rolled back\s+taken back by alice: it loops[\s\S]*As it was last published/);

  await alice.edit(github.url, {
    "skills/pushed/SKILL.md": "---\nname: pushed\ndescription: Pushed\n---\n\nText.\n",
  });
  await alice.json("sync");
  await go("skill?name=pushed");
  await shows(card(page, "Timeline"), /Direct push\s+alice changed skills.pushed/);
  await go("activity");
  await shows(main, "withheld pushed");
});

test("the inbox holds what review lists, alone and in a team", async ({ world }) => {
  const alone = world.machine("carol");
  await alone.record(passingTheGate());
  const { id } = await alone.record(lesson({ patternId: "leak" }));
  await alone.json("purge", id);
  await shows(
    inboxOf((await browse(alone)).page),
    new RegExp(`Remove the record ${id}[\\s\\S]*Proposal\\s+${SKILL}`),
  );

  const { alice } = await world.team();
  const shared = await alice.record(lesson());
  await alice.json("sync");
  await alice.json("purge", shared.id);
  await shows(inboxOf((await browse(alice)).page), /Purge[\s\S]*Pull request 1/);
});

test("an item leaves the inbox once a person has dealt with it", async ({ machine }) => {
  const pulling = { patternId: "pull", title: "git pull refuses", rootCause: "The branches diverged." };
  const proxy = {
    patternId: "proxy",
    title: "The proxy drops uploads",
    rootCause: "A vendor's bug.",
    general: "Upload in chunks.",
  };
  await machine.record(lesson({ ...proxy, expires: inDays(-2).slice(0, 10) }), { env: daysAhead(-9) });
  await machine.record([
    lesson(),
    lesson({ patternId: "lockfile-twin" }),
    lesson({ ...pulling, general: "Use git pull --rebase" }),
    lesson({ ...pulling, general: "Never rebase; use git pull --no-rebase" }),
  ]);
  const { page } = await browse(machine);
  const inbox = inboxOf(page);
  await shows(inbox, /3 in all\s+Disputed[\s\S]*--rebase[\s\S]*Never rebase[\s\S]*Expired[\s\S]*Twins/);
  expect(await correct(inbox, "Use the other fix")).toMatch(/stays on this machine[\s\S]*Never rebase/);
  await shows(inbox, "2 in all");
  await correct(inbox, "It still holds");
  await correct(inbox, "Merge them");
  await shows(inbox, "Nothing needs you");
  await machine.record(lesson({ patternId: "look-alike" }));
  await page.reload();
  await correct(inbox, "They are different");
  await shows(inbox, "Nothing needs you");
  expect((await machine.json("curate", "status")).items).toEqual([]);
  expect(await machine.text("show", "pull")).toContain("It was checked.");
});

test("a pattern is revised, retracted, found, restored, merged and shared from its page", async ({
  world,
}) => {
  const { github } = await world.team();
  const bob = world.machine("bob");
  await bob.record([
    lesson(),
    lesson({
      patternId: "other",
      title: "Ports clash",
      general: "Pick a free port.",
      rootCause: "Two servers.",
    }),
  ]);
  await bob.json("init", "--remote", github.url);
  const { page, go, main } = await browse(bob);
  await shows(card(page, "On this machine only"), "cannot see, and that a sync leaves here: 2.");

  await go("pattern?id=stale-lockfile");
  await main.getByRole("button", { name: "Retract" }).click();
  await main.getByLabel("Reason").fill("Only looking.");
  await main.getByRole("button", { name: "Preview" }).click();
  await shows(main, "no longer be told");
  expect(await bob.found("lockfile")).toEqual(["stale-lockfile"]);
  await main.getByRole("button", { name: "Cancel" }).click();

  expect(await correct(main, "Revise", { "What to do": "Run npm install." })).toContain("Run npm install.");
  await correct(main, "Retract");
  await go("patterns?q=lockfile");
  await main.getByRole("link", { name: "npm ci rejects" }).click();
  await shows(main, "This pattern is retracted");
  expect(await page.getByRole("alert").count()).toBe(0);
  await correct(main, "Restore");
  expect(await correct(main, "Share with the team")).toContain("stale-lockfile");
  await bob.json("sync");
  await world.action();
  await go("pattern?id=stale-lockfile");
  const link = await page.getByRole("link", { name: "Link for teammates" }).getAttribute("href");
  const [, branch, path] = /acme\/experience\/blob\/(\w+)\/(.*)/.exec(link);
  expect(github.repo.read(path, branch)).toContain("Run npm install.");

  await go("pattern?id=other");
  await correct(main, "Merge into another", { "pattern to keep": "stale-lockfile" });
  await correct(main, "Undo the merge");
  expect(await bob.found("ports")).toEqual(["other"]);
});

test("saving a setting leaves the others alone, and a limit on lines explains itself", async ({
  machine,
}) => {
  await machine.record(lesson());
  const { page, go, main } = await browse(machine);
  const save = async (label, value) => {
    await page.getByLabel(label).fill(value);
    await page.getByRole("button", { name: "Save" }).click();
    await shows(page.getByRole("status"), "Saved");
  };
  await go("settings");
  await save("Most notes", "5");
  await machine.json("config", "set", "topN", "6");
  await save("Most lines", "1");
  expect((await machine.json("config")).settings).toMatchObject({ topN: 6, maxIndexLines: 1 });
  await shows(main, "leaves room for 0 notes");
  await go("agent");
  await shows(main, "“Most lines” in Settings keeps further lessons out");
});

test("it shows which agents are connected, what they were told, and what has no lesson", async ({
  world,
}) => {
  const { alice } = await world.team({ lessons: passingTheGate() });
  await leaveUsage(alice, -2, {
    sessions: [1, 2].map(() => sessionRow(inDays(-2), { shown: ["stale-lockfile"] })),
    opens: ["stale-lockfile"],
  });
  for (const session of ["a", "b", "c"]) {
    const agent = conversation(alice, "claude", session);
    await agent.fail("make frobnicate", "error: the frobnicator has no flux capacitor");
    await agent.send("SessionEnd");
  }
  const { page, go, main } = await browse(alice);
  await go("health");
  await shows(main, /Claude Code\s+now\s+Connected\s+Codex\s+Not connected/);
  await shows(main, /flux capacitor\s+3 sessions[\s\S]*rejects the lockfile\s+told 2 · opened 1/);
  await go("agent");
  await card(page, "Try a request")
    .getByRole("textbox")
    .fill("npm ci rejects the lockfile after I edited package.json by hand");
  await shows(card(page, "Try a request"), "stale-lockfile");
});

test("the server's messages are in Chinese too", async ({ world }) => {
  const { alice, github } = await world.teamWithSkill();
  github.disturb(/./, { status: 403 });
  await alice.attempt("sync");
  const { go, main } = await browse(alice, { locale: "zh-CN" });
  await shows(main, /团队的经验截至[\s\S]*同步失败/);
  await go("skills");
  await shows(main, "由 alice 批准");
  await go("pattern?id=absent");
  await shows(main, "找不到该项");
});
