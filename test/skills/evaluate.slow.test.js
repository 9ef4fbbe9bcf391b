import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { tokenOf, USERS } from "../github/server.js";
import { caseFiles, mergeRules } from "../support/cases.js";
import { passingTheGate, SKILL } from "../support/lessons.js";
import { writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";

/** It does the work only if it has the skill, and notes all that it can see. */
const AGENT = `
  import fs from "node:fs";
  const hasSkill = fs.existsSync(process.env.HOME + "/.dsh/skills/${SKILL}/SKILL.md");
  const seen = { hasSkill, files: fs.readdirSync("..", { recursive: true }), env: process.env, task: fs.readFileSync(0, "utf8") };
  fs.appendFileSync(process.argv[2], JSON.stringify(seen) + "\\n");
  if (hasSkill) fs.writeFileSync("answer", "right");`;

function agentIn(world) {
  const [program, log] = [
    join(writeFiles(world.dir, { "agent.mjs": AGENT }), "agent.mjs"),
    join(world.dir, "runs.jsonl"),
  ];
  const runs = () =>
    readFileSync(log, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  return { command: `node "${program}" "${log}"`, runs };
}

const policyWith = (repo, change) => ({
  ".github/wikiskill/policy.json": JSON.stringify({
    ...JSON.parse(repo.read(".github/wikiskill/policy.json")),
    ...change,
  }),
});

test("with requireEvaluation only an accepted skill is proposed, until its verdict is void", async ({
  world,
}) => {
  const team = await world.team({ lessons: passingTheGate() });
  const { alice, repo, github } = team;
  const agent = agentIn(world);
  await alice.json("config", "set", "evaluateCommand", agent.command);
  await mergeRules(team, policyWith(repo, { requireEvaluation: true }));
  expect((await world.action()).summary).toContain(`waits for \`wikiskill evaluate ${SKILL}\``);

  await alice.edit(github.url, caseFiles("pushed"));
  expect((await alice.attempt("evaluate", SKILL)).error).toContain("has been approved by a reviewer");
  const { path } = await alice.json("evaluate", "--new-case", "stale-lockfile");
  expect((await alice.attempt("evaluate", "--add-case", path)).error).toContain("the template's task");
  writeFiles(path, caseFiles());
  await alice.json("evaluate", "--add-case", path);
  repo.merge(repo.pulls.at(-1), USERS.alice);

  const { stdout, stderr } = await alice.run("evaluate", "stale-lockfile");
  expect(stderr).toContain("6 agent runs on deepseek-v4-flash: 1 case");
  expect(stdout).toMatch(/stale-lockfile +0.00 +1.00\n.* is accepted: 1.00 with the skill and 0.00 without/);
  expect(agent.runs().map(({ hasSkill }) => hasSkill)).toEqual([false, true, true, false, false, true]);
  expect(agent.runs()[0]).toMatchObject({
    task: "Write the answer",
    files: expect.not.arrayContaining([expect.stringMatching(/check|answer/)]),
  });
  expect(JSON.stringify(agent.runs())).not.toContain(tokenOf("alice"));

  await world.action();
  const pull = repo.pulls.at(-1);
  expect(pull).toMatchObject({
    state: "open",
    body: expect.stringMatching(/## Evaluation\n\nIt was accepted[\s\S]*0.00 -> 1.00/),
  });
  expect(repo.read("knowledge/skill-impact.md")).toContain("and accepted: 1.00");

  const rubric = `${repo.read(".github/wikiskill/rubric.md")}\n6. It is short.\n`;
  const changes = [
    () => ({ ".github/wikiskill/rubric.md": rubric }),
    () => caseFiles("second"),
    () => policyWith(repo, { evaluationModel: "other" }),
  ];
  for (const change of changes) {
    await mergeRules(team, change());
    expect((await world.action()).summary).toMatch(/withdrawn[\s\S]*waits for/);
    await alice.json("evaluate", SKILL);
    expect((await world.action()).summary).toContain("opened");
  }
  await alice.json("propose", "draft", "stale-lockfile", "--instructions", "Something else.");
  await alice.json("sync");
  expect((await world.action()).summary).toMatch(/withdrawn[\s\S]*waits for/);
});

test("a run that could not take place is an error, and leaves no verdict", async ({ world }) => {
  const team = await world.teamWithProposal();
  const { alice, repo } = team;
  const spec = { task: "Work", check: "node -e \"console.log('fine')\"", timeoutSeconds: 3 };
  await mergeRules(team, {
    ".github/wikiskill/cases/a/case.json": `\uFEFF${JSON.stringify(spec, null, 1).replaceAll("\n", "\r\n")}`,
  });
  writeFileSync(join(alice.home, "hang.js"), "setInterval(() => {}, 1000)");
  for (const [command, cause] of [
    ['node -e "console.error(`no key`); process.exit(3)"'.replaceAll("`", "'"), "exited with 3: no key"],
    [`node "${join(alice.home, "hang.js")}"`, "did not finish in 3 s"],
    ["node -e 0", "not a score"],
  ]) {
    await alice.json("config", "set", "evaluateCommand", command);
    expect(await alice.attempt("evaluate", SKILL)).toMatchObject({
      exit: 1,
      code: "run-failed",
      error: expect.stringContaining(cause),
    });
  }
  expect((await alice.attempt("evaluate", SKILL, "--runs", "2")).error).toContain("at least 3");
  await alice.json("sync");
  expect(repo.git("log", "--format=%s")).not.toContain("evaluation of");
});

test("in a workflow, a job that can only read evaluates, and another records its verdict", async ({
  world,
}) => {
  const team = await world.teamWithProposal();
  const agent = agentIn(world);
  await mergeRules(team, caseFiles("a"));
  const inputs = {
    INPUT_TOKEN: tokenOf("reader"),
    INPUT_EVALUATE: "true",
    "INPUT_AGENT-COMMAND": agent.command,
    DEEPSEEK_API_KEY: "dummy",
  };
  const { outputs } = await world.action(inputs);
  expect(agent.runs()[0].env.DEEPSEEK_API_KEY).toBe("dummy");
  expect(JSON.stringify(agent.runs())).not.toMatch(/token-of|Authorization|GITHUB_OUTPUT/);

  await world.action({ INPUT_VERDICTS: outputs.split(/\r?\n/)[1] });
  expect(team.pull.body).toContain("It was accepted");
  await world.action(inputs);
  expect(agent.runs()).toHaveLength(6);

  // A merge would now install the reviewer's version, so that is tried, and only once.
  const edit = { [`skills/${SKILL}/references/note.md`]: "A reviewer's addition." };
  const head = await team.alice.edit(team.github.url, edit, { branch: team.pull.branch });
  const again = await world.action(inputs);
  expect(again.stdout).toContain("as edited in pull request 1");
  expect(again.outputs).toContain(team.repo.git("rev-parse", `${head}:skills/${SKILL}`));
  await world.action({ INPUT_VERDICTS: again.outputs.split(/\r?\n/)[1] });
  await world.action(inputs);
  expect(agent.runs()).toHaveLength(12);
});

test("a proposal asks each reviewer who is still there, once, and says that one project met the problem", async ({
  world,
}) => {
  const team = await world.team({ lessons: passingTheGate() });
  await mergeRules(team, policyWith(team.repo, { reviewers: ["@alice", USERS.bob.id, "gone"] }));
  expect((await world.action()).summary).toContain("Not every reviewer of pull request 2 was asked");
  await world.action();
  const { requested, body } = team.repo.pulls.at(-1);
  expect(requested.toSorted()).toEqual(["alice", "bob"]);
  expect(body).toContain("All of its evidence is from one project");
});
