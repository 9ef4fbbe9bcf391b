// Hosts the built plugin with nothing else on the event loop, takes it through a turn, and prints the longest pause.
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { lessonAt } from "./data.js";

const [tools, listeners, delays] = [{}, {}, monitorEventLoopDelay({ resolution: 1 })];
const { apply } = await import("../../dist/plugin.js");
let stop;
delays.enable();
await sleep(10);
apply({
  on: (name, listener) => Object.assign(listeners, { [name]: listener }),
  effect: (start) => {
    stop = start();
  },
  inject() {},
  get() {},
  tools: { register: (tool) => Object.assign(tools, { [tool.name]: tool }), guard() {} },
  systemPrompt: { variable() {}, section() {} },
});

const agent = { session: { header: { id: "bench", cwd: process.cwd() }, requestHeader() {} } };
const { title, errorDescription } = lessonAt(35);
const assembly = { variables: {} };
listeners["agent/created"]({ agent });
await listeners["system-prompt/assemble"](assembly, { agent }, async () => assembly);
const messages = [{ source: { kind: "user" }, content: [{ type: "text", text: title }] }];
await listeners["agent/pre-step"]({ agent, messages }, async () => ({ kind: "enter" }));
const failure = { isError: true, error: { message: errorDescription } };
await listeners["tools/post-execute"]({ name: "bash", arguments: {}, agent }, failure, async () => ({}));
const { ok } = await tools.wikiskill_record.execute(
  { ...lessonAt(36), patternId: `bare-${Date.now()}` },
  { agent },
);
await stop();
console.log(
  JSON.stringify({
    ok: ok && assembly.variables.wikiskill_briefing.includes("- [pattern-"),
    pause: delays.max / 1e6,
  }),
);
