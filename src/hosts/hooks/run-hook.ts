// `wikiskill hook HOST`: one payload in, at most one JSON object out. It always exits 0, since 2 would deny the user's call.

import type { Payload } from "../../agents/dialect.ts";
import { hear } from "../../agents/hear.ts";
import { HOOKED_AGENTS } from "../../model/agents.ts";
import { fieldsOf } from "../../model/collections.ts";
import { invalidInput, messageOf } from "../../model/errors.ts";
import { parseJson } from "../../model/text.ts";
import { Connections } from "../../store/connections.ts";
import { defaultRoot, withTilde } from "../../system/environment.ts";

/** From the start of the process. */
const DEADLINE_MS = 900;
const PAYLOAD_BYTES = 64 * 1024 * 1024;

export async function runHook([name = "", ...flags]: readonly string[], packageDir: string): Promise<void> {
  const named = HOOKED_AGENTS.find((agent) => agent === name.toLowerCase());
  if (!named) return console.error(`wikiskill hook: name one of ${HOOKED_AGENTS.join(", ")}.`);

  const env = { ...process.env };
  const root = defaultRoot(env);
  const connections = new Connections(root);

  let program = named;
  const complain = (problem: string): void => connections.noteProblem(program, withTilde(problem, env));
  process.on("uncaughtException", (error) => complain(messageOf(error)));

  const deadlineMs = Number(env.WIKISKILL_HOOK_MS) || DEADLINE_MS;
  setTimeout(
    () => {
      complain(`It gave up after ${deadlineMs} ms. The index was being built, or the machine was busy.`);
      process.exit(0);
    },
    Math.max(0, deadlineMs - process.uptime() * 1000),
  );

  const answer = async (): Promise<void> => {
    const heard = hear({ named, flags, payload: await readPayload(), env }, connections);
    if (!heard) return;
    const { event } = heard;
    program = heard.program;
    connections.noteRun(program, heard.byPlugin);
    const { answerHook, OneEventHost, openMachine } = await import("../../app/hooks/answer-hook.ts");
    const host = new OneEventHost(openMachine({ env, root, packageDir, kind: "hook" }), complain);
    const output = heard.write(await answerHook(host, program, event));
    if (output) await new Promise((resolve) => process.stdout.write(`${JSON.stringify(output)}\n`, resolve));
    await host.finished();
  };
  await answer().catch((error: unknown) => complain(messageOf(error)));
  process.exit(0);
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
