// The whole loop, told once from start to end. To run it on other input and see its transcript:
//   STORY_LESSONS=<folder> STORY_ERRORS=<file> npm test -- story
import { join } from "node:path";
import { expect } from "vitest";
import { USERS } from "../github/server.js";
import { failureKinds, lessonOf, skillFile } from "../support/lessons.js";
import { FIXTURES } from "../support/programs.js";
import { test } from "../support/test.js";

const { STORY_LESSONS, STORY_ERRORS } = process.env;
const tell = (heading, text = "") => STORY_LESSONS && process.stdout.write(`\n## ${heading}\n${text}`);

test("lessons become commits, a person's merge publishes, and a revert withdraws", async ({ world }) => {
  const github = await world.startGitHub();
  const { repo, url } = github;
  const a = world.machine("alice");
  const b = world.machine("bob");
  const step = async (machine, ...words) => {
    const output = await machine.text(...words);
    tell(`${machine === a ? "A" : "B"}: wikiskill ${words.join(" ")}`, output);
    return output;
  };
  const action = async () => tell("The Action", (await world.action()).stdout.replace(/^::add-mask.*\n/, ""));

  await step(a, "init", "--remote", url);
  const imported = await step(a, "import", STORY_LESSONS ?? join(FIXTURES, "lessons"));
  expect(imported).not.toContain("skipped");
  const kinds = failureKinds(STORY_ERRORS);
  for (const run of kinds[0].failures.keys()) {
    await a.record(kinds.map((kind) => ({ ...lessonOf(kind, run), sessionId: `${kind.patternId}-${run}` })));
  }
  await step(a, "sync");
  await action();
  const { records, patterns } = await a.json("status");
  expect(records).toBe(Number(/Imported (\d+)/.exec(imported)[1]) + 108);
  expect(repo.files("knowledge/patterns")).toHaveLength(patterns);
  expect(repo.pulls.map(({ state, user }) => [state, user.login])).toEqual(
    Array(3).fill(["open", "github-actions[bot]"]),
  );
  const pages = repo.git("rev-parse", "main:knowledge/patterns");

  await step(b, "init", "--remote", url);
  expect(await step(b, "search", "cannot find module", "--limit", "1")).toContain("node-missing-module");
  expect((await b.json("recall", { input: kinds[6].failures[3].output })).results[0].patternId).toBe(
    kinds[6].patternId,
  );
  expect(b.skills()).toEqual([]);

  const [merged, byBot, pushed] = repo.pulls;
  const nameOf = (pull) => pull.branch.split("/").at(-1);
  const installsNothing = async (what, skill, reason) => {
    tell(what);
    for (const machine of [a, b]) {
      const line = (await (machine === b ? step(b, "sync") : a.text("sync")))
        .split("\n")
        .find((text) => text.includes(skill));
      expect(line).toMatch(reason);
      expect(machine.skills()).toEqual([]);
    }
  };

  await b.edit(url, { "skills/wikiskill-pushed/SKILL.md": skillFile("wikiskill-pushed") });
  await installsNothing("A direct push to skills/", "wikiskill-pushed", /^Withheld.*no reviewer has merged/);

  repo.merge(byBot, USERS.mergebot);
  await installsNothing("A merge by a bot", nameOf(byBot), /^Withheld.*not a person/);

  await b.edit(
    url,
    { "skills/wikiskill-own/SKILL.md": skillFile("wikiskill-own") },
    { to: "wikiskill/skill/wikiskill-own" },
  );
  repo.merge(repo.open(USERS.bob, { head: "wikiskill/skill/wikiskill-own" }), USERS.alice);
  await installsNothing(
    "A pull request that the bot did not open, merged by the reviewer",
    "wikiskill-own",
    /^Withheld.*proposal of the bot/,
  );

  await a.edit(url, (git) => git("merge", "--no-edit", `origin/${pushed.branch}`));
  expect(pushed.mergedBy.login).toBe("alice");
  await installsNothing(
    "The reviewer pushes a proposal's commits to the branch",
    nameOf(pushed),
    /^Withheld.*pushed to the branch/,
  );

  const skill = nameOf(merged);
  const mergeCommit = repo.merge(merged, USERS.alice);
  tell(`The reviewer merges pull request ${merged.number}`);
  for (const machine of [a, b]) {
    expect(await step(machine, "sync")).toContain(`Installed ${skill}.`);
    expect(machine.skills()).toEqual([skill]);
    expect(machine.skillText(skill).trimEnd()).toBe(repo.read(`skills/${skill}/SKILL.md`));
  }
  await action();

  await b.edit(url, (git) => git("revert", "--no-edit", mergeCommit));
  tell("B runs git revert, and pushes");
  await action();
  for (const machine of [a, b]) {
    expect(await step(machine, "sync")).toContain(`Withdrew ${skill}.`);
    expect(machine.skills()).toEqual([]);
  }
  expect(repo.git("rev-parse", "main:knowledge/patterns")).toBe(pages);
  expect(repo.pulls.filter((pull) => pull.branch === merged.branch)).toHaveLength(1);
  expect(repo.read("knowledge/skill-impact.md")).toMatch(new RegExp(`## ${skill}\\s+\\*\\*Rolled back`));
  tell(
    "The tree of knowledge/patterns, before and after",
    `${pages}\n${repo.git("rev-parse", "main:knowledge/patterns")}\n`,
  );

  await step(b, "audit", skill);
  const { events, tampered } = await b.json("audit", skill);
  expect(events.map(({ event, actor }) => `${actor} ${event}`)).toEqual([
    ...Array(6).fill("alice recorded"),
    "github-actions[bot] drafted",
    "github-actions[bot] proposed",
    "alice merged",
    "bob reverted",
  ]);
  expect(tampered).toEqual([]);
  const whole = await step(b, "audit");
  expect(whole).toMatch(/bob changed skills\/wikiskill-pushed/);
  expect(whole).toMatch(/publishes nothing: it was merged by mergebot\[bot\]/);
  expect(whole).toMatch(/publishes nothing: its commits were pushed/);
  expect(repo.git("fsck", "--strict", "--no-dangling")).toBe("");
});
