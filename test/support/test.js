import { test as base } from "vitest";
import { World } from "./world.js";

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's dependencies from this pattern
  world: async ({}, use) => {
    const world = new World();
    await use(world);
    await world.end();
  },
  machine: ({ world }, use) => use(world.machine("alice")),
});
