// `wikiskill hook AGENT`: one payload in, at most one JSON object out. It always exits 0, since 2 would deny the user's
// call. It runs around every tool call, so it loads nothing but the way to a server until it knows that there is none.
import { join } from "node:path";
import { connectToServer } from "../../system/channel.ts";
import { defaultRoot } from "../../system/environment.ts";
import type { Aloneness, answerAlone } from "./answer-alone.ts";
import { type HookCall, LATE_FLAG, limitOf, patienceOf } from "./call.ts";
import { askServer } from "./client.ts";

const PAYLOAD_BYTES = 64 * 1024 * 1024;

export async function runHook([named = "", ...flags]: readonly string[], packageDir: string): Promise<void> {
  process.on("uncaughtException", (error) => console.error(`wikiskill hook: ${error.message}`));
  const env = { ...process.env };
  const root = defaultRoot(env);
  const isStandIn = flags.some((flag) => flag.startsWith(LATE_FLAG));
  const connecting = isStandIn ? undefined : connectToServer(root).catch(() => undefined);
  const { payload, trouble } = await readPayload(isStandIn ? patienceOf(env) : limitOf(env));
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

/** Ends with the input, or when that has been silent for too long. */
function readPayload(silenceMs: number): Promise<{ payload: string; trouble?: string }> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const finish = (trouble?: string): void => {
      clearTimeout(timer);
      resolve({ payload: new TextDecoder().decode(Buffer.concat(chunks)), trouble });
    };
    const timer = setTimeout(() => {
      const before = size;
      // On a busy machine a timer runs before input that has long been waiting.
      setImmediate(() => {
        if (size > before) return;
        finish(size === 0 ? `It gave up after ${silenceMs} ms, in which no payload came.` : undefined);
      });
    }, silenceMs);
    process.stdin.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > PAYLOAD_BYTES) return resolve({ payload: "", trouble: "Its payload was over 64 MiB." });
      chunks.push(chunk);
      timer.refresh();
    });
    process.stdin.once("end", () => finish()).once("error", (error) => finish(error.message));
  });
}
