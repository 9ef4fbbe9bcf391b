// `wikiskill hook AGENT`: one payload in, at most one JSON object out. It always exits 0, since 2 would deny the user's
// call. It runs around every tool call, so it loads nothing but the way to a server until it knows that there is none.
import { join } from "node:path";
import { connectToServer } from "../../system/channel.ts";
import { defaultRoot } from "../../system/environment.ts";
import type { Aloneness, answerAlone } from "./answer-alone.ts";
import { type HookCall, LATE_FLAG } from "./call.ts";
import { askServer } from "./client.ts";

/** An agent writes its payload as it starts the hook. Once that has begun, it is given longer to go on. */
const FIRST_BYTE_MS = 900;
const SILENCE_MS = 5000;
const PAYLOAD_BYTES = 64 * 1024 * 1024;

export async function runHook([named = "", ...flags]: readonly string[], packageDir: string): Promise<void> {
  process.on("uncaughtException", (error) => console.error(`wikiskill hook: ${error.message}`));
  const env = { ...process.env };
  const root = defaultRoot(env);
  const isStandIn = flags.some((flag) => flag.startsWith(LATE_FLAG));
  const connecting = isStandIn ? undefined : connectToServer(root).catch(() => undefined);
  const { payload, trouble } = await readPayload();
  const call: HookCall = { named, flags, payload, env };

  const server = trouble === undefined ? await connecting : undefined;
  const isAnswered = server && (await askServer(server, { ...call, folder: ownFolder() }, print));
  if (!isAnswered) await answerHere(call, { root, packageDir, print, trouble });
  process.exit(0);
}

async function answerHere(call: HookCall, aloneness: Aloneness): Promise<void> {
  const { root, packageDir } = aloneness;
  const { loadCompiled } = await import("../../system/compiled-script.ts");
  const bundle = join(packageDir, "dist", "cjs", "answer-alone.js");
  const { exports, keepFor } = loadCompiled<{ answerAlone: typeof answerAlone }>(
    bundle,
    join(root, "compiled"),
  );
  const kind = await exports.answerAlone(call, aloneness);
  if (kind) keepFor(kind);
}

/** An agent may delete the folder that it works in. */
function ownFolder(): string {
  try {
    return process.cwd();
  } catch {
    return "/";
  }
}

function print(output: string): Promise<boolean> {
  if (output === "") return Promise.resolve(true);
  process.stdout.on("error", () => {});
  return new Promise((resolve) => process.stdout.write(`${output}\n`, (error) => resolve(!error)));
}

function readPayload(): Promise<{ payload: string; trouble?: string }> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const fail = (trouble: string): void => resolve({ payload: "", trouble });
    const finish = (): void => resolve({ payload: new TextDecoder().decode(Buffer.concat(chunks)) });
    const giveUp = (): void => {
      if (size === 0) fail(`It gave up after ${FIRST_BYTE_MS} ms, in which no payload came.`);
    };
    // On a busy machine a timer runs before input that has long been waiting.
    setTimeout(() => setImmediate(giveUp), FIRST_BYTE_MS);
    const silence = setTimeout(() => setImmediate(finish), SILENCE_MS);
    process.stdin.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > PAYLOAD_BYTES) return fail("Its payload was over 64 MiB.");
      chunks.push(chunk);
      silence.refresh();
    });
    process.stdin.once("end", finish).once("error", (error) => fail(error.message));
  });
}
