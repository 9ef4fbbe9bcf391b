// Replays real sessions through Claude Code's hooks, with an agent that records only when it is asked to.
// No command in the data is run.

import { join } from "node:path";
import { connectMcp } from "../../test/support/mcp.js";
import { newMachine, rowsIn } from "./store.js";

export async function sessions({ folder, world, project: only, explain }) {
  const all = rowsIn(join(folder, "sessions.jsonl.gz"));
  const score = {
    sessions: 0,
    commands: 0,
    repeats: 0,
    told: 0,
    briefed: 0,
    falseNotes: 0,
    asks: 0,
    lessons: 0,
  };
  const replayProject = async (project) => {
    const agent = await agentOn(newMachine(world));
    const team = { agent, score, explain, recorded: new Map(), overcome: new Set() };
    for (const [index, { steps }] of all.filter((session) => session.project === project).entries())
      await new Replay(team, `${project}-${index + 1}`).run(steps);
    await agent.quit();
  };
  await Promise.all([...new Set(only ? [only] : all.map(({ project }) => project))].map(replayProject));
  return score;
}

/** One session. Its labels say which kinds of failure each step meets, quotes and clears. */
class Replay {
  met = new Map();
  cleared = new Set();
  noted = new Set();

  constructor(team, id) {
    Object.assign(this, team, { id });
  }

  async run(steps) {
    const { agent, id } = this;
    this.score.sessions++;
    this.briefed = this.fixesIn(await agent.say(id, "SessionStart", { source: "startup" }));
    await agent.say(id, "UserPromptSubmit", { prompt: "go ahead" });
    for (const step of steps) {
      const said = await agent.take(id, step);
      if (step.command) this.score.commands++;
      this.countNotes(step, said);
      this.countRepeats(step);
      for (const kind of step.clears ?? []) this.cleared.add(kind);
      await this.obey(said);
    }
    await this.obey(
      await agent.say(id, "Stop", { stop_hook_active: false, last_assistant_message: "Done." }),
    );
    for (const kind of this.cleared) this.overcome.add(kind);
  }

  /** A note gives the fix; a pointer gives only the title. */
  fixesIn(said) {
    return [...this.recorded].filter(([, { general }]) => said.includes(general)).map(([kind]) => kind);
  }

  countNotes({ command, meets = {}, quotes = [] }, said) {
    for (const kind of this.fixesIn(said)) {
      this.noted.add(kind);
      if (kind in meets || this.met.has(kind) || quotes.includes(kind)) continue;
      this.score.falseNotes++;
      this.explain(`${this.id}: a false note, ${kind}, after ${JSON.stringify(command?.slice(0, 120))}`);
    }
  }

  countRepeats({ meets = {} }) {
    for (const [kind, lesson] of Object.entries(meets).filter(([each]) => !this.met.has(each))) {
      this.met.set(kind, lesson);
      if (!this.overcome.has(kind)) continue;
      this.score.repeats++;
      if (this.briefed.includes(kind)) this.score.briefed++;
      if (this.noted.has(kind)) this.score.told++;
      else this.explain(`${this.id}: ${kind} was ${this.recorded.has(kind) ? "not told" : "never recorded"}`);
    }
  }

  async obey(said) {
    if (!said.includes("wikiskill_record") || this.fixesIn(said).length > 0) return;
    this.score.asks++;
    for (const kind of [...this.cleared].filter((each) => !this.recorded.has(each))) {
      await this.agent.record(this.id, { patternId: kind, kind: "failure", ...this.met.get(kind) });
      this.recorded.set(kind, this.met.get(kind));
      this.score.lessons++;
    }
  }
}

/** Claude Code in one project, with its MCP server running. */
async function agentOn(machine) {
  await machine.git("init", "--quiet");
  const { client, call } = await connectMcp({ ...machine, name: "claude-code" });
  let calls = 0;
  const hook = async (session, event, fields) => {
    const payload = {
      session_id: session,
      cwd: machine.cwd,
      hook_event_name: event,
      tool_use_id: `call-${calls++}`,
    };
    const printed = await machine.text("hook", "claude", {
      input: JSON.stringify({ ...payload, ...fields }),
    });
    return JSON.parse(printed || "{}");
  };
  const say = async (...event) => {
    const { hookSpecificOutput, reason } = await hook(...event);
    return [hookSpecificOutput?.additionalContext, reason].filter(Boolean).join("\n");
  };
  return {
    say,
    take(session, { changed, command, exit, output }) {
      const edit = changed && { tool_name: "Edit", tool_input: { file_path: join(machine.cwd, changed) } };
      if (edit) return say(session, "PostToolUse", { ...edit, tool_response: {} });
      const shell = { tool_name: "Bash", tool_input: { command } };
      return exit
        ? say(session, "PostToolUseFailure", { ...shell, error: `Exit code ${exit}\n${output}` })
        : say(session, "PostToolUse", { ...shell, tool_response: { stdout: output, stderr: "" } });
    },
    async record(session, lesson) {
      const use = { tool_name: "mcp__wikiskill__wikiskill_record", tool_input: lesson };
      const { hookSpecificOutput } = await hook(session, "PreToolUse", use);
      const reply = await call("record", hookSpecificOutput?.updatedInput ?? lesson);
      if (!reply?.ok) throw new Error(`A record was refused: ${JSON.stringify(reply)}`);
      await hook(session, "PostToolUse", { ...use, tool_response: JSON.stringify(reply) });
    },
    quit: () => client.close(),
  };
}
