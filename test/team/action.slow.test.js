import { marked } from "marked";
import { describe, expect } from "vitest";
import { USERS } from "../github/server.js";
import { agains, failureKinds, lesson, passingTheGate, SKILL } from "../support/lessons.js";
import { test } from "../support/test.js";

const FILE = `skills/${SKILL}/SKILL.md`;
const OVERRIDE = ["--min-cases", "1", "--min-scenes", "1", "--min-repeat", "1"];
const states = (repo) => repo.pulls.map(({ state }) => state);

async function request(machine, ...words) {
  const { proposal } = await machine.json("propose", "draft", ...words);
  await machine.json("release", "publish", proposal.name);
}

describe.concurrent("compiling", () => {
  test("survives a push that lands meanwhile, and commits nothing the second time", async ({ world }) => {
    const { github, repo, alice } = await world.team({ lessons: [lesson()] });
    await alice.record(lesson({ patternId: "late" }));
    github.disturb(/service=git-receive-pack/, { times: 1, before: () => alice.json("sync") });
    expect((await world.action()).summary).toContain("Compiled 2 records");
    expect(repo.read("knowledge/index.md")).toContain("late.md");
    expect(repo.activity.filter(({ activity_type }) => activity_type === "force_push")).toEqual([]);

    const tip = repo.git("rev-parse", "main");
    expect((await world.action()).outputs).toMatch(/^changed<<.*\n0\n/);
    expect(repo.git("rev-parse", "main")).toBe(tip);
  });

  test("names a bad file without obeying it, and stops at a newer format", async ({ world }) => {
    const { github, repo, alice } = await world.team({ lessons: [lesson()] });
    await alice.edit(github.url, {
      "knowledge/raw/##[error]x.json": "{",
      "skills/bad/SKILL.md": "no front matter",
    });
    const { stdout, summary } = await world.action();
    expect(stdout).toMatch(/^::warning::Skipped knowledge\/raw\/# #\[error\]x\.json/m);
    expect(summary).toMatch(/bad: it is not a valid skill[\s\S]*### Skipped files/);
    expect([repo.files("knowledge/patterns").length, repo.pulls]).toEqual([1, []]);

    await alice.edit(github.url, { "knowledge/raw/new.json": '{"format":2}' });
    expect(await world.tryAction()).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/::error::.*has format 2.*upgrade/),
    });
  });
});

describe.concurrent("a proposal", () => {
  test("can be judged from its body, in which recorded text is inert", async ({ world }) => {
    const title = "@everyone fixes #12 <img src=x> ``` ";
    const { repo, pull } = await world.teamWithProposal({ lessons: passingTheGate({ title }) });
    expect(repo.git("diff", "--name-only", `main...${pull.head}`)).toBe(
      `skills/${SKILL}/PURPOSE.md\n${FILE}`,
    );
    expect(repo.files(".").filter((path) => path.endsWith("SKILL.md"))).toEqual([]);
    expect(pull.body).toContain(repo.read(FILE, pull.head));
    expect(pull.body).toMatch(
      /in 5 agent sessions, by 1 person in 1 project\. 0 of them had been shown[\s\S]*\| Lessons \| 23 \| 20 \|[\s\S]*No override[\s\S]*release rollback/,
    );

    const prose = marked
      .lexer(pull.body)
      .filter(({ type }) => type !== "code")
      .map(({ raw }) => raw)
      .join("");
    expect(prose + pull.title + repo.git("log", "--all", "--format=%B")).not.toMatch(/@everyone|#12|<img/);
    const linked = [...prose.matchAll(/\/acme\/experience\/blob\/main\/([^)]+)/g)].map(([, path]) => path);
    expect(linked).toHaveLength(7);
    expect(repo.files(".")).toEqual(expect.arrayContaining(linked));
  });

  test("gets new figures without a push, and a new draft in the same pull request", async ({ world }) => {
    const { repo, alice, pull } = await world.teamWithProposal();
    const { head } = pull;
    await alice.record(agains("stale-lockfile", 2, "later"));
    await alice.json("sync");
    await world.action();
    expect(pull).toMatchObject({ head, body: expect.stringContaining("in 7 agent sessions") });

    await request(alice, "stale-lockfile", "--instructions", "Written by Alice.");
    await world.action();
    expect([states(repo), repo.read(FILE, pull.head)]).toEqual([
      ["open"],
      expect.stringContaining("Written by Alice."),
    ]);
  });

  test("is left alone once a person commits to it, and their version is what the merge proves", async ({
    world,
  }) => {
    const { github, repo, alice, pull } = await world.teamWithProposal();
    const head = await alice.edit(
      github.url,
      { [FILE]: `${repo.read(FILE, pull.head)}\n\nA reviewer's addition.\n` },
      { branch: pull.branch },
    );
    await request(alice, "stale-lockfile", "--instructions", "Another draft.");
    expect((await world.action()).summary).toContain("someone else has committed");
    expect(pull.head).toBe(head);
    repo.merge(pull, USERS.alice, "rebase");
    await alice.json("sync");
    expect(alice.skillText(SKILL)).toContain("A reviewer's addition.");
  });

  test("is rebuilt, with a warning, when the base changes inside its folder", async ({ world }) => {
    const { github, repo, alice, pull } = await world.teamWithProposal();
    const text = repo.read(FILE, pull.head);
    await alice.edit(github.url, { [FILE]: `${text}\n\nPushed directly.\n` });
    await world.action();
    expect(pull.body).toContain("without a reviewer's merge");
    repo.merge(pull, USERS.alice, "merge");
    await alice.json("sync");
    expect(alice.skillText(SKILL).trimEnd()).toBe(text);
  });

  test("that a person closes stays rejected until a new draft", async ({ world }) => {
    const { repo, alice, pull } = await world.teamWithProposal();
    repo.close(pull);
    await alice.record(agains("stale-lockfile", 5, "later"));
    await alice.json("sync");
    await world.action();
    await world.action();
    expect([states(repo), repo.read("knowledge/skill-impact.md")]).toEqual([
      ["closed"],
      expect.stringContaining("**Rejected.**"),
    ]);

    await request(alice, "stale-lockfile");
    await world.action();
    expect(states(repo)).toEqual(["closed", "open"]);
  });

  test("is withdrawn with its pattern, which rejects nothing", async ({ world }) => {
    const { repo, alice, pull } = await world.teamWithProposal();
    for (const correction of ["retract", "restore"]) {
      await alice.json("curate", correction, "stale-lockfile", "--reason", "second thoughts");
      await alice.json("sync");
      await world.action();
    }
    expect([states(repo), pull.body]).toEqual([
      ["closed", "open"],
      expect.stringMatching(/Withdrawn[\s\S]*retracted/),
    ]);
  });

  test("states an override, and near-duplicates share one pull request", async ({ world }) => {
    const { repo, alice } = await world.team({ lessons: [lesson()] });
    for (const name of ["x-benchmark", "x-benchmarks", "llm-x-benchmarks"]) {
      await request(
        alice,
        "--name",
        name,
        "--instructions",
        `Warm up, interleave the runs, and report a ratio for ${name}.`,
        "--override-reason",
        "urgent",
        ...OVERRIDE,
      );
    }
    await world.action();
    await world.action();
    expect(repo.pulls).toMatchObject([{ title: "Publish skill wikiskill-x-benchmark" }]);
    expect(repo.pulls[0].body).toMatch(
      /ratio for llm-x-benchmarks[\s\S]*\*\*Override\.\*\*.*evidence 1 instead of 5[\s\S]*alice: urgent/,
    );
  });

  test("waits its turn behind three others, which were opened a second or more apart", async ({ world }) => {
    const lessons = [
      ...passingTheGate(),
      ...failureKinds()
        .slice(0, 3)
        .flatMap(({ patternId }) => agains(patternId, 5)),
    ];
    const { github, repo } = await world.teamWithProposal({ lessons });
    const times = github.calls.filter(({ route }) => /^POST .*\/pulls$/.test(route)).map(({ at }) => at);
    expect(times.slice(1).map((time, index) => time - times[index] >= 1000)).toEqual([true, true]);
    repo.merge(repo.pulls[1], USERS.alice);
    await world.action();
    expect(states(repo)).toEqual(["open", "closed", "open", "open"]);
  });
});

describe.concurrent("a rerun repairs", () => {
  test("a repository that forbids the Action to open pull requests", async ({ world }) => {
    const { repo } = await world.team({ lessons: passingTheGate() });
    repo.actionsMayOpenPulls = false;
    expect(await world.tryAction()).toMatchObject({
      code: 1,
      summary: expect.stringContaining("Switch on Settings > Actions > General"),
    });
    expect(repo.files("knowledge/patterns")).toHaveLength(19);
    const head = repo.branches().get(`wikiskill/skill/${SKILL}`);
    repo.actionsMayOpenPulls = true;
    await world.action();
    expect(repo.pulls).toMatchObject([{ state: "open", head }]);
  });

  const PUSH = /^POST .*git-receive-pack/;
  test.for([
    ["the fetch", /git-upload-pack/, 0, false],
    ["the list of pull requests", /^GET .*\/pulls/, 0, false],
    ["the compile's push", PUSH, 0, false],
    ["the reply to the compile's push", PUSH, 0, true],
    ["the reply to the proposal's push", PUSH, 1, true],
    ["the reply to opening the pull request", /^POST .*\/pulls$/, 0, true],
    ["the last push", PUSH, 2, false],
  ])("a failure of %s", async ([, pattern, passing, late], { world }) => {
    const { github, repo } = await world.team({ lessons: passingTheGate() });
    github.disturb(pattern, { times: passing });
    const lift = github.disturb(pattern, { status: 400, late });
    expect((await world.tryAction()).code).toBe(1);
    lift();
    await world.action();
    expect(states(repo)).toEqual(["open"]);
    expect(repo.read("knowledge/skill-impact.md").match(/drafted by|opened by/g)).toEqual([
      "drafted by",
      "opened by",
    ]);
    expect((await world.action()).stdout).toMatch(/ 0 files changed\.\nkept: /);
  });
});

describe.concurrent("GitHub's moods", () => {
  test("a rate limit is waited out, and a lost reply or an empty list opens no second pull request", async ({
    world,
  }) => {
    const { github, repo } = await world.team({ lessons: passingTheGate() });
    const limited = {
      status: 403,
      headers: { "retry-after": "1" },
      body: { message: "You have exceeded a secondary rate limit." },
    };
    github.disturb(/^GET .*\/pulls/, { ...limited, times: 1 });
    github.disturb(/^POST .*\/pulls$/, { status: 502, late: true, times: 1 });
    await world.action();
    github.disturb(/^GET .*\/pulls/, { status: 200, body: [], times: 1 });
    await world.action();
    expect(states(repo)).toEqual(["open"]);
  });

  test("the wiki is compiled even when the API is out of reach", async ({ world }) => {
    const { github, repo } = await world.team({ lessons: [lesson()] });
    const reset = String(Math.floor(Date.now() / 1000) + 3600);
    github.disturb(/\/api\//, {
      status: 403,
      headers: { "x-ratelimit-remaining": "0", "x-ratelimit-reset": reset },
      body: { message: "API rate limit exceeded" },
    });
    expect(await world.tryAction()).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("rate limit is used up"),
    });
    expect(repo.files("knowledge/patterns")).toHaveLength(1);
  });
});
