import { readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Dsh } from "../../test/dsh/dsh.js";
import { Model } from "../../test/dsh/model.js";
import { ask, startDashboard } from "../../test/support/dashboard.js";
import { connectMcp } from "../../test/support/mcp.js";
import { CLI, PROJECT, run, succeed } from "../../test/support/programs.js";
import { World } from "../../test/support/world.js";
import { history, lessonAt, logAround, RECORDS_PER_PATTERN } from "./data.js";
import { ensure, median, p95, peakMegabytes, quietDisk, race } from "./timing.js";

const PEER = join(PROJECT, "node_modules/@modelcontextprotocol/server-memory/dist/index.js");
const PRINT_PEAK =
  "data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))";

/** A machine that has joined a remote with `size` records. */
export async function teamOf(world, size, lessons = lessonAt) {
  const [remote, machine] = [await world.bareRemote(), world.machine("alice")];
  await machine.json("init", "--remote", remote);
  await succeed("git", ["--git-dir", remote, "fast-import", "--quiet"], {
    env: machine.env,
    input: history(size, 0, lessons),
  });
  await machine.git("--git-dir", remote, "gc", "--quiet");
  ensure((await machine.json("sync")).pulled === size, "records are missing");
  return { world, remote, machine, size, lessons };
}

const known = ({ size, lessons }, round) => lessons((round * 3571) % size);
const queryFor = ({ title }) => title.split(" ").slice(0, 3).join(" ");
const entityOf = (lesson, name) => ({ name, entityType: "lesson", observations: Object.values(lesson) });

/** Our server and the peer, holding the same text. */
async function bothServers(team) {
  const { machine, size, lessons } = team;
  const file = join(machine.home, "memory.jsonl");
  const lines = Array.from({ length: size }, (_, index) => ({
    type: "entity",
    ...entityOf(lessons(index), `r${index}`),
  }));
  writeFileSync(file, lines.map((line) => JSON.stringify(line)).join("\n"));
  const peer = await connectMcp({ ...machine, env: { ...machine.env, MEMORY_FILE_PATH: file } }, [PEER]);
  const ours = await connectMcp(machine);
  const askPeer = async (name, values) =>
    ensure(!(await peer.client.callTool({ name, arguments: values })).isError, name);

  // The lessons are new, so every fifth starts a pattern and is compared with all the others.
  const contenders = {
    ping: () => ours.client.ping(),
    record: async (round) => ensure((await ours.call("record", lessons(size + round))).ok, "a record failed"),
    peerRecord: (round) =>
      askPeer("create_entities", { entities: [entityOf(lessons(size + round), `n${round}`)] }),
    async search(round) {
      const { results } = await ours.call("search", { query: queryFor(known(team, round)) });
      ensure(results.length > 0, "a search found nothing");
    },
    peerSearch: (round) => askPeer("search_nodes", { query: queryFor(known(team, round)) }),
  };
  return { ours, contenders, close: () => Promise.all([ours.client.close(), peer.client.close()]) };
}

export async function overMcpOnReports(team) {
  const { contenders, close } = await bothServers(team);
  const times = await race(150, contenders, { before: quietDisk });
  await close();
  return Object.fromEntries(Object.entries(times).map(([name, all]) => [`${name}OnReports`, median(all)]));
}

export async function overMcp(team) {
  const { ours, contenders, close } = await bothServers(team);
  const times = await race(
    team.size > 10_000 ? 60 : 150,
    {
      ...contenders,
      async recall(round) {
        const { patternId, errorDescription } = known(team, round);
        ensure(
          (await ours.call("search", { error: errorDescription })).results[0]?.patternId === patternId,
          "a recall missed",
        );
      },
    },
    { before: quietDisk },
  );
  const serveMb = peakMegabytes(ours.pid);
  const { patternId, errorDescription } = known(team, 1);
  const log = logAround(errorDescription, 2 * 2 ** 20);
  const { longLog } = await race(
    11,
    {
      longLog: async () =>
        ensure(
          (await ours.call("search", { error: log })).results[0]?.patternId === patternId,
          "a log was missed",
        ),
    },
    { before: quietDisk },
  );
  await close();
  const medians = Object.fromEntries(Object.entries(times).map(([name, all]) => [name, median(all)]));
  return { ...medians, longLog: median(longLog), recordP95: p95(times.record), serveMb };
}

export async function oneShot(team) {
  const { machine, size } = team;
  await machine.json("sync");
  const times = await race(11, {
    node: () => run(process.execPath, ["-e", "0"], { env: machine.env }),
    search: (round) => machine.json("search", queryFor(known(team, round))),
    record: (round) => machine.record(lessonAt(2 * size + round)),
  });
  return { node: median(times.node), cliSearch: median(times.search), cliRecord: median(times.record) };
}

export async function hooks(team) {
  const { machine } = team;
  await machine.json("sync");
  const hook = async (round, payload, expected) => {
    const input = JSON.stringify({
      session_id: `s${round}`,
      cwd: machine.cwd,
      tool_name: "Bash",
      tool_input: { command: "npm test" },
      ...payload,
    });
    const { stdout } = await machine.run("hook", "claude", { input });
    ensure(
      expected ? stdout.includes(expected) : stdout === "",
      `${payload.hook_event_name} printed "${stdout}"`,
    );
  };
  const times = await race(
    15,
    {
      hookNode: () => run(process.execPath, ["-e", "0"], { env: machine.env }),
      hookBefore: (round) => hook(round, { hook_event_name: "PreToolUse" }),
      hookAfter: (round) => hook(round, { hook_event_name: "PostToolUse" }),
      hookBrief: (round) =>
        hook(`b${round}`, { hook_event_name: "SessionStart", source: "startup" }, "- [pattern-"),
      hookRecall(round) {
        const { patternId, errorDescription: error } = known(team, round);
        return hook(`r${round}`, { hook_event_name: "PostToolUseFailure", error }, patternId);
      },
      hookPoint(round) {
        const { patternId, title, rootCause } = known(team, round);
        const prompt = `${title}. ${rootCause}`;
        return hook(`p${round}`, { hook_event_name: "UserPromptSubmit", prompt }, patternId);
      },
    },
    { before: () => untilSynced(machine) },
  );
  return Object.fromEntries(Object.entries(times).map(([name, all]) => [name, median(all)]));
}

/** A session's start leaves a sync running, which must not be billed to the next contender. */
async function untilSynced({ root }) {
  while ((await run("pgrep", ["-f", `worker.js.*${root}`])).code === 0) await sleep(50);
}

export async function fullCompile({ world, remote, machine }) {
  const repo = join(machine.root, "repo.git");
  const listing = await machine.inStore("ls-tree", "-r", "--format=%(objectname)", "shared", "knowledge/raw");
  const objects = join(world.dir, "objects");
  writeFileSync(objects, `${listing}\n`);
  // The branch as it was before any page was compiled, so that every page has to be written.
  const bare = await machine.git(
    "--git-dir",
    remote,
    "log",
    "-1",
    "--format=%H",
    "--committer=bench",
    "main",
  );
  const [tip, peaks] = [await machine.inStore("rev-parse", "shared"), []];
  const times = await race(3, {
    catFile: () =>
      succeed("sh", ["-c", 'git --git-dir "$0" cat-file --batch <"$1" >/dev/null', repo, objects], {
        env: machine.env,
      }),
    async compile() {
      await machine.inStore("update-ref", "refs/heads/shared", bare);
      rmSync(join(machine.root, "cache"), { recursive: true, force: true });
      const { stdout, stderr } = await run(
        process.execPath,
        ["--import", PRINT_PEAK, CLI, "compile", "--json"],
        { env: machine.env },
      );
      const { changed, records } = JSON.parse(stdout);
      ensure(changed > records / RECORDS_PER_PATTERN, "pages were not written");
      peaks.push(Number(/peak (\d+)/.exec(stderr)[1]) / 1024);
    },
  });
  await machine.inStore("update-ref", "refs/heads/shared", tip);
  return { catFile: median(times.catFile), compile: median(times.compile), compileMb: Math.max(...peaks) };
}

export async function syncOfOne({ remote, machine, size }) {
  const bytesIn = (dir) =>
    readdirSync(dir, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .reduce((total, entry) => total + statSync(join(entry.parentPath, entry.name)).size, 0);
  await machine.json("sync");
  const [before, rounds] = [bytesIn(remote), 7];
  const { sync } = await race(
    rounds,
    {
      record: (round) => machine.record(lessonAt(3 * size + round)),
      sync: async () => ensure((await machine.json("sync")).pushed === 1, "nothing was pushed"),
    },
    { inOrder: true },
  );
  return {
    sync: median(sync),
    syncBytes: (bytesIn(remote) - before) / rounds,
    storeMb: bytesIn(machine.root) / 2 ** 20,
  };
}

export async function dashboard(team) {
  const { url, stop } = await startDashboard(team.machine);
  const get = async (route) => ensure((await ask(url, `api/${route}`)).status === 200, route);
  const times = await race(7, {
    overview: () => get("overview"),
    inbox: () => Promise.all([get("reviews"), get("curation")]),
    health: () => get("health"),
    agent: () => get("briefing"),
    typing: (round) => get(`patterns?q=${encodeURIComponent(queryFor(known(team, round)))}`),
    pattern: (round) => get(`pattern?id=${known(team, round).patternId}`),
    commits: (round) => get(`commits?id=${known(team, round).patternId}`),
  });
  await stop();
  return Object.fromEntries(Object.entries(times).map(([name, all]) => [`${name}Page`, median(all)]));
}

/** A run that finds one new record, with last week's cache and without. */
export async function theAction({ size }) {
  const world = new World();
  const { alice, repo } = await world.team();
  await succeed("git", ["--git-dir", repo.dir, "fast-import", "--quiet"], {
    env: alice.env,
    input: history(size),
  });
  const cached = { INPUT_CACHE: join(world.dir, "cache.git") };
  await world.action(cached);
  repo.git("gc", "--quiet");
  let added = 0;
  const afterOneRecord = (variables) => async () => {
    await succeed("git", ["--git-dir", repo.dir, "fast-import", "--quiet"], {
      env: alice.env,
      input: history(1, size + ++added),
    });
    ensure(!(await world.action(variables)).summary.includes(" 0 files changed"), "nothing was compiled");
  };
  const times = await race(1, { action: afterOneRecord(), cachedAction: afterOneRecord(cached) });
  await world.end();
  return { action: times.action[0], cachedAction: times.cachedAction[0] };
}

export async function insideDsh({ world, machine }) {
  const model = await Model.start();
  const [ours, plain] = [await new Dsh(machine, model).add(), new Dsh(world.machine("plain"), model)];
  await plain.task("Hello");
  // Single runs of DSH differ by more than the plugin costs, so the median needs many.
  const times = await race(41, {
    dsh: async () =>
      ensure((await ours.task("Hello")).requests[0].system.includes("- [pattern-"), "no briefing"),
    plainDsh: () => plain.task("Hello"),
  });
  model.stop();
  const host = fileURLToPath(new URL("bare-host.js", import.meta.url));
  const pauses = [];
  for (let round = 0; round < 5; round++) {
    const { ok, pause } = JSON.parse(await succeed(process.execPath, [host], machine));
    ensure(ok, "the plugin did not work");
    pauses.push(pause);
  }
  return { dsh: median(times.dsh), plainDsh: median(times.plainDsh), pause: Math.max(...pauses) };
}
