import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { withLock } from "../../src/system/lock.ts";
import { conversation } from "../support/hooks.js";
import { lesson } from "../support/lessons.js";
import { connectMcp } from "../support/mcp.js";
import { CLI, daysAhead, writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";

const ERROR =
  "npm error `npm ci` can only install packages when your package.json and package-lock.json are in sync.";
const KNOWN = lesson({ errorDescription: ERROR });
const NOTE = /matches this failure.*\n\[stale-lockfile\]/;
const checkOf = async (machine, name) =>
  (await machine.attempt("doctor")).checks.find((check) => check.name === name);

describe.concurrent("a hook", () => {
  test("briefs at the start and after a compaction, as things then stand, and not on a resume", async ({
    machine,
  }) => {
    await machine.record(KNOWN);
    const agent = conversation(machine);
    const briefing = await agent.start();
    expect(briefing).toContain("[stale-lockfile]");
    expect(await agent.fail("npm ci", ERROR)).toMatch(NOTE);
    expect(await agent.start("resume")).toBeUndefined();
    expect(await agent.fail("npm ci", ERROR)).toBeUndefined();
    expect(await agent.fail("npm ci", ERROR, { agent_id: "helper" })).toMatch(NOTE);
    await machine.record(lesson({ patternId: "later", title: "Ports collide" }));
    expect(await agent.start("compact")).toContain("[later]");
    expect(await agent.fail("npm ci", ERROR)).toMatch(NOTE);
  });

  test("points on a request and on a file's first opening, and asks once", async ({ machine }) => {
    await machine.record([
      KNOWN,
      lesson({ patternId: "schema", title: "Generated types drift", files: ["db/schema.sql"] }),
    ]);
    const agent = conversation(machine);
    const read = { tool_name: "Read", tool_input: { file_path: join(machine.cwd, "db", "schema.sql") } };
    expect(await agent.told("UserPromptSubmit", { prompt: "thanks" })).toBeUndefined();
    expect(await agent.told("PostToolUse", read)).toContain("[schema]");
    expect(await agent.told("PostToolUse", read)).toBeUndefined();
    expect(await agent.told("UserPromptSubmit", { prompt: KNOWN.title })).toContain("[stale-lockfile]");
    await agent.fail("make", "boom");
    expect(await agent.succeed("make")).toContain('"make" failed and now works');
    await agent.fail("make", "boom");
    expect(await agent.succeed("make")).toBeUndefined();
  });

  test("reads each host's way of saying that a command failed", async ({ machine }) => {
    await machine.record(KNOWN);
    const transcript = join(machine.home, "rollout.jsonl");
    const row = (id, code) =>
      JSON.stringify({
        payload: {
          type: "item_completed",
          item: { type: "CommandExecution", id, exit_code: code, aggregated_output: ERROR },
        },
      });
    writeFileSync(transcript, `${row("good", 0)}\n${row("bad", 1)}\n{"cut short": "bad`);
    const codex = (id) =>
      conversation(machine, "codex", id).told("PostToolUse", {
        tool_name: "Bash",
        tool_input: { command: "npm ci" },
        tool_use_id: id,
        transcript_path: transcript,
      });
    expect([await codex("good"), await codex("bad")]).toEqual([undefined, expect.stringMatching(NOTE)]);

    const gemini = (id, tool_name, tool_response) =>
      conversation(machine, "gemini", id).send("AfterTool", { tool_name, tool_response });
    expect(
      await gemini("g1", "run_shell_command", {
        llmContent: `Output: Exit Code: 1\n${ERROR}\nProcess Group PGID: 7`,
      }),
    ).toBeUndefined();
    expect(
      (await gemini("g2", "run_shell_command", { llmContent: `Output: ${ERROR}\nExit Code: 1` }))
        .hookSpecificOutput.additionalContext,
    ).toMatch(NOTE);
    expect((await gemini("g3", "install", { error: { message: ERROR } })).reason).toMatch(
      /^npm error[\s\S]*\[stale-lockfile\]/,
    );
  });

  test("tells a lesson once, and loses no count, when hooks run side by side", async ({ machine }) => {
    await machine.record(KNOWN);
    const agent = conversation(machine);
    const notes = await Promise.all(Array.from({ length: 6 }, () => agent.fail("npm ci", ERROR)));
    expect(notes.filter(Boolean)).toHaveLength(1);
    await agent.send("Stop");
    await agent.start("resume");
    await agent.send("Stop");
    const usage = join(machine.root, "journal", "usage");
    const rows = readdirSync(usage, { recursive: true }).filter((name) => name.endsWith(".json"));
    expect(rows.map((name) => JSON.parse(readFileSync(join(usage, name), "utf8")).sessions)).toMatchObject([
      [{ observed: true, failures: { "stale-lockfile": 6 } }],
    ]);
  });

  test("shares its session with the tools, keeps it redacted, and clears it away", async ({ machine }) => {
    const agent = conversation(machine);
    await agent.start();
    await agent.fail(
      `${machine.home}/deploy`,
      `cannot reach the registry from ${machine.home}/app with DB_PASSWORD=hunter2hunter2`,
    );
    const sent = await agent.send("PreToolUse", {
      tool_name: "mcp__wikiskill__wikiskill_hint",
      tool_input: {},
    });
    const { sessionId } = sent.hookSpecificOutput.updatedInput;
    for (const _server of ["first", "resumed"]) {
      const { client, call } = await connectMcp(machine);
      expect((await call("hint", { sessionId })).text).toContain("cannot reach the registry from ~");
      expect((await call("record", { ...KNOWN, sessionId })).evidence).toBe(1);
      await client.close();
    }
    const sessions = join(machine.root, "sessions");
    const saved = readdirSync(sessions, { recursive: true }).filter((name) => name.endsWith(".json"));
    const texts = saved.map((name) => readFileSync(join(sessions, name), "utf8")).join();
    expect([texts.includes("registry"), texts.includes("hunter2"), texts.includes(machine.home)]).toEqual([
      true,
      false,
      false,
    ]);

    const [old] = readdirSync(sessions);
    Object.assign(machine.env, daysAhead(8));
    await conversation(machine, "claude", "s2").send("Stop");
    expect(readdirSync(sessions)).not.toContain(old);
  });

  test("protects the store in each host's words, and lets a declared delete through once", async ({
    machine,
  }) => {
    await machine.record(KNOWN);
    const agent = conversation(machine);
    const settings = join(machine.root, "settings.json");
    for (const [tool_name, tool_input] of [
      ["Write", { file_path: settings }],
      ["NotebookEdit", { notebook_path: settings }],
      ["apply_patch", { command: `*** Begin Patch\n*** Delete File: ${settings}\n*** End Patch` }],
    ])
      expect(await agent.denial({ tool_name, tool_input })).toContain("is WikiSkill's");
    expect(
      await conversation(machine, "gemini").send("BeforeTool", {
        tool_name: "run_shell_command",
        tool_input: { command: "wikiskill setup --remove" },
      }),
    ).toMatchObject({ decision: "deny" });
    expect(await agent.denial("rm notes.txt")).toBeUndefined();

    await machine.json("config", "set", "guardEnabled", "true");
    await agent.start();
    expect(await agent.denial("rm notes.txt")).toContain("needs a declaration");
    const { client, call } = await connectMcp(machine);
    await call("guard", { action: "prepare", targets: ["notes.txt"], sessionId: "s1" });
    await client.close();
    expect(await conversation(machine, "claude", "other").denial("rm notes.txt")).toBeDefined();
    expect([await agent.denial("rm notes.txt"), await agent.denial("rm notes.txt")]).toEqual([
      undefined,
      expect.any(String),
    ]);
  });

  test("exits 0 and prints nothing for what it does not know, and doctor says why", async ({ machine }) => {
    for (const [host, input] of [
      ["nobody", "{}"],
      ["claude", ""],
      ["codex", "[]"],
      ["opencode", "{}"],
      ["gemini", '{"session_id":"s","cwd":"/"}'],
    ])
      expect(
        await machine.run("hook", host, "--what", { input, env: { WIKISKILL_HOOK_MS: "60000" } }),
      ).toMatchObject({ code: 0, stdout: "" });
    expect(await conversation(machine).send("SomethingNew")).toBeUndefined();
    expect(await checkOf(machine, "gemini")).toMatchObject({
      status: "warn",
      detail: expect.stringContaining("no hook_event_name"),
    });
  });

  test("gives up when its input never ends", async ({ machine }) => {
    const child = spawn(process.execPath, [CLI, "hook", "claude"], { env: machine.env });
    expect(await once(child, "exit")).toEqual([0, null]);
    expect((await checkOf(machine, "claude")).detail).toContain("gave up after 900 ms");
  });

  test("owes the briefing while the index is being built, and gives it at the next event", async ({
    machine,
  }) => {
    await machine.record(Array.from({ length: 320 }, (_, index) => lesson({ patternId: `p${index}` })));
    writeFiles(machine.root, { "cache/9999999999999-1.catalog": "damaged" });
    const hurried = conversation(machine, "claude", "s1", { env: { WIKISKILL_HOOK_MS: "1" } });
    expect(await withLock({ root: machine.root }, "index", hurried.start)).toBeUndefined();
    const agent = conversation(machine);
    expect(await agent.succeed("ls")).toContain("WikiSkill notes");
    expect(await agent.succeed("ls")).toBeUndefined();
  });
});
