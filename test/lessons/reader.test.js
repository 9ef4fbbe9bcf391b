import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { record } from "../../src/app/lessons/record.ts";
import { openMachine } from "../../src/app/machine/machine.ts";
import { Store } from "../../src/store/store.ts";
import { run } from "../../src/system/process.ts";
import { lesson } from "../support/lessons.js";
import { PROJECT } from "../support/programs.js";
import { test } from "../support/test.js";

vi.mock("../../src/system/process.ts", { spy: true });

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

test("a batch that was saved from the journal is not kept again in the supplement", async ({ machine }) => {
  await machine.record(Array.from({ length: MANY }, (_, n) => lesson({ patternId: `pattern-${n}` })));
  const read = () => new Store(machine.root, { env: machine.env, kind: "hook" }).reader.read(NONE_PURGED);
  await read();
  const cache = join(machine.root, "cache");
  const supplement = readdirSync(cache).find((name) => name.endsWith(".since"));
  expect(statSync(join(cache, supplement)).size).toBeLessThan(1000);
  expect((await read()).catalog.statistics.totals.records).toBe(MANY);
});

test("with no team, a record starts no git before it is acknowledged", async ({ machine: alice }) => {
  const machine = openMachine({ env: alice.env, packageDir: PROJECT });
  vi.spyOn(machine.store.committer, "commitSoon").mockReturnValue();
  const recordOne = (patternId) =>
    record(machine, { host: "test", cwd: alice.cwd }, [{ value: lesson({ patternId }) }]);
  await recordOne("first");
  await machine.store.committer.commit();
  run.mockClear();
  expect(await recordOne("second")).toMatchObject({ ok: true, warning: undefined });
  expect(run).not.toHaveBeenCalled();
  await machine.store.committer.commit();
  expect(run).toHaveBeenCalled();
});
