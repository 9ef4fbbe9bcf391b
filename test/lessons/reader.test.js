import { expect, vi } from "vitest";
import { record } from "../../src/app/lessons/record.ts";
import { openMachine } from "../../src/app/machine/machine.ts";
import { Store } from "../../src/store/store.ts";
import { lesson } from "../support/lessons.js";
import { PROJECT } from "../support/programs.js";
import { test } from "../support/test.js";

const MANY = 400;
const NONE_PURGED = new Set();

test("a host waits for the indexer only for records that it has not had from the journal", async ({
  machine: alice,
}) => {
  const writer = openMachine({ env: alice.env, packageDir: PROJECT });
  await writer.store.create();
  const [busy, idle] = [vi.fn(), vi.fn()].map((delegate) => {
    const { reader } = new Store(alice.root, { env: alice.env, delegate });
    return {
      delegate,
      records: async () => (await reader.read(NONE_PURGED)).catalog.statistics.totals.records,
    };
  });
  expect([await busy.records(), await idle.records()]).toEqual([0, 0]);

  vi.spyOn(writer.store.committer, "commitSoon").mockReturnValue();
  const lessons = Array.from({ length: MANY }, (_, n) => ({ value: lesson({ patternId: `pattern-${n}` }) }));
  await record(writer, { host: "test", cwd: alice.cwd }, lessons);
  expect(await busy.records()).toBe(MANY);
  expect(writer.store.journal.read().batches.size).toBe(1);
  await writer.store.committer.commit();

  expect([await busy.records(), await idle.records()]).toEqual([MANY, MANY]);
  expect(busy.delegate).not.toHaveBeenCalled();
  expect(idle.delegate).toHaveBeenCalledOnce();
});
