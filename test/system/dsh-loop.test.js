import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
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
  const one = await first.task(
    "Fix the build",
    Object.entries(MISTAKES).flatMap(([id, command]) => [bash(command("billing")), learn(id)]),
  );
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

  await second.task("Hello");
  await world.action();
  const pull = repo.pulls.find(({ title }) => title.endsWith(SKILL));
  expect(pull.body).toContain(
    "recorded in 7 agent sessions, by 2 people in 2 projects. 6 of them had been shown the lesson",
  );

  const once = (skills, act) => async () => {
    await act();
    await vi.waitFor(() => expect(bob.skills()).toEqual(skills), { timeout: 60_000 });
    // DSH notices a change of its skill folder within a second.
    await sleep(2000);
    return { tool: "skill", args: { name: SKILL } };
  };
  const { requests } = await second.task("Use the skill", [
    once([SKILL], () => repo.merge(pull, USERS.alice)),
    once([], () => alice.edit(github.url, (git) => git("revert", "--no-edit", pull.mergeCommit))),
  ]);
  expect(requests[1].result).toContain("Check for missing-module first.");
  expect(requests[2].result).toMatch(/^Error/);
  expect((await bob.json("release", "receipts")).receipts).toMatchObject([
    { skill: SKILL, via: "skill-load" },
  ]);
});
