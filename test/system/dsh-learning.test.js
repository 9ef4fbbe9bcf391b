import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { bash, call, Dsh } from "../dsh/dsh.js";
import { test } from "../dsh/test.js";
import { USERS } from "../github/server.js";
import { agains, lesson, passingTheGate, SKILL } from "../support/lessons.js";

const until = (check) => () => vi.waitFor(check, { timeout: 90_000, interval: 300 });
const jobsOf = ({ root }) => readdirSync(join(root, "reviews", "jobs"));
const reviewsOf = (model) => model.reviews.filter(({ all }) => !all.startsWith("This is a self-test"));

test("a failed-then-fixed task becomes a record with no call from the main agent, and the reviewer can do nothing else", async ({
  dsh,
  machine,
  model,
}) => {
  model.reviewerScript = [
    bash("touch escaped"),
    { tool: "write", args: { file_path: "escaped", content: "x" } },
    call("propose", { action: "reset", confirmReset: true }),
    ({ all }) =>
      call("record", lesson({ patternId: "notes-missing", errorDescription: /cat: notes: .*/.exec(all)[0] })),
  ];
  dsh.configure({ reviewEnabled: true, nudgeAfterToolIters: 4, reviewAgentModel: "deepseek-v4-pro" });
  await dsh.task("Read the notes, with API_KEY=aB3dE5gH7jK9", [
    bash("cat notes"),
    bash("echo hello > notes"),
    bash("cat notes"),
  ]);
  // A headless run exits at once, so the review is for the next start.
  expect(jobsOf(machine)).toHaveLength(1);
  expect(await machine.everythingStored()).not.toContain("aB3dE5gH7jK9");
  const { code, stdout } = await dsh.task("Hello", [until(() => expect(jobsOf(machine)).toEqual([]))]);
  expect({ code, stdout }).toEqual({ code: 0, stdout: "done\n" });

  const reviews = reviewsOf(model).slice(-5);
  expect(reviews[0]).toMatchObject({
    model: "deepseek-v4-pro",
    all: expect.stringMatching(
      /\[user\] Read the notes.*REDACTED[\s\S]*No such file[\s\S]*\[tool result\] hello/,
    ),
  });
  expect(reviews[0].tools.map(({ name }) => name).sort()).toEqual(
    ["curate", "propose", "record", "search"].map((name) => `wikiskill_${name}`),
  );
  expect(reviews.slice(1, 4).map(({ result }) => result)).toEqual(
    [/^Error/, /^Error/, /may not reset/].map((text) => expect.stringMatching(text)),
  );
  expect(existsSync(join(machine.cwd, "escaped"))).toBe(false);
  expect(await machine.inStore("show", "--format=", "HEAD")).toMatch(
    /"host": "dsh-reviewer"[\s\S]*cat: notes: No such file/,
  );
});

test("wikiskill_reflect reviews only what is new, within its size and its time", async ({ dsh, model }) => {
  expect((await dsh.task("Hello")).requests[0].tools.map(({ name }) => name)).not.toContain(
    "wikiskill_reflect",
  );
  dsh.configure({ reviewEnabled: true, maxTranscriptChars: 1000, reviewTimeoutMs: 8000 });
  const hangFromNowOn = () => {
    model.reviewerScript = [() => new Promise(() => {})];
    return bash("echo second");
  };
  const { requests } = await dsh.task("Hello", [
    bash("seq 3000"),
    call("reflect"),
    hangFromNowOn,
    call("reflect"),
  ]);
  expect([requests[2].result, requests[4].result]).toEqual([
    expect.stringContaining("Nothing to save"),
    expect.stringContaining("timed out"),
  ]);
  const [first, second] = reviewsOf(model).map(({ all }) => /```text\n([\s\S]*?)\n```/.exec(all)[1]);
  expect([first.length <= 1000, second.includes("echo second"), second.includes("seq 3000")]).toEqual([
    true,
    true,
    false,
  ]);
  expect(
    JSON.stringify(requests[0].tools.filter(({ name }) => name.startsWith("wikiskill_"))).length,
  ).toBeLessThan(8000);
});

test("a self-test that fails is reported, and repeated until it passes", async ({ dsh, machine, model }) => {
  const [working, check] = [
    model.selfTestScript,
    async () => (await machine.attempt("doctor")).checks.find(({ name }) => name === "reviewer"),
  ];
  await machine.json("config", "set", "reviewEnabled", "true");
  model.selfTestScript = [{ status: 400 }];
  await dsh.task("Hello", [until(async () => expect((await check()).status).toBe("fail"))]);
  model.selfTestScript = working;
  const { requests } = await dsh.task("Hello", [
    until(async () => expect((await check()).detail).toContain("It works")),
  ]);
  expect(requests[0].system).toMatch(/self-test failed.*scripted failure/);
});

test("the reviewer folds overlapping skills into one pull request", async ({ world, model }) => {
  const { alice, repo } = await world.team({ lessons: [...passingTheGate(), ...agains("tar-not-gzip", 4)] });
  const common = "Inspect every downloaded archive and lockfile before unpacking, verifying checksums.";
  await alice.json(
    "propose",
    "draft",
    "stale-lockfile",
    "--description",
    "Dependencies",
    "--instructions",
    `${common} Regenerate manifests using npm, yarn, pnpm.`,
  );
  await alice.json(
    "propose",
    "draft",
    "tar-not-gzip",
    "--description",
    "Tarballs",
    "--instructions",
    `${common} Detect compression via magic bytes first.`,
  );
  await alice.json("sync");
  await world.action();
  for (const pull of repo.pulls) repo.merge(pull, USERS.alice);
  await world.action();
  await alice.json("sync");

  model.reviewerScript = [
    call("propose", { action: "read", name: SKILL }),
    ({ result }) =>
      call("propose", {
        action: "patch",
        name: SKILL,
        version: JSON.parse(result).version,
        old: "pnpm.",
        new: "pnpm. Detect compression.",
        absorbs: ["tar-not-gzip"],
      }),
  ];
  const dsh = (await new Dsh(alice, model).add()).configure({
    reviewEnabled: true,
    consolidateEnabled: true,
  });
  await dsh.task("Hello", [until(() => expect(reviewsOf(model)).toHaveLength(3))]);
  await alice.json("sync");
  await world.action();
  expect(repo.pulls[2]).toMatchObject({
    title: `Consolidate skills into ${SKILL}`,
    body: expect.stringContaining("archives `wikiskill-tar-not-gzip`"),
  });
});

test("a failure that recurs with no lesson becomes a hint, and with autoRecord an incomplete lesson", async ({
  dsh,
  machine,
}) => {
  const script = (name) => [
    bash(`node -e "require('${name}')"`),
    bash("no-such-program"),
    bash("sleep 1"),
    call("hint"),
  ];
  const repeatedIn = ({ requests }) => JSON.parse(requests[4].result).text.match(/repeated-failure.*/g);
  expect(repeatedIn(await dsh.task("Hello", script("one")))).toBeNull();
  expect(repeatedIn(await dsh.task("Hello", script("two")))).toEqual([
    expect.stringMatching(/bash node \(missing-path, 2 sessions\): .*Cannot find module/),
  ]);
  expect((await machine.json("status")).records).toBe(0);

  dsh.configure({ autoRecord: true });
  for (const name of ["three", "four"]) await dsh.task("Hello", script(name));
  expect((await machine.json("search", "module")).results).toMatchObject([{ complete: false, evidence: 0 }]);
  expect((await machine.json("status")).records).toBe(1);
});

test("with playbookPath the plugin writes the playbook, and applies a person's edits before it briefs", async ({
  dsh,
  machine,
}) => {
  const path = join(machine.cwd, "PLAYBOOK.md");
  await dsh.configure({ playbookPath: "PLAYBOOK.md" }).task("Hello", [call("record", lesson())]);
  writeFileSync(path, readFileSync(path, "utf8").replace("through the package manager", "with pnpm only"));
  expect((await dsh.task("Hello")).requests[0].system).toContain("Fix: Change dependencies with pnpm only.");
});
