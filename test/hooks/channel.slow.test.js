// A hook and the server that it borrows, with all that can come between them.
import { once } from "node:events";
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, vi } from "vitest";
import { isRunning, nextLine } from "../../src/system/channel.ts";
import { withLock } from "../../src/system/lock.ts";
import { conversation } from "../support/hooks.js";
import { lesson } from "../support/lessons.js";
import { connectMcp } from "../support/mcp.js";
import { PROJECT, run, writeFiles } from "../support/programs.js";
import { whileSpinning } from "../support/spin.js";
import { test as base } from "../support/test.js";

const ERROR =
  "npm error `npm ci` can only install packages when your package.json and package-lock.json are in sync.";
const KNOWN = lesson({ errorDescription: ERROR });
const NOTE = "[stale-lockfile]";
const FORBIDDEN = "wikiskill share --all";

const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 });
const namesIn = (folder) => (existsSync(folder) ? readdirSync(folder) : []);
const listeners = ({ root }) => namesIn(join(root, "run"));
/** Only a hook that works an event out by itself keeps compiled code. */
const hasAnsweredAlone = ({ root }) => existsSync(join(root, "compiled"));

async function faultyServer(address, onCall) {
  const server = createServer((socket) => {
    socket.on("error", () => {}).once("data", () => onCall(socket));
    socket.write("\n");
  });
  await once(server.listen(address), "listening");
  return server;
}

const test = base.extend({
  /** Starts a server, and waits until it listens. */
  serve: async ({ machine }, use) => {
    const servers = [];
    await use(async (on = machine, cli = on.cli) => {
      const server = await connectMcp({ ...on, name: "claude-code" }, [cli, "mcp"]);
      servers.push(server);
      await eventually(() => expect(listeners(on).join()).toContain(`-${server.pid}-`));
      return server;
    });
    await Promise.all(servers.map(({ client }) => client.close()));
  },
});

describe.concurrent("a hook with a server", () => {
  test("is answered as in its own environment and project, and nothing outlives the agent", async ({
    machine,
    serve,
  }) => {
    const [here, there] = [machine.cwd, machine.folder("other")];
    await machine.record({ ...KNOWN, transfer: "project-only" }, { cwd: there });
    const { client, pid } = await serve();
    const inFolder = (cwd, env) => conversation(machine, "claude", cwd, { cwd, env });

    expect(await inFolder(here).fail("npm ci", ERROR)).toBeUndefined();
    expect(await inFolder(there).fail("npm ci", ERROR)).toContain(NOTE);
    const command = "touch $PLACE/settings.json";
    expect(await inFolder(here, { PLACE: machine.root }).denial(command)).toContain("is WikiSkill's");
    expect(await inFolder(here, { PLACE: here }).denial(command)).toBeUndefined();
    expect(hasAnsweredAlone(machine)).toBe(false);

    const idle = connect(join(machine.root, "run", listeners(machine)[0])).on("error", () => {});
    await once(idle, "data");
    process.kill(pid, "SIGTERM");
    await eventually(() => expect(isRunning(pid)).toBe(false));
    expect(listeners(machine)).toEqual([]);
    await client.close();
  });

  test("answers by itself if the server is suspended, was killed, or dies or hangs in mid-call", async ({
    machine,
    serve,
  }) => {
    await machine.record(KNOWN);
    const worksFor = async (session) => {
      const agent = conversation(machine, "claude", session);
      expect(await agent.fail("npm ci", ERROR)).toContain(NOTE);
      expect(await agent.denial(FORBIDDEN)).toBeDefined();
    };
    const { pid } = await serve();
    const [stale] = listeners(machine);
    process.kill(pid, "SIGSTOP");
    await worksFor("suspended").finally(() => process.kill(pid, "SIGKILL"));
    await eventually(() => expect(isRunning(pid)).toBe(false));
    await worksFor("killed");

    const address = join(machine.root, "run", stale.replace(`-${pid}-`, `-${process.pid}-`));
    for (const [session, onCall] of [
      ["dying", vi.fn((socket) => socket.destroy())],
      ["hanging", vi.fn()],
    ]) {
      const faulty = await faultyServer(address, onCall);
      await worksFor(session).finally(() => faulty.close());
      expect(onCall).toHaveBeenCalled();
    }

    await serve();
    expect(listeners(machine)).not.toContain(stale);
  });

  test("uses no server of another build", async ({ machine, world, serve }) => {
    await machine.record(KNOWN);
    const { client } = await serve();
    const [build] = listeners(machine)[0].split("-");
    await client.close();
    const other = join(world.dir, "other-build");
    for (const name of ["dist", "package.json"])
      cpSync(join(PROJECT, name), join(other, name), { recursive: true });
    const cli = join(other, "dist", "cli.js");
    writeFileSync(cli, readFileSync(cli, "utf8").replace(build, "0123456789"));

    await serve();
    expect(await conversation(machine).fail("npm ci", ERROR)).toContain(NOTE);
    expect(hasAnsweredAlone(machine)).toBe(false);
    machine.cli = cli;
    expect(await conversation(machine, "claude", "s2").fail("npm ci", ERROR)).toContain(NOTE);
    expect(hasAnsweredAlone(machine)).toBe(true);
  });

  test("reaches it under a path too long for a socket, but not in a folder that others can open", async ({
    machine,
    serve,
  }) => {
    machine.root = join(machine.home, "a long name ".repeat(12), "store");
    machine.env.WIKISKILL_HOME = machine.root;
    await machine.record(KNOWN);
    await serve();
    expect(await conversation(machine).fail("npm ci", ERROR)).toContain(NOTE);
    expect(hasAnsweredAlone(machine)).toBe(false);

    const folder = join(machine.root, "run");
    expect(statSync(folder).mode & 0o777).toBe(0o700);
    chmodSync(folder, 0o777);
    expect(await conversation(machine, "claude", "s2").fail("npm ci", ERROR)).toContain(NOTE);
    expect(hasAnsweredAlone(machine)).toBe(true);
  });

  // Only root can act as another user.
  test.runIf(process.getuid?.() === 0)("is closed to another user", async ({ machine, world, serve }) => {
    await serve();
    for (const folder of [world.dir, machine.home, join(machine.root, ".."), machine.root])
      chmodSync(folder, 0o755);
    const script = `require("net").connect(process.argv[1]).on("error", ({ code }) => console.log(code)).on("data", process.exit)`;
    const socket = join(machine.root, "run", listeners(machine)[0]);
    const { stdout } = await run(process.execPath, ["-e", script, socket], {
      uid: 65534,
      gid: 65534,
      cwd: "/",
    });
    expect(stdout).toBe("EACCES\n");
  });

  test("gives with the next event an answer that a killed hook never printed", async ({ machine, serve }) => {
    await machine.record(KNOWN);
    await serve();
    const socket = connect(join(machine.root, "run", listeners(machine)[0]));
    await nextLine(socket);
    const payload = JSON.stringify({
      session_id: "s1",
      cwd: machine.cwd,
      hook_event_name: "PostToolUseFailure",
      tool_name: "Bash",
      error: ERROR,
    });
    const env = { ...machine.env, WIKISKILL_HOOK_MS: "60000" };
    socket.write(`${JSON.stringify({ named: "claude", flags: [], payload, env, folder: machine.cwd })}\n`);
    expect(await nextLine(socket)).toContain(NOTE);
    socket.destroy();

    const agent = conversation(machine);
    expect(await agent.succeed("ls")).toContain(NOTE);
    expect(await agent.succeed("ls")).toBeUndefined();
  });
});

test.concurrent.for([
  ["claude", { tool_input: '{"command":"npm ci | tail"}', tool_response: JSON.stringify({ stdout: ERROR }) }],
  ["codex", { tool_input: { command: "npm ci | tail" }, tool_response: ERROR, transcript_path: null }],
])(
  "%s's hook after a tool calls the server itself, for each agent apart",
  async ([name, fields], { machine, serve }) => {
    await machine.record(KNOWN);
    await machine.json("setup", name);
    const file = join(machine.home, `.${name}`, name === "claude" ? "settings.json" : "hooks.json");
    const { PreToolUse, PostToolUse } = JSON.parse(readFileSync(file, "utf8")).hooks;
    const [{ tool, input }] = PostToolUse[0].hooks;
    expect(PreToolUse[0].hooks[0].type).toBe("command");

    machine.env.WIKISKILL_HOOK_MS = "60000";
    const { client } = await serve();
    const send = async (agent, more) => {
      const payload = {
        hook_event_name: "PostToolUse",
        session_id: "s1",
        cwd: machine.cwd,
        tool_name: "Bash",
        ...fields,
      };
      if (agent !== "s1") payload.agent_id = agent;
      const filled = Object.entries(input).map(([key, value]) => [
        key,
        value.startsWith("$") ? (payload[key] ?? "") : value,
      ]);
      const call = {
        name: tool,
        arguments: { ...Object.fromEntries(filled), ...more },
        _meta: { threadId: agent },
      };
      return (await client.callTool(call)).content[0].text;
    };
    expect(await send("s1", { flag: "--plugin" })).toBe("");
    expect(await send("s1")).toContain(NOTE);
    expect(await send("s1")).toBe("");
    expect(await send("helper")).toContain(NOTE);
    expect(await send("s1", { agent: "gemini" })).toContain("sends no hooks this way");
    expect((await client.listTools()).tools.map((each) => each.name)).not.toContain(tool);
  },
);

test.concurrent.for(["with a server", "alone"])(
  "a hook %s gives up while the index is being built, but the guard does not, and the answers come next",
  async (how, { machine, serve }) => {
    await machine.record([KNOWN, ...Array.from({ length: 320 }, (_, n) => lesson({ patternId: `p${n}` }))]);
    writeFiles(machine.root, { "cache/9999999999999-1.catalog": "damaged" });
    const hurried = conversation(machine, "claude", "s1", { env: { WIKISKILL_HOOK_MS: "1" } });

    await withLock({ root: machine.root }, "index", async () => {
      if (how !== "alone") await serve();
      expect(await hurried.fail("npm ci", ERROR)).toBeUndefined();
      expect(await hurried.denial(FORBIDDEN)).toBeDefined();
    });

    const agent = conversation(machine);
    expect(await agent.succeed("ls")).toContain(NOTE);
    expect(await agent.succeed("ls")).toBeUndefined();
    expect(namesIn(join(machine.root, "late"))).toEqual([]);
  },
);

test.concurrent("a hook does not trust damaged compiled code", async ({ machine }) => {
  const agent = conversation(machine);
  await agent.denial("ls");
  const file = join(machine.root, "compiled", namesIn(join(machine.root, "compiled"))[0]);
  const bytes = readFileSync(file);
  expect(bytes.includes(machine.home)).toBe(false);
  writeFileSync(file, bytes.fill(0xff, 1000));
  expect(await agent.denial(FORBIDDEN)).toBeDefined();
  expect(readFileSync(file).equals(bytes)).toBe(false);
});

test("with the real time limit and ten processes spinning, a note comes by the next event", async ({
  machine,
  serve,
}) => {
  await machine.record(KNOWN);
  const toldIn = (session) =>
    whileSpinning(10, async () => {
      const real = conversation(machine, "claude", session, { env: { WIKISKILL_HOOK_MS: "" } });
      // The next event's own limit would only measure how busy the machine already was.
      return (await real.fail("npm ci", ERROR)) ?? conversation(machine, "claude", session).succeed("ls");
    });
  expect(await toldIn("alone")).toContain(NOTE);
  await serve();
  expect(await toldIn("served")).toContain(NOTE);
});
