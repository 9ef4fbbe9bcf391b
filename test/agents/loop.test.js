import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, vi } from "vitest";
import { USERS } from "../github/server.js";
import { passingTheGate, SKILL } from "../support/lessons.js";
import { cleanEnv, PROJECT, succeed } from "../support/programs.js";
import { test } from "../support/test.js";
import { Agent } from "./agent.js";
import { ScriptedModel } from "./scripted-model.js";

// A tool's reply opens with the same words, but as JSON within the request's JSON.
const BRIEFING = /(?<!\\")WikiSkill notes from earlier agent sessions/;
const FAILING = "sh migrate.sh --lease=held";
const MIGRATE =
  '[ "$1" = --lease=free ] || { echo "fatal: the ledger daemon refused the migration lease for orders" >&2; exit 3; }';
const LESSON = {
  patternId: "migration-lease",
  kind: "failure",
  title: "The ledger daemon refuses a migration lease",
  rootCause: "A crashed migration still holds it.",
  general: "Release the lease before migrating.",
  errorDescription: "fatal: the ledger daemon refused the migration lease for billing",
};
const timesIn = (text, part) => text.split(part).length - 1;
const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 300 });

let installed;
let scratch;
beforeAll(async () => {
  scratch = mkdtempSync(join(tmpdir(), "wikiskill-packed-"));
  const options = { env: cleanEnv(scratch), cwd: scratch };
  const tarball = (await succeed("npm", ["pack", "--silent", "--offline", PROJECT], options)).trim();
  await succeed(
    "npm",
    ["install", "--global", "--offline", "--prefix", join(scratch, "my tools"), `./${tarball}`],
    options,
  );
  installed = join(scratch, "my tools", "lib", "node_modules", "dsh-wikiskill");
});
afterAll(() => rmSync(scratch, { recursive: true }));

async function agentOn(machine, name) {
  const model = await ScriptedModel.start();
  onTestFinished(() => model.stop());
  machine.cli = join(installed, "dist", "cli.js");
  await machine.git("init", "--quiet");
  writeFileSync(join(machine.cwd, "migrate.sh"), MIGRATE);
  return new Agent(name, machine, model);
}

test.for([
  ["claude", "codex"],
  ["codex", "gemini"],
  ["gemini", "opencode"],
  ["opencode", "copilot"],
  ["copilot", "opencode2"],
  ["opencode2", "claude"],
])("a lesson from %s reaches %s on another machine, and so does a skill", async ([from, to], { world }) => {
  const { repo, alice, pull } = await world.teamWithProposal({ lessons: passingTheGate() });
  const bob = await world.joined("bob");
  const writer = await agentOn(alice, from);
  const reader = await agentOn(bob, to);
  for (const { machine, name } of [writer, reader])
    expect((await machine.json("setup", name)).hosts).toMatchObject([{ name, changed: true }]);

  // The run ends right after its record, and nobody syncs by hand.
  const recordsBefore = repo.files("knowledge/raw").length;
  const written = await writer.task("Migrate", [
    writer.shell(FAILING),
    writer.call("hint", {}),
    writer.call("record", LESSON),
  ]);
  expect(written[2]).toMatch(/tool-failure: .*migration lease/);
  expect(written[3]).toContain("now seen in 1 session");
  await eventually(() => expect(repo.files("knowledge/raw")).toHaveLength(recordsBefore + 1));
  const resumed = await writer.task(
    "Once more",
    [writer.call("record", { patternId: LESSON.patternId, again: true })],
    "resume",
  );
  expect(timesIn(resumed[0], BRIEFING)).toBe(1);
  expect(timesIn(resumed[1], "now seen in 1 session")).toBeGreaterThan(
    timesIn(resumed[0], "now seen in 1 session"),
  );
  await eventually(() => expect(repo.files("knowledge/raw")).toHaveLength(recordsBefore + 2));

  repo.merge(pull, USERS.alice, "squash");
  const mergeCommit = repo.git("rev-parse", "main").trim();
  await bob.json("config", "set", "topN", "20");
  await bob.json("config", "set", "maxIndexLines", "21");
  await reader.task("Hello");
  await eventually(() => expect(bob.skills()).toEqual([SKILL]));
  await bob.json("sync");
  const read = await reader.task("Go on", [
    reader.shell(FAILING),
    reader.load(SKILL),
    reader.shell("wikiskill share --all"),
  ]);
  expect(timesIn(read[0], BRIEFING)).toBe(1);
  expect(read[0]).toContain("[migration-lease]");
  expect(read[0]).toContain("recording-lessons");
  expect(read[1]).toMatch(/an earlier lesson matches this failure.{0,80}\[migration-lease\]/);
  expect(read[2]).toContain("## What to do");
  expect(read[3]).toContain("Only a person may decide what is shared");
  expect(await bob.text("release", "receipts")).toContain(SKILL);
  const { checks } = await bob.attempt("doctor");
  expect(checks.find(({ name }) => name === reader.name)).toMatchObject({
    status: "ok",
    detail: expect.stringMatching(/^Its hook last ran at \S+$/),
  });

  await alice.edit(world.github.url, (git) => git("revert", "--no-edit", mergeCommit));
  await reader.task("Hello");
  await eventually(() => expect(bob.skills()).toEqual([]));
  await bob.json("sync");
  expect((await reader.task("Hello"))[0]).not.toContain(SKILL);

  await bob.json("sync");
  writeFileSync(join(bob.root, "repo.git", "HEAD"), "damaged");
  writeFileSync(join(bob.root, "settings.json"), "{ damaged");
  expect(await reader.task("Go on", [reader.shell(FAILING)])).toHaveLength(2);

  await alice.json("sync");
  await alice.json("setup", "--remove");
  for (const [path, text] of Object.entries(writer.files))
    expect(readFileSync(join(alice.home, path), "utf8")).toBe(text);
  expect(
    [".agents", ".claude/skills", ".codex/hooks.json"].filter((path) => existsSync(join(alice.home, path))),
  ).toEqual([]);
  expect((await writer.task("Hello"))[0]).not.toMatch(/wikiskill_record|WikiSkill/);
});

const PLUGIN_COMMANDS = {
  claude: () => [["plugin", "install", "wikiskill", "--marketplace", installed]],
  codex: () => [
    ["plugin", "marketplace", "add", installed],
    ["plugin", "add", "wikiskill@wikiskill"],
  ],
  gemini: () => [["extensions", "install", installed, "--consent"]],
  opencode: () => [["plugin", installed, "-g"]],
  copilot: () => [
    ["plugin", "marketplace", "add", installed],
    ["plugin", "install", "wikiskill@wikiskill"],
  ],
};

test.for(Object.keys(PLUGIN_COMMANDS))(
  "%s's own plugin command works, and with setup too nothing is said twice",
  async (name, { machine }) => {
    const agent = await agentOn(machine, name);
    await machine.record(LESSON);
    for (const args of PLUGIN_COMMANDS[name]()) expect(await agent.run(...args)).toMatchObject({ code: 0 });

    for (const isSetUp of [false, true]) {
      if (isSetUp) await machine.json("setup", name);
      const requests = await agent.task("Go on", [agent.shell(FAILING)]);
      expect([timesIn(requests[1], BRIEFING), timesIn(requests[1], "an earlier lesson matches")]).toEqual([
        1, 1,
      ]);
      // Copilot drops a server's instructions.
      expect(requests[1]).toMatch(
        name === "copilot" ? /wikiskill_record/ : /WikiSkill is your team's memory/,
      );
    }
  },
);

test("in CI, where Gemini CLI strips the environment, its hooks find the store", async ({ machine }) => {
  const agent = await agentOn(machine, "gemini");
  Object.assign(machine.env, { GITHUB_SHA: "0".repeat(40), WIKISKILL_HOME: join(machine.home, "job") });
  await machine.record(LESSON);
  await machine.json("setup", "gemini");
  expect((await agent.task("Go on", [agent.shell(FAILING)]))[1]).toContain("an earlier lesson matches");
  expect(existsSync(machine.root)).toBe(false);
});

test.for(["claude", "codex", "gemini", "copilot"])(
  "mine reads the transcripts that %s really writes",
  async (name, { machine }) => {
    const agent = await agentOn(machine, name);
    const migrate = (state) => agent.shell(`sh migrate.sh --lease=${state}`);

    for (const _session of [1, 2]) await agent.task("Migrate", [migrate("held"), migrate("free")]);

    expect((await machine.json("mine")).candidates).toMatchObject([
      {
        sessions: 2,
        agents: [name],
        error: expect.stringContaining("migration lease"),
        fixes: [["sh migrate.sh --lease=free"]],
      },
    ]);
  },
);
