// `wikiskill hook HOST`: one payload in, at most one JSON object out. It always exits 0, since 2 would deny the user's call.
import type { HookProcess } from "../../app/hooks/events.ts";
import { quickAnswer } from "../../app/hooks/quick-answer.ts";
import { HOOKED_AGENTS } from "../../model/agents.ts";
import { fieldsOf } from "../../model/collections.ts";
import { invalidInput, messageOf } from "../../model/errors.ts";
import { parseJson } from "../../model/text.ts";
import { Connections } from "../../store/connections.ts";
import { defaultRoot, withTilde } from "../../system/environment.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import type { Payload } from "./dialect.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";

const DIALECTS = { claude, codex, gemini, opencode };
/** From the start of the process. */
const DEADLINE_MS = 900;
const PAYLOAD_BYTES = 64 * 1024 * 1024;

export async function runHook([name = "", ...flags]: readonly string[], packageDir: string): Promise<void> {
  const program = HOOKED_AGENTS.find((agent) => agent === name.toLowerCase());
  if (!program) return console.error(`wikiskill hook: name one of ${HOOKED_AGENTS.join(", ")}.`);

  const env = { ...process.env };
  const root = defaultRoot(env);
  const connections = new Connections(root);
  const byPlugin = flags.includes("--plugin");
  // The hook that `setup` installed answers this event too.
  if (byPlugin && connections.isSetUp(program)) return;

  const unfinished: Promise<unknown>[] = [];
  const complain = (problem: string): void => connections.noteProblem(program, withTilde(problem, env));
  const hook: HookProcess = {
    program,
    env,
    root,
    packageDir,
    complain,
    finish: (work) => unfinished.push(work),
  };
  process.on("uncaughtException", (error) => complain(messageOf(error)));
  connections.noteRun(program, byPlugin);

  const deadlineMs = Number(env.WIKISKILL_HOOK_MS) || DEADLINE_MS;
  setTimeout(
    () => {
      complain(`It gave up after ${deadlineMs} ms. The index was being built, or the machine was busy.`);
      process.exit(0);
    },
    Math.max(0, deadlineMs - process.uptime() * 1000),
  );

  await answer(hook, byPlugin).catch((error: unknown) => complain(messageOf(error)));
  await Promise.allSettled(unfinished);
  process.exit(0);
}

async function answer(hook: HookProcess, byPlugin: boolean): Promise<void> {
  const dialect = DIALECTS[hook.program];
  const payload = await readPayload();
  const event = dialect.read(payload, byPlugin);
  if (!event) return;

  const given =
    (await quickAnswer(event, hook)) ??
    (await (await import("../../app/hooks/full-answer.ts")).fullAnswer(event, hook));
  const output = dialect.write(given, payload);
  if (output) await new Promise((resolve) => process.stdout.write(`${JSON.stringify(output)}\n`, resolve));
}

async function readPayload(): Promise<Payload> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    size += chunk.length;
    if (size > PAYLOAD_BYTES) throw invalidInput("Its payload was over 64 MiB.");
    chunks.push(chunk);
  }
  return fieldsOf(parseJson(new TextDecoder().decode(Buffer.concat(chunks)), "Its payload"));
}
