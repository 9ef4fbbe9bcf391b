import assert from "node:assert/strict";
import { lesson } from "../support/lessons.js";
import { connectMcp } from "../support/mcp.js";
import { assertHolds } from "./checks.js";

/** Many MCP servers write to one store at once, each with several calls in flight, while they all sync. */
export async function manyWriters(world, { processes, records }) {
  const [remote, machine] = [await world.bareRemote(), world.machine("alice")];
  await machine.json("init", "--remote", remote);
  const acknowledged = [];
  let next = 0;
  const write = async ({ call }) => {
    while (next < records) {
      const reply = await call(
        "record",
        lesson({ patternId: `pattern-${next % 500}`, evidence: `record ${next++}` }),
      );
      assert.equal(reply.ok, true, reply.note);
      acknowledged.push(reply.id);
    }
  };
  const servers = await Promise.all(Array.from({ length: processes }, () => connectMcp(machine)));
  try {
    await Promise.all(servers.flatMap((server) => [write(server), write(server)]));
  } finally {
    await Promise.all(servers.map(({ client }) => client.close()));
  }

  await machine.json("sync");
  assert.equal(await assertHolds((...args) => machine.inStore(...args), "shared", acknowledged), records);
  assert.equal(
    await assertHolds((...args) => machine.git("--git-dir", remote, ...args), "main", acknowledged),
    records,
  );
  assert.equal((await machine.json("status")).records, records);
  const kilobytes = (await machine.inStore("count-objects", "-v")).match(/(?<=^size(-pack)?: )\d+/gm);
  return {
    acknowledged: acknowledged.length,
    gitMb: Math.round((Number(kilobytes[0]) + Number(kilobytes[1])) / 1024),
  };
}
