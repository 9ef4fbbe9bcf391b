import { join } from "node:path";
import { search } from "../../app/lessons/read.ts";
import type { Needs } from "../../app/machine/machine.ts";
import { skillDirs } from "../../app/machine/skill-dirs.ts";
import { status } from "../../app/maintenance/status.ts";
import type { HostedReviewer } from "../../app/reflection/hosted-reviewer.ts";
import type { Runtime } from "../../app/runtime/runtime.ts";
import type { AgentSession } from "../../app/sessions/agent-session.ts";
import { messageOf } from "../../model/errors.ts";
import { printable } from "../../model/text.ts";
import { type Lines, searchResultLines, statusLines, syncLines } from "../lines.ts";
import type { CommandResult } from "./host.ts";

export const COMMAND_HINT = "[status | search <text> | sync | reflect]";

/** `/wikiskill`, which makes no model call except to reflect. */
export async function runCommand(
  runtime: Runtime,
  session: AgentSession,
  reviewer: HostedReviewer,
  input: string,
): Promise<CommandResult> {
  const { machine, notices, log } = runtime;
  const { kind, lines } = await answer(runtime, session, reviewer, input.trim()).then(
    (found) => ({ kind: "success" as const, lines: found }),
    (error: unknown) => ({ kind: "error" as const, lines: [messageOf(error)] }),
  );
  const all = [
    ...lines,
    ...notices,
    "",
    `Log: ${log.path}`,
    `For all other commands: ${await cliCommand(machine)} --help`,
  ];
  return { kind, text: printable(all.filter((line) => typeof line === "string").join("\n")) };
}

async function answer(
  runtime: Runtime,
  session: AgentSession,
  reviewer: HostedReviewer,
  input: string,
): Promise<Lines> {
  const { caller } = session;
  const [verb = "", ...words] = input.split(/\s+/);
  await runtime.ready;
  switch (verb.toLowerCase()) {
    case "":
    case "status": {
      const result = await status(runtime.machine);
      return [...statusLines(result), ...result.warnings];
    }
    case "search": {
      if (words.length === 0) break;
      const { results, warnings } = await search(runtime.machine, caller, words.join(" "));
      return [...searchResultLines(results), results.length === 0 && "No pattern matches.", ...warnings];
    }
    case "reflect": {
      const { ok, note } = await reviewer.reflect(session);
      if (!ok) throw new Error(note);
      return [note];
    }
    case "sync": {
      const synced = await runtime.syncs.afresh();
      if (!synced?.ok) throw new Error(synced?.error ?? "The sync failed; the log says why.");
      return [...syncLines(synced), ...synced.warnings];
    }
  }
  throw new Error(`Usage: /wikiskill ${COMMAND_HINT}`);
}

/** A command line that runs the CLI on this same store and skill folder, from any shell of this system. */
async function cliCommand(machine: Needs<"options" | "settings" | "state">): Promise<string> {
  const isWindows = process.platform === "win32";
  const quote = (text: string): string => `'${text.replaceAll("'", isWindows ? "''" : "'\\''")}'`;
  const [skillDir] = await skillDirs(machine).catch(() => []);
  const variables = Object.entries({
    WIKISKILL_HOME: machine.state.root,
    ...(skillDir && { WIKISKILL_SKILLS_DIR: skillDir.path }),
  });
  const program = [process.execPath, join(machine.options.packageDir, "dist", "cli.js")].map(quote).join(" ");
  return isWindows
    ? `${variables.map(([name, value]) => `$env:${name}=${quote(value)}; `).join("")}& ${program}`
    : `${variables.map(([name, value]) => `${name}=${quote(value)} `).join("")}${program}`;
}
