// What is peculiar to the payloads of Copilot and Cursor. contract.slow.test.js has what all agents share.
import { join } from "node:path";
import { describe, expect } from "vitest";
import { AGENT } from "../../src/agents/all.ts";
import { effectsOfCall } from "../../src/rules/guard/calls.ts";
import { writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";

const writesOf = (event) =>
  effectsOfCall(event, {}, "/home/dev").map(({ kind, path }) => `${kind} ${path.text}`);

describe("Copilot", () => {
  const { read, write } = AGENT.copilot.dialect;
  const heard = (hook_event_name, fields) =>
    read({ hook_event_name, session_id: "s1", cwd: "/p", ...fields });
  const shell = { tool_name: "Bash", tool_input: { command: "make" } };
  const printing = (text_result_for_llm) =>
    heard("PostToolUse", { ...shell, tool_result: { text_result_for_llm } }).call;

  test.for([
    ["ok\n<shellId: 0 completed with exit code 0>", "succeeded", "ok"],
    ["no\n<shellId: 0 completed with exit code 3>", "failed", "no"],
    ["<shellId: 0 completed with exit code 3>", "failed", "exit code 3"],
    [
      "<shellId: 0 completed with exit code 3>\n<shellId: 1 completed with exit code 0>",
      "succeeded",
      "<shellId: 0 completed with exit code 3>",
    ],
    [
      "<command started in background with shellId: 0>",
      "started",
      "<command started in background with shellId: 0>",
    ],
  ])("reads %j as %s", ([text, outcome, output]) =>
    expect(printing(text)).toMatchObject({ outcome, output }),
  );

  test("reads a long output from the file to which it was saved", ({ machine }) => {
    const name = "1-copilot-tool-output-2-ab.txt";
    const saved = join(writeFiles(machine.cwd, { [name]: "1\n2\nfatal: at the end" }), name);
    const preview = `Output too large to read at once (223.5 KB). Saved to: ${saved}\n1\n<shellId: 0 completed with exit code 3>`;
    expect(printing(preview)).toMatchObject({
      outcome: "failed",
      output: expect.stringContaining("at the end"),
    });
  });

  test("counts a sub-agent within its parent's session, and takes its task for no request", () => {
    const inSubAgent = { session_id: "a1", agent_id: "a1", parent_agent_id: "s1" };
    const start = {
      sessionId: "s1",
      cwd: "/p",
      agentName: "general-purpose",
      agent_id: "a1",
      parent_agent_id: "s1",
    };
    expect(read(start)).toMatchObject({ kind: "start", session: "s1", agent: "a1" });
    expect(heard("PreToolUse", { ...inSubAgent, ...shell })).toMatchObject({ session: "s1", agent: "a1" });
    expect([
      heard("UserPromptSubmit", { ...inSubAgent, prompt: "Do it" }),
      heard("Stop", inSubAgent),
    ]).toEqual([undefined, undefined]);
  });

  test.for([
    ["Write", { path: "/p/a" }],
    ["Edit", "*** Begin Patch\n*** Update File: a\n*** End Patch"],
    ["create_file", { filePath: "/p/a" }],
    ["editFiles", { files: ["a"] }],
  ])("shows the guard what %s writes", ([tool_name, tool_input]) => {
    expect(writesOf(heard("PreToolUse", { tool_name, tool_input }))).toEqual(["write /p/a"]);
  });

  test("shows the guard every file of an edit to several", () => {
    const tool_input = { replacements: [{ filePath: "/p/a" }, { filePath: "/p/b" }] };
    expect(writesOf(heard("PreToolUse", { tool_name: "multi_replace_string_in_file", tool_input }))).toEqual([
      "write /p/a",
      "write /p/b",
    ]);
  });

  test("grants nothing with a note", () => {
    expect(JSON.stringify(write({ context: "A note" }, { hook_event_name: "PreToolUse" }))).not.toContain(
      "allow",
    );
  });
});

describe("Cursor", () => {
  const { read, write } = AGENT.cursor.dialect;
  const heard = (hook_event_name, fields) =>
    read({ hook_event_name, conversation_id: "c1", workspace_roots: ["/p"], ...fields });
  const shell = { tool_name: "Shell", tool_input: { command: "rm -r build", working_directory: "/p/web" } };

  test.for([
    ['{"exitCode":0,"stdout":"ok"}', "succeeded", "ok"],
    ['{"exitCode":2,"output":"no"}', "failed", "no"],
    ["plain text", "succeeded", "plain text"],
  ])("reads %j as %s", ([tool_output, outcome, output]) => {
    expect(heard("postToolUse", { ...shell, tool_output }).call).toMatchObject({ outcome, output });
  });

  test("shows the guard a command's folder, and a deleted file", () => {
    expect(writesOf(heard("preToolUse", shell))).toEqual(["delete /p/web/build"]);
    expect(writesOf(heard("preToolUse", { tool_name: "Delete", tool_input: { file_path: "a" } }))).toEqual([
      "delete /p/a",
    ]);
  });

  test("takes a refusal or an interruption for no failure", () => {
    for (const why of [{ failure_type: "permission_denied" }, { is_interrupt: true }])
      expect(heard("postToolUseFailure", { ...shell, ...why })).toBeUndefined();
  });

  test("finds the folder on Windows, and prolongs a turn only once", () => {
    expect(heard("sessionStart", { workspace_roots: ["/c:/p"] }).cwd).toBe("c:/p");
    expect(
      [0, 1].map((loop_count) => heard("stop", { status: "completed", loop_count }).canContinue),
    ).toEqual([true, false]);
    expect(write({ context: "Go on" }, { hook_event_name: "stop" })).toEqual({ followup_message: "Go on" });
  });
});
