// What every agent in src/agents must do. A new one fails here until it has an entry in speakers.js.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { AGENT, profileOf, settingsFiles } from "../../src/agents/all.ts";
import { ask, startDashboard } from "../support/dashboard.js";
import { connectMcp } from "../support/mcp.js";
import { CLI, writeFiles } from "../support/programs.js";
import { RELEASES, releasedProgram } from "../support/released.js";
import { test } from "../support/test.js";
import { fire, LESSON, lineIn, SPEAKERS } from "./speakers.js";

const NOTE = /an earlier lesson matches this failure[\s\S]*\[migration-lease\]/;
const hooksFileOf = (machine, name, env = machine.env) =>
  settingsFiles(AGENT[name], profileOf(AGENT[name], env))[0];
/** OpenCode's plugin builds the line itself. */
const lineOf = (machine, name) =>
  name === "opencode" ? `node "${CLI}" hook opencode` : lineIn(hooksFileOf(machine, name));
const checkOf = async (machine, agent) =>
  (await machine.attempt("doctor")).checks.find(({ name }) => name === agent);
const filesIn = ({ home }) =>
  readdirSync(home, { recursive: true }).filter((name) => !/^(\.dsh|tmp)/.test(name));

describe.concurrent("every agent", () => {
  test.for([...Object.keys(AGENT), "vscode"])(
    "%s is connected, told, guarded and disconnected",
    async (speaker, { machine }) => {
      const {
        agent: name = speaker,
        start,
        fail,
        overreach,
        record,
        context,
        denial,
        args,
      } = SPEAKERS[speaker];
      await machine.record(LESSON);
      const before = filesIn(machine);
      expect((await machine.json("setup", name)).hosts).toMatchObject([
        { name, changed: true, todo: AGENT[name].approval },
      ]);
      const skills = AGENT[name].skills(profileOf(AGENT[name], machine.env));
      expect(readdirSync(skills)).toEqual(["curating-lessons", "learning-from-reviews", "recording-lessons"]);

      const line = lineOf(machine, name);
      expect(context(await fire(machine, line, start))).toContain("[migration-lease]");
      expect(context(await fire(machine, line, fail, { session: "s2" }))).toMatch(NOTE);
      expect(denial(await fire(machine, line, overreach))).toContain("Only a person");
      // Codex tells the server its session by itself.
      if (name !== "codex") expect(args(await fire(machine, line, record))).toEqual({ sessionId: "s1" });

      const off = { session: "s3", env: { WIKISKILL_OFF: "1" } };
      expect([await fire(machine, line, start, off), await fire(machine, line, fail, off)]).toEqual([
        undefined,
        undefined,
      ]);
      expect(denial(await fire(machine, line, overreach, off))).toContain("Only a person");

      await machine.json("setup", "--remove");
      expect(filesIn(machine)).toEqual(before);
    },
  );

  test("is judged alike by doctor and the dashboard", async ({ machine }) => {
    await machine.record(LESSON);
    await machine.json("setup", ...Object.keys(AGENT));
    for (const name of ["claude", "codex", "gemini", "copilot"])
      await fire(machine, lineOf(machine, name), SPEAKERS[name].start);
    await fire(machine, lineOf(machine, "cursor"), () => ({ hook_event_name: "sessionStart" }));
    rmSync(hooksFileOf(machine, "codex"));
    const gemini = hooksFileOf(machine, "gemini");
    writeFileSync(gemini, readFileSync(gemini, "utf8").replaceAll("/dist/cli.js", "/gone/dist/cli.js"));
    writeFiles(machine.home, { ".copilot/settings.json": '{ "disableAllHooks": true }' });

    const dashboard = await startDashboard(machine);
    const { agents } = JSON.parse((await ask(dashboard.url, "api/health")).text);
    await dashboard.stop();
    expect(Object.fromEntries(agents.map(({ name, state }) => [name, state]))).toEqual({
      claude: "working",
      codex: "broken",
      gemini: "broken",
      opencode: "waiting",
      copilot: "broken",
      cursor: "failing",
      dsh: "unconnected",
    });
    const { checks } = await machine.attempt("doctor");
    for (const { name, state, problem, fix } of agents.slice(0, -1))
      expect(checks.find((check) => check.name === name)).toEqual({
        name,
        status: state === "working" ? "ok" : "warn",
        detail: expect.stringContaining(problem?.text ?? "Its hook"),
        fix,
      });
  });

  test("keeps each of its profiles", async ({ machine }) => {
    const work = { env: { CLAUDE_CONFIG_DIR: join(machine.home, "work") } };
    const connected = () =>
      [machine.env, { ...machine.env, ...work.env }].map((env) =>
        existsSync(hooksFileOf(machine, "claude", env)),
      );
    const before = filesIn(machine);
    await machine.json("setup", "claude");
    await machine.json("setup", "claude", work);
    expect(connected()).toEqual([true, true]);
    await machine.json("setup", "claude", "--remove", work);
    expect(connected()).toEqual([true, false]);

    await machine.json("setup", "claude", work);
    rmSync(join(machine.home, "work", "settings.json"));
    expect((await checkOf(machine, "claude")).fix).toContain("CLAUDE_CONFIG_DIR");
    await machine.json("setup", "--remove");
    expect(filesIn(machine)).toEqual(before);
  });
});

test("what the second release wrote, in any profile, is mended and removed", async ({ world, machine }) => {
  const names = ["claude", "codex", "gemini", "opencode"];
  const work = { env: { CODEX_HOME: join(machine.home, "work") } };
  const before = filesIn(machine);
  machine.cli = join(await releasedProgram(world, RELEASES.second), "dist", "cli.js");
  await machine.json("setup", ...names, work);
  machine.cli = CLI;

  await machine.json("setup", ...names);
  const texts = names
    .flatMap((name) => settingsFiles(AGENT[name], profileOf(AGENT[name], machine.env)))
    .map((file) => readFileSync(file, "utf8"));
  expect(texts.join()).not.toMatch(/released|mcp_wikiskill_|pluginWith/);
  await machine.json("setup", "--remove");
  expect(filesIn(machine)).toEqual(before);
});

test.for(["cursor", "vscode", "copilot"])(
  "%s is told once, also when it runs Claude Code's hooks",
  async (speaker, { machine }) => {
    const { agent: name = speaker, start, context } = SPEAKERS[speaker];
    await machine.record(LESSON);
    await machine.json("setup", "claude");
    expect(context(await fire(machine, lineOf(machine, "claude"), start))).toContain("[migration-lease]");

    await machine.json("setup", name);
    expect(await fire(machine, lineOf(machine, "claude"), start, { session: "s2" })).toBeUndefined();
    expect(context(await fire(machine, lineOf(machine, name), start, { session: "s2" }))).toContain(
      "[migration-lease]",
    );
    expect(existsSync(join(machine.root, "agents", "claude.run.json"))).toBe(false);
  },
);

test("setup and doctor name a list of Gemini CLI's that keeps our server out", async ({ machine }) => {
  const todoWith = async (mcp) => {
    writeFiles(machine.home, { ".gemini/settings.json": JSON.stringify({ mcp }) });
    return (await machine.json("setup", "gemini")).hosts[0].todo;
  };
  expect(await todoWith({ allowed: ["gh", "wikiskill"], excluded: ["old"] })).not.toContain("server off");
  expect(await todoWith({ allowed: ["gh"] })).toMatch(/mcp.allowed switches .* Add "wikiskill"/);
  await todoWith({ excluded: ["wikiskill"] });
  expect((await checkOf(machine, "gemini")).detail).toContain("mcp.excluded");
});

test("a deleted profile is no fault, and the reviewer goes with the last one", async ({ machine }) => {
  const work = { env: { CLAUDE_CONFIG_DIR: join(machine.home, "work") } };
  await machine.json("setup", "claude");
  await machine.json("setup", "claude", work);
  rmSync(work.env.CLAUDE_CONFIG_DIR, { recursive: true });
  expect((await checkOf(machine, "claude")).detail).not.toContain("missing");

  await machine.json("reviewer", "on");
  await machine.json("setup", "--remove", "--dry-run");
  expect((await machine.json("reviewer")).agents).toEqual(["claude"]);
  await machine.json("setup", "--remove");
  expect((await machine.json("reviewer")).agents).toEqual([]);
});

test("the server briefs an agent only if its hooks will not, and is silent when switched off", async ({
  machine,
}) => {
  const greet = async (name, env) => {
    const { client } = await connectMcp({ cwd: machine.cwd, env: { ...machine.env, ...env }, name });
    const { tools } = await client.listTools();
    const instructions = client.getInstructions() ?? "";
    await client.close();
    return { instructions, tools: tools.map((tool) => tool.name) };
  };
  await machine.record({ ...LESSON, transfer: "universal" });
  await machine.json("setup", "claude", "copilot");
  for (const client of ["claude-code", "Visual Studio Code"])
    expect((await greet(client)).instructions).not.toContain("Start a task with wikiskill_hint");
  writeFiles(machine.cwd, { ".claude/settings.local.json": '{ "disableAllHooks": true }' });
  expect((await greet("claude-code")).instructions).toContain("Start a task with wikiskill_hint");

  const off = { WIKISKILL_OFF: "1" };
  await machine.json("config", "set", "guardEnabled", "true");
  expect(await greet("other", off)).toEqual({ instructions: "", tools: ["wikiskill_guard"] });
  await expect(machine.record({ ...LESSON, patternId: "other" }, { env: off })).rejects.toThrow(
    "WIKISKILL_OFF is set",
  );
});
