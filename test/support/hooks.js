/** One conversation of an agent that speaks to `wikiskill hook`. Each method returns what was printed, parsed. */
export function conversation(machine, host = "claude", session = "s1", { cwd = machine.cwd, env } = {}) {
  const send = async (event, fields = {}, ...flags) => {
    const input = JSON.stringify({
      session_id: session,
      cwd,
      hook_event_name: event,
      ...fields,
    });
    // The deadline has a test of its own. Here it would only measure how busy the machine is.
    const { code, stdout, stderr } = await machine.run("hook", host, ...flags, {
      input,
      cwd,
      env: { WIKISKILL_HOOK_MS: "60000", ...env },
    });
    if (code !== 0 || stderr !== "") throw new Error(`The hook exited with ${code}: ${stderr}`);
    return stdout === "" ? undefined : JSON.parse(stdout);
  };
  const told = async (...args) => (await send(...args))?.hookSpecificOutput.additionalContext;
  const shell = (command) => ({ tool_name: "Bash", tool_input: { command } });
  return {
    send,
    told,
    start: (source = "startup") => told("SessionStart", { source }),
    succeed: (command) => told("PostToolUse", shell(command)),
    fail: (command, output, fields) =>
      told("PostToolUseFailure", { ...shell(command), error: `Exit code 1\n${output}`, ...fields }),
    denial: async (fields) =>
      (await send("PreToolUse", typeof fields === "string" ? shell(fields) : fields))?.hookSpecificOutput
        .permissionDecisionReason,
  };
}
