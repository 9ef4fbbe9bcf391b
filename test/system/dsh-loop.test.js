import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { bash, call, Dsh, publishedRepository } from "../dsh/dsh.js";
import { test } from "../dsh/test.js";
import { USERS } from "../github/server.js";
import { startSshd } from "../support/sshd.js";

const SKILL = "wikiskill-missing-module";
const MISTAKES = {
  "missing-module": (name) => `node -e "require('${name}-ledger')"`,
  "bad-sed": (name) => `echo x | sed s/x//${name}/y/`,
  "not-gzip": (name) => `echo ${name} | gzip -d`,
};

/** All that this agent knows of WikiSkill is what the last message told it. */
function followPrompt({ news }) {
  const [, tool, args] = /call (wikiskill_\w+) with (\{.*\})/.exec(news);
  return { tool, args: JSON.parse(args) };
}

test("installed over SSH, agents in two DSH homes carry a lesson from a failure to a skill and back", async ({
  world,
  model,
}) => {
  const { github, repo, alice } = await world.team();
  const sshd = await startSshd(join(world.dir, "sshd"));
  onTestFinished(sshd.stop);
  const { dir, commit } = await publishedRepository(alice);
  const bob = world.machine("bob");
  const [first, second] = [alice, bob].map((machine) => new Dsh(machine, model));
  for (const dsh of [first, second]) {
    dsh.env.GIT_SSH_COMMAND = sshd.command;
    await dsh.add(`git+${sshd.urlOf(dir)}#${commit}`);
    dsh.configure({ remote: github.url, syncSeconds: 1 });
  }

  const learn =
    (patternId) =>
    ({ result }) =>
      call("record", {
        patternId,
        kind: "failure",
        title: `The ${patternId} mistake`,
        rootCause: "It was {{assumed}}.",
        general: `Check for ${patternId} first.`,
        errorDescription: result,
      });
  // On a busy machine, a DSH that exits leaves its last push to the next session.
  const untilPushed = (records) => () =>
    vi.waitFor(() => void expect(repo.files("knowledge/raw")).toHaveLength(records), {
      timeout: 60_000,
      interval: 500,
    });
  const one = await first.task("Fix the build", [
    ...Object.entries(MISTAKES).flatMap(([id, command]) => [bash(command("billing")), learn(id)]),
    untilPushed(3),
  ]);
  expect(one).toMatchObject({ code: 0, stdout: "done\n", stderr: "" });
  expect(repo.files("knowledge/raw")).toHaveLength(3);

  // Bob's one line of settings joins the team, in the background of an ordinary session.
  await second.task("Hello", [
    () =>
      vi.waitFor(async () => expect((await bob.json("status")).lastSync).toBeDefined(), {
        timeout: 60_000,
        interval: 500,
      }),
  ]);
  for (const name of ["atlas", "checkout", "portal", "search", "mailer", "ledger"]) {
    const { requests } = await second.task(
      "Fix the build",
      Object.values(MISTAKES).flatMap((command) => [bash(command(name)), followPrompt]),
    );
    expect(requests[0].system).toContain(
      "- [missing-module] The missing-module mistake | Cause: It was {{assumed}}.",
    );
    expect(requests[1].news).toMatch(/Cannot find module[\s\S]*matches this failure.*\n\[missing-module\]/);
    expect(new Set(requests.map(({ system }) => system)).size).toBe(1);
  }

  await second.task("Hello", [untilPushed(21)]);
  await world.action();
  const pull = repo.pulls.find(({ title }) => title.endsWith(SKILL));
  expect(pull.body).toContain(
    "recorded in 7 agent sessions, by 2 people in 2 projects. 6 of them had been shown the lesson",
  );

  // DSH watches its skill folder, so the agent asks until DSH has noticed each change.
  const stages = [
    { act: () => repo.merge(pull, USERS.alice), skills: [SKILL], answer: /Check for missing-module first\./ },
    {
      act: () => alice.edit(github.url, (git) => git("revert", "--no-edit", pull.mergeCommit)),
      skills: [],
      answer: /^Error/,
    },
  ];
  let stage;
  const loadSkill = async ({ result }) => {
    if (!stage || stage.answer.test(result)) {
      stage = stages.shift();
      if (!stage) return { text: "done" };
      await stage.act();
      await vi.waitFor(() => expect(bob.skills()).toEqual(stage.skills), { timeout: 60_000 });
    }
    return { tool: "skill", args: { name: SKILL } };
  };
  await second.task("Use the skill", Array(500).fill(loadSkill));
  expect([stage, stages]).toEqual([undefined, []]);
  expect((await bob.json("release", "receipts")).receipts[0]).toMatchObject({
    skill: SKILL,
    via: "skill-load",
  });
});
