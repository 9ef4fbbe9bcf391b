// How each agent speaks to a hook, and what it reads in the reply. Those of Cursor and VS Code are from their docs.
import { readFileSync } from "node:fs";
import { run } from "../support/programs.js";

export const ERROR = "fatal: the ledger daemon refused the migration lease for orders";
export const LESSON = {
  patternId: "migration-lease",
  kind: "failure",
  title: "The ledger daemon refuses a migration lease",
  rootCause: "A crashed migration still holds it.",
  general: "Release the lease before migrating.",
  errorDescription: ERROR.replace("orders", "billing"),
};
export const FORBIDDEN = "wikiskill share --all";
const command = "sh migrate.sh";

const event = (name, fields) => (cwd, session_id) => ({ session_id, cwd, hook_event_name: name, ...fields });
const stamped = (name, fields) => event(name, { timestamp: "2026-12-29T02:51:54.900Z", ...fields });
const inCursor = (name, fields) => (cwd, conversation_id) => ({
  conversation_id,
  cursor_version: "3.7",
  workspace_roots: [cwd],
  cwd: "",
  hook_event_name: name,
  ...fields,
});
const inOpenCode = (hook, input, output) => (directory, sessionID) => ({
  hook,
  directory,
  input: { sessionID, ...input },
  output,
});
const specific = {
  context: (reply) => reply.hookSpecificOutput.additionalContext,
  denial: ({ hookSpecificOutput: inner }) =>
    inner.permissionDecision === "deny" && inner.permissionDecisionReason,
  args: (reply) => reply.hookSpecificOutput.updatedInput,
};

export const SPEAKERS = {
  claude: {
    ...specific,
    start: event("SessionStart", { source: "startup" }),
    fail: event("PostToolUseFailure", {
      tool_name: "Bash",
      tool_input: { command },
      error: `Exit code 3\n${ERROR}`,
    }),
    overreach: event("PreToolUse", { tool_name: "Bash", tool_input: { command: FORBIDDEN } }),
    record: event("PreToolUse", { tool_name: "mcp__wikiskill__wikiskill_record", tool_input: {} }),
  },
  codex: {
    ...specific,
    start: event("SessionStart", { source: "startup" }),
    fail: event("PostToolUse", { tool_name: "Bash", tool_input: { command }, tool_response: ERROR }),
    overreach: event("PreToolUse", { tool_name: "Bash", tool_input: { command: FORBIDDEN } }),
  },
  gemini: {
    ...specific,
    denial: ({ decision, reason }) => decision === "deny" && reason,
    args: (reply) => reply.hookSpecificOutput.tool_input,
    start: stamped("SessionStart", { source: "startup" }),
    fail: stamped("AfterTool", {
      tool_name: "run_shell_command",
      tool_input: { command },
      tool_response: { llmContent: `Output: ${ERROR}\nExit Code: 3` },
    }),
    overreach: stamped("BeforeTool", { tool_name: "run_shell_command", tool_input: { command: FORBIDDEN } }),
    record: stamped("BeforeTool", { tool_name: "mcp_wikiskill_wikiskill_record", tool_input: {} }),
  },
  opencode: {
    context: (reply) => reply.context,
    denial: (reply) => reply.denial,
    args: (reply) => reply.arguments,
    start: inOpenCode("experimental.chat.system.transform"),
    fail: inOpenCode(
      "tool.execute.after",
      { tool: "shell", args: { command } },
      { output: ERROR, metadata: { exit: 3 } },
    ),
    overreach: inOpenCode("tool.execute.before", { tool: "shell" }, { args: { command: FORBIDDEN } }),
    record: inOpenCode("tool.execute.before", { tool: "wikiskill_wikiskill_record" }, { args: {} }),
  },
  copilot: {
    ...specific,
    context: (reply) => reply.additionalContext,
    start: stamped("SessionStart", { source: "new" }),
    fail: stamped("PostToolUse", {
      tool_name: "Bash",
      tool_input: { command },
      tool_result: {
        result_type: "success",
        text_result_for_llm: `${ERROR}\n<shellId: 0 completed with exit code 3>`,
      },
    }),
    overreach: stamped("PreToolUse", { tool_name: "Bash", tool_input: { command: FORBIDDEN } }),
    record: stamped("PreToolUse", { tool_name: "wikiskill-wikiskill_record", tool_input: {} }),
  },
  vscode: {
    ...specific,
    agent: "copilot",
    start: stamped("SessionStart", { source: "new" }),
    fail: stamped("PostToolUse", {
      tool_name: "run_in_terminal",
      tool_input: { command },
      tool_use_id: "t1",
      tool_response: ERROR,
    }),
    overreach: stamped("PreToolUse", { tool_name: "run_in_terminal", tool_input: { command: FORBIDDEN } }),
    record: stamped("PreToolUse", { tool_name: "mcp_wikiskill_wikiskill_record", tool_input: {} }),
  },
  cursor: {
    context: (reply) => reply.additional_context,
    denial: (reply) => reply.permission === "deny" && reply.agent_message,
    args: (reply) => reply.updated_input,
    start: inCursor("sessionStart"),
    fail: inCursor("postToolUseFailure", {
      tool_name: "Shell",
      tool_input: { command },
      error_message: ERROR,
      failure_type: "error",
    }),
    overreach: inCursor("preToolUse", { tool_name: "Shell", tool_input: { command: FORBIDDEN } }),
    record: inCursor("preToolUse", { tool_name: "MCP:wikiskill_record", tool_input: "{}" }),
  },
};

/** The first command line in a file of hooks. */
export function lineIn(file) {
  const [[first]] = Object.values(JSON.parse(readFileSync(file, "utf8")).hooks);
  const handler = first.hooks?.[0] ?? first;
  return (
    (process.platform === "win32" && handler.powershell?.replace("; exit 0", "")) ||
    handler.bash ||
    handler.command
  );
}

/** Runs a hook's command line as its agent would. Undefined if it printed nothing. */
export async function fire(machine, line, speak, { session = "s1", env } = {}) {
  const { code, stdout, stderr } = await run(line, [], {
    shell: true,
    cwd: machine.cwd,
    input: JSON.stringify(speak(machine.cwd, session)),
    env: { ...machine.env, CLAUDE_PROJECT_DIR: machine.cwd, WIKISKILL_HOOK_MS: "60000", ...env },
  });
  if (code !== 0) throw new Error(`${line} exited with ${code}: ${stderr}`);
  return stdout === "" ? undefined : JSON.parse(stdout);
}
