import { readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Dsh } from "../../test/dsh/dsh.js";
import { Model } from "../../test/dsh/model.js";
import { ask, startDashboard } from "../../test/support/dashboard.js";
import { CLI, run, succeed } from "../../test/support/programs.js";
import { World } from "../../test/support/world.js";
import { history, lessonAt, RECORDS_PER_PATTERN } from "./data.js";
import { known, queryFor } from "./stores.js";
import { ensure, median, race } from "./timing.js";

const PRINT_PEAK =
  "data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))";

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
