import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { connectMcp } from "../../test/support/mcp.js";
import { PROJECT } from "../../test/support/programs.js";
import { releasedProgram } from "../../test/support/released.js";
import { logAround } from "./data.js";
import { known, queryFor, STORES } from "./stores.js";
import { ensure, median, medians, p95, peakMegabytes, quietDisk, race } from "./timing.js";

const PEER = join(PROJECT, "node_modules/@modelcontextprotocol/server-memory/dist/index.js");

const entityOf = (lesson, name) => ({ name, entityType: "lesson", observations: Object.values(lesson) });
const roundsFor = ({ size }) => (size > 10_000 ? 60 : 150);

/** A server on this store, and what it is asked in each round. */
async function serverOn(store) {
  const { machine, size, lessons } = store;
  const { client, call, pid } = await connectMcp(machine, [machine.cli, "mcp"]);
  const firstId = store.nextLesson ?? size;
  store.nextLesson = firstId + roundsFor(store);
  return {
    pid,
    call,
    close: () => client.close(),
    // The lessons are new, so every fifth starts a pattern and is compared with all the others.
    record: async (round) => ensure((await call("record", lessons(firstId + round))).ok, "a record failed"),
    async search(round) {
      const { results } = await call("search", { query: queryFor(known(store, round)) });
      ensure(results.length > 0, "a search found nothing");
    },
  };
}

/** Today's server and that of the first release, each on a store of its own with the same records. */
export async function againstRelease(store, kind) {
  const cli = join(await releasedProgram(store.world), "dist", "cli.js");
  const earlier = await STORES[kind](store.world, store.size, { name: `released-${kind}`, cli });
  const [ours, released] = [await serverOn(store), await serverOn(earlier)];
  const times = await race(
    roundsFor(store),
    {
      ownRecord: ours.record,
      releasedRecord: released.record,
      ownSearch: ours.search,
      releasedSearch: released.search,
    },
    { before: quietDisk },
  );
  await Promise.all([ours.close(), released.close()]);
  return medians(times);
}

/** Our server and the peer, holding the same text. */
export async function againstPeer(store) {
  const { machine, size, lessons } = store;
  const file = join(machine.home, "memory.jsonl");
  const lines = Array.from({ length: size }, (_, index) => ({
    type: "entity",
    ...entityOf(lessons(index), `r${index}`),
  }));
  writeFileSync(file, lines.map((line) => JSON.stringify(line)).join("\n"));
  const peer = await connectMcp({ ...machine, env: { ...machine.env, MEMORY_FILE_PATH: file } }, [PEER]);
  const ours = await serverOn(store);
  const askPeer = async (name, values) =>
    ensure(!(await peer.client.callTool({ name, arguments: values })).isError, name);

  const times = await race(
    roundsFor(store),
    {
      record: ours.record,
      peerRecord: (round) =>
        askPeer("create_entities", { entities: [entityOf(lessons(size + round), `n${round}`)] }),
      search: ours.search,
      peerSearch: (round) => askPeer("search_nodes", { query: queryFor(known(store, round)) }),
    },
    { before: quietDisk },
  );
  await Promise.all([ours.close(), peer.client.close()]);
  return { ...medians(times), recordP95: p95(times.record) };
}

export async function recalls(store) {
  const ours = await serverOn(store);
  const recall = async ({ patternId }, error) =>
    ensure((await ours.call("search", { error })).results[0]?.patternId === patternId, "a recall missed");
  const short = await race(
    roundsFor(store),
    {
      record: ours.record,
      search: ours.search,
      recall: (round) => recall(known(store, round), known(store, round).errorDescription),
    },
    { before: quietDisk },
  );
  const serveMb = peakMegabytes(ours.pid);
  const lesson = known(store, 1);
  const log = logAround(lesson.errorDescription, 2 * 2 ** 20);
  const long = await race(11, { log: () => recall(lesson, log) }, { before: quietDisk });
  await ours.close();
  return { recall: median(short.recall), longLog: median(long.log), serveMb };
}
