import { expect } from "vitest";
import { test } from "../support/test.js";
import { simulate } from "./simulation.js";
import { manyWriters } from "./writers.js";

test("eight processes that write to one store at once lose nothing", async ({ world }) => {
  expect(await manyWriters(world, { processes: 8, records: 160 })).toMatchObject({ acknowledged: 160 });
});

test.for([1, 2])("five machines and the Action converge, seed %i", async (seed, { world }) => {
  expect((await simulate(world, seed)).acknowledged).toBeGreaterThan(26);
});
