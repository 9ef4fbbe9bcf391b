import { openMachine } from "../../src/app/machine/machine.ts";
import { callerOf } from "../../src/app/sessions/agent-session.ts";
import { answerEvent } from "../../src/app/sessions/engine.ts";
import { OneEventHost } from "../../src/app/sessions/one-event-host.ts";
import { defineTools } from "../../src/app/tools/tools.ts";
import { PROJECT } from "./programs.js";

const TOOLS = defineTools();

/** The session engine on a test's machine, in this process. It returns a function that gives a session by its id. */
export function engineOn({ env, cwd: project }) {
  const machine = openMachine({ env, packageDir: PROJECT });
  const complaints = [];
  const host = new OneEventHost(machine, (problem) => complaints.push(problem));

  return (id = "s1", { cwd = project, agent = "root" } = {}) => {
    const session = {
      host,
      id,
      agent,
      caller: { host: "claude", program: "claude", isAgent: true, cwd, session: id },
      features: { recall: true, nudge: true, isObserved: true },
      conversations: machine.state.conversations,
    };
    const settled = async (result) => {
      await host.finished();
      await machine.store.committer.settled();
      // A refusal is logged too, and is for the test to judge.
      const faults = complaints.filter((problem) => !problem.endsWith("failed: refused"));
      if (faults.length > 0) throw new Error(faults.join("\n"));
      return result;
    };
    const tell = async (happening) => settled((await answerEvent(session, happening)).context);
    const ran = (command, outcome, output) =>
      tell({ kind: "after-tool", call: { tool: "Bash", command, outcome, output } });
    return {
      session,
      tell,
      caller: () => callerOf(session),
      start: (how = "new") => tell({ kind: "start", how }),
      say: (text) => tell({ kind: "request", text }),
      pass: (command, output = "") => ran(command, "succeeded", output),
      fail: (command, output) => ran(command, "failed", output),
      edit: (file) =>
        tell({
          kind: "after-tool",
          call: { tool: "Edit", files: [file], isEdit: true, outcome: "succeeded", output: "" },
        }),
      stop: () => tell({ kind: "turn-end", canContinue: true }),
      use: async (tool, args) =>
        settled(await TOOLS.find(({ name }) => name === `wikiskill_${tool}`).call(session, args)),
      row: async () => {
        const { id: rowId } = machine.state.conversations.read(id).tally;
        return (await machine.store.usage.waiting()).sessions.find((row) => row.id === rowId);
      },
    };
  };
}
