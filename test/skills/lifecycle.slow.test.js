import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { USERS } from "../github/server.js";
import { agains, passingTheGate, SKILL, skillFile } from "../support/lessons.js";
import { daysAhead, writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";
import { inDays, leaveUsage, sessionRow } from "../support/usage.js";

const OTHER = "wikiskill-tar-not-gzip";
const offered = (days, fields) => ({
  sessions: [sessionRow(inDays(days), { available: [SKILL, OTHER], ...fields })],
});
const openPulls = (repo) => repo.pulls.filter(({ state }) => state === "open");
const patch = async (machine, name, ...flags) =>
  machine.attempt(
    "skill",
    "patch",
    name,
    "--base",
    (await machine.json("skill", "show", name)).version,
    ...flags,
  );

async function teamWithTwoSkills(world) {
  const team = await world.team({ lessons: [...passingTheGate(), ...agains("tar-not-gzip", 4)] });
  await world.action();
  for (const pull of team.repo.pulls) team.repo.merge(pull, USERS.alice);
  await world.action();
  await team.alice.json("sync");
  return team;
}

test("an idle skill goes stale, is archived by a merge, and is restored with a fresh clock", async ({
  world,
}) => {
  const { alice, repo } = await teamWithTwoSkills(world);
  const pages = repo.git("rev-parse", "main:knowledge/patterns");
  await leaveUsage(alice, 12, {
    ...offered(12),
    receipts: [{ at: inDays(12), skill: OTHER, via: "skill-load" }],
  });
  await world.action(daysAhead(15));
  expect(repo.read("knowledge/skill-impact.md").match(/(?<=Its use on \S+ )\w+/g)).toEqual([
    "stale",
    "active",
  ]);
  expect(openPulls(repo)).toEqual([]);

  await world.action(daysAhead(31));
  expect(openPulls(repo)).toMatchObject([
    { title: `Archive skill ${SKILL}`, body: expect.stringContaining("for 31 days") },
  ]);
  await alice.json("sync");
  expect(alice.skills()).toEqual([SKILL, OTHER]);
  repo.daysAhead = 31;
  repo.merge(openPulls(repo)[0], USERS.alice);
  await world.action(daysAhead(31));
  expect((await alice.json("sync")).withdrawn).toEqual([SKILL]);
  expect((await alice.json("skill", "list")).skills[0]).toMatchObject({ name: SKILL, state: "archived" });
  expect([repo.files("archive"), openPulls(repo)]).toEqual([[`archive/${SKILL}.md`], []]);

  await alice.json("skill", "restore", SKILL, { env: daysAhead(32) });
  repo.daysAhead = 32;
  await world.action(daysAhead(32));
  repo.merge(openPulls(repo)[0], USERS.alice);
  await world.action(daysAhead(39));
  expect((await alice.json("sync")).installed).toEqual([SKILL]);
  expect(repo.read("knowledge/skill-impact.md")).toMatch(
    /## wikiskill-stale-lockfile\n\n\*\*Published.*: active/,
  );
  expect([repo.files("archive"), openPulls(repo), repo.git("rev-parse", "main:knowledge/patterns")]).toEqual([
    [],
    [],
    pages,
  ]);
});

test("a skill that is pinned, a person's, or offered to a host with no receipts is never archived", async ({
  world,
}) => {
  const { alice, repo, github } = await teamWithTwoSkills(world);
  await alice.edit(github.url, { "skills/ours/SKILL.md": skillFile("ours") });
  await world.action();
  repo.merge(openPulls(repo)[0], USERS.alice);
  await alice.json("sync");
  await alice.json("skill", "pin", OTHER);
  await leaveUsage(alice, 20, offered(20, { available: [SKILL, OTHER, "ours"] }));
  await leaveUsage(alice, 21, offered(21, { available: [SKILL], observed: false }));
  await world.action(daysAhead(40));
  expect(openPulls(repo)).toEqual([]);
  expect(repo.read("knowledge/skill-impact.md").match(/(?<=Its use on \S+ )\w+/g)).toEqual([
    "idle",
    "unknown",
    "idle",
  ]);

  await alice.json("sync");
  for (const name of [OTHER, "ours"])
    expect((await patch(alice, name, "--path", "scripts/x.sh", "--new", "x")).error).toContain("left alone");
  await alice.json("skill", "unpin", OTHER, { env: daysAhead(41) });
  await world.action(daysAhead(48));
  expect(openPulls(repo).map(({ title }) => title)).toEqual([`Archive skill ${OTHER}`]);
});

test("a patch needs the version that was read, may add files, and may absorb other skills", async ({
  world,
}) => {
  const { alice, repo } = await teamWithTwoSkills(world);
  const { version } = await alice.json("skill", "show", SKILL);
  expect((await patch(alice, SKILL, "--old", "e", "--new", "x")).error).toMatch(/occurs \d+ times/);
  expect((await patch(alice, SKILL, "--path", "scripts/../../x", "--new", "x")).error).toContain(
    "leaves the folder",
  );
  expect((await patch(alice, SKILL, "--path", "references/tar.md", "--new", "Check the file type.")).ok).toBe(
    true,
  );
  expect((await alice.attempt("skill", "patch", SKILL, "--base", version, "--new", "x")).error).toContain(
    "not at that version",
  );
  expect(
    (
      await patch(
        alice,
        SKILL,
        "--old",
        "## Why",
        "--new",
        "See references/tar.md.\n\n## Why",
        "--absorbs",
        OTHER,
      )
    ).ok,
  ).toBe(true);

  await alice.json("sync");
  await world.action();
  await world.action();
  expect(openPulls(repo).map(({ title }) => title)).toEqual([`Consolidate skills into ${SKILL}`]);
  repo.merge(openPulls(repo)[0], USERS.alice);
  await world.action();
  expect(await alice.json("sync")).toMatchObject({ installed: [SKILL], withdrawn: [OTHER] });
  expect(readFileSync(join(alice.skillDir, SKILL, "references", "tar.md"), "utf8")).toBe(
    "Check the file type.",
  );
  expect(repo.read(`archive/${OTHER}.md`)).toContain(`Absorbed into [${SKILL}]`);
  expect((await alice.json("skill", "list")).skills[1]).toMatchObject({
    state: "archived",
    detail: `absorbed into ${SKILL}`,
  });
  expect(openPulls(repo)).toEqual([]);
});

test("a disabled skill stays off when a new version is merged", async ({ world }) => {
  const { alice, repo } = await world.teamWithSkill();
  await world.action();
  await alice.json("sync");
  await alice.json("skill", "disable", SKILL);
  await patch(alice, SKILL, "--path", "references/a.md", "--new", "More.");
  await alice.json("sync");
  await world.action();
  repo.merge(openPulls(repo)[0], USERS.alice);
  expect((await alice.json("sync")).installed).toEqual([]);
});

test("skill validate judges a folder as the Action would", async ({ machine }) => {
  writeFiles(machine.cwd, {
    "good/SKILL.md": skillFile("good"),
    "bad/SKILL.md": skillFile("bad", "<!-- psst -->"),
  });
  expect((await machine.attempt("skill", "validate", "good")).exit).toBe(0);
  expect(await machine.attempt("skill", "validate", "bad/SKILL.md")).toMatchObject({
    exit: 1,
    problems: [expect.stringContaining("comment")],
  });
});

test("a skill that clearly makes things worse gets a revert pull request with the figures, once", async ({
  world,
}) => {
  const { alice, repo } = await world.team({
    lessons: passingTheGate({ errorDescription: "lockfile out of sync" }),
  });
  const rows = (days, failing, available) => ({
    sessions: Array.from({ length: 100 }, (_, n) =>
      sessionRow(inDays(days), { available, failures: n < failing ? { "stale-lockfile": 1 } : {} }),
    ),
  });
  await leaveUsage(alice, 0, rows(0, 20, []));
  await world.action();
  repo.daysAhead = 1;
  repo.merge(repo.pulls[0], USERS.alice);
  await world.action(daysAhead(1));
  const pages = repo.git("rev-parse", "main:knowledge/patterns");
  await alice.json("sync");
  expect(await alice.text("impact")).toContain("too little data");

  await leaveUsage(alice, 3, rows(3, 50, [SKILL]));
  expect((await alice.json("impact", "stale-lockfile")).skills).toMatchObject([
    { finding: "worse", difference: 0.3, with: { sessions: 100, failing: 50 } },
  ]);
  await world.action(daysAhead(8));
  expect(openPulls(repo)).toMatchObject([
    {
      title: `Roll back skill ${SKILL}`,
      body: expect.stringMatching(/20 of 100 .* 50 of 100 .*interval \+17 to \+42/),
    },
  ]);
  expect((await alice.json("sync")).withdrawn).toEqual([]);

  repo.daysAhead = 8;
  repo.close(openPulls(repo)[0]);
  await world.action(daysAhead(16));
  expect([openPulls(repo), repo.git("rev-parse", "main:knowledge/patterns")]).toEqual([[], pages]);
});
