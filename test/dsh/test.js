import { test as base } from "../support/test.js";
import { Dsh } from "./dsh.js";
import { Model } from "./model.js";

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's dependencies from this pattern
  model: async ({}, use) => {
    const model = await Model.start();
    await use(model);
    model.stop();
  },
  dsh: async ({ machine, model }, use) => use(await new Dsh(machine, model).add()),
});
