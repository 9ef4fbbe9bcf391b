import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connectMcp } from "../../test/support/mcp.js";
import { NETWORK, servicesOf } from "../../test/support/meaning.js";
import { CLI, PROJECT, run } from "../../test/support/programs.js";
import { whileSpinning } from "../../test/support/spin.js";
import { known } from "./stores.js";
import { cpuSeconds, ensure, medians, peakMegabytes, race } from "./timing.js";

const NOTES = 12;

/** Each event that is timed: its payload in a round, and what its answer must hold. */
const EVENTS = {
  Before: () => [{ hook_event_name: "PreToolUse" }],
  Guard: ({ machine }) => [
    { hook_event_name: "PreToolUse", tool_input: { command: `touch ${machine.root}/settings.json` } },
    "deny",
  ],
  After: () => [{ hook_event_name: "PostToolUse", tool_response: { stdout: "12 tests passed", stderr: "" } }],
  Read: ({ machine }, round) => [
    {
      hook_event_name: "PostToolUse",
      tool_name: "Read",
      tool_input: { file_path: `${machine.cwd}/${round}.js` },
    },
  ],
  Brief: () => [{ hook_event_name: "SessionStart", source: "startup" }, "- [pattern-"],
  Recall(store, round) {
    const { patternId, errorDescription: error } = known(store, round);
    return [{ hook_event_name: "PostToolUseFailure", error }, patternId];
  },
  Piped(store, round) {
    const { patternId, errorDescription: stdout } = known(store, round + 100);
    const fields = { tool_input: { command: "npm test | tail" }, tool_response: { stdout, stderr: "" } };
    return [{ hook_event_name: "PostToolUse", ...fields }, patternId];
  },
  Point(store, round) {
    const { patternId, title, rootCause } = known(store, round);
    return [{ hook_event_name: "UserPromptSubmit", prompt: `${title}. ${rootCause}` }, patternId];
  },
  /** A request that is longer than the model reads. */
  Plan(store, round) {
    const lessons = [200, 300, 400, 500].map((offset) => known(store, round + offset));
    const prompt = lessons.map(({ title, rootCause }) => `${title}. ${rootCause}`).join("\n");
    return [{ hook_event_name: "UserPromptSubmit", prompt }, lessons[0].patternId];
  },
  Stop: () => [{ hook_event_name: "Stop" }],
};
/** Those that `setup` has an agent send straight to the server. */
const DIRECT_EVENTS = ["After", "Read", "Piped"];

function payloadOf({ machine }, session, fields) {
  return {
    session_id: session,
    cwd: machine.cwd,
    tool_name: "Bash",
    tool_input: { command: "npm test" },
    ...fields,
  };
}

/** By default through the file that `setup` names. */
const byProcess =
  ({ machine: { cwd, env } }, script = join(PROJECT, "dist", "cjs", "cli.js")) =>
  async (payload) =>
    (await run(process.execPath, [script, "hook", "claude"], { cwd, env, input: JSON.stringify(payload) }))
      .stdout;

const byTool =
  ({ client }) =>
  async (payload) =>
    (await client.callTool({ name: "wikiskill_hook", arguments: { agent: "claude", ...payload } })).content
      .map(({ text }) => text)
      .join("");

function contenders(store, prefix, send, names = Object.keys(EVENTS)) {
  const contender = (name) => async (round) => {
    const [fields, expected] = EVENTS[name](store, round);
    const output = await send(payloadOf(store, `${prefix}${name}${round}`, fields));
    ensure(expected ? output.includes(expected) : output === "", `${prefix}${name} printed "${output}"`);
  };
  return Object.fromEntries(names.map((name) => [`${prefix}${name}`, contender(name)]));
}

const bareNode = ({ machine }) => run(process.execPath, ["-e", "0"], { env: machine.env });

async function serverFor({ machine }) {
  const server = await connectMcp({ ...machine, name: "claude-code" });
  // It has the wiki open once this is answered. Its first sync starts a second later.
  await server.call("search", { query: "anything" });
  await sleep(2000);
  return server;
}

/** Otherwise a hook that gave up would pass for a quick one. */
const withNoLimit = (store) => ({
  ...store,
  machine: {
    cwd: store.machine.cwd,
    root: store.machine.root,
    env: { ...store.machine.env, WIKISKILL_HOOK_MS: "60000" },
  },
});

export async function warmHooks(given) {
  const store = withNoLimit(given);
  const server = await serverFor(store);
  const times = await race(
    15,
    {
      warmNode: () => bareNode(store),
      ...contenders(store, "warm", byProcess(store)),
      ...contenders(store, "earlier", byProcess(store, CLI), ["Before", "Recall"]),
      ...contenders(store, "direct", byTool(server), DIRECT_EVENTS),
    },
    { before: untilNoWorker },
  );
  await server.client.close();
  return medians(times);
}

/** Two machines of one team take turns. One has search by meaning on, which this fetches the model for. */
export async function hooksWithMeaning(given) {
  const twin = given.world.machine("twin");
  await twin.json("init", "--remote", given.remote);
  await twin.json("sync");
  await twin.json("meaning", "on", { env: NETWORK });
  const [service] = servicesOf(twin);
  const meaningIndexCpuS = cpuSeconds(service);

  const [byWords, byMeaning] = [withNoLimit(given), withNoLimit({ ...given, machine: twin })];
  const servers = [await serverFor(byWords), await serverFor(byMeaning)];
  const times = await race(
    21,
    {
      meaningNode: () => bareNode(byWords),
      ...contenders(byWords, "words", byProcess(byWords)),
      ...contenders(byMeaning, "meaning", byProcess(byMeaning)),
    },
    { before: untilNoWorker },
  );
  const meaningMb = peakMegabytes(service);
  for (const { client } of servers) await client.close();
  await twin.json("meaning", "off");
  return { ...medians(times), meaningIndexCpuS, meaningMb };
}

export async function coldHooks(given) {
  await given.machine.json("sync");
  const store = withNoLimit(given);
  const times = await race(
    11,
    { coldNode: () => bareNode(store), ...contenders(store, "cold", byProcess(store)) },
    { before: untilNoWorker },
  );
  return medians(times);
}

/** With the real time limit, and ten processes spinning. A note counts if it comes with its event or the next. */
export async function busyHooks(store) {
  const send = byProcess(store);
  const countNotes = async (prefix) => {
    const notes = { AtOnce: 0, InAll: 0 };
    for (let round = 0; round < NOTES; round++) {
      const [failure, id] = EVENTS.Recall(store, round);
      const first = await send(payloadOf(store, `${prefix}${round}`, failure));
      const next = await send(payloadOf(store, `${prefix}${round}`, EVENTS.After()[0]));
      notes.AtOnce += Number(first.includes(`[${id}]`));
      notes.InAll += Number(`${first}${next}`.includes(`[${id}]`));
    }
    return { [`${prefix}AtOnce`]: notes.AtOnce, [`${prefix}InAll`]: notes.InAll };
  };
  await store.machine.json("sync");
  const cold = await whileSpinning(10, () => countNotes("busyCold"));
  const server = await serverFor(store);
  const warm = await whileSpinning(10, () => countNotes("busyWarm"));
  await server.client.close();
  return { ...cold, ...warm };
}

/** A session's start leaves a sync running, which must not be billed to the next contender. */
async function untilNoWorker() {
  while ((await run("pgrep", ["-f", `${PROJECT}dist/worker.js`])).code === 0) await sleep(50);
}
