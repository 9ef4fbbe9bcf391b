import { join } from "node:path";
import { expect } from "vitest";
import { PROJECT, run, writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";

test("the linter refuses an import that points up, and folders that import each other", async ({ world }) => {
  writeFiles(world.dir, {
    "rules/wiki/a.ts": 'import { b } from "../skills/b.ts";',
    "rules/skills/c.ts": 'await import("../wiki/a.ts");',
    "model/d.ts": 'import type { E } from "../app/e.ts";',
  });
  const { code, stderr } = await run(process.execPath, [
    join(PROJECT, "scripts", "check-layers.js"),
    world.dir,
  ]);
  expect(code).toBe(1);
  expect(stderr).toMatch(
    /model\/d.ts imports app\/e.ts, which is in a higher layer\nFolders import each other: rules/,
  );
});
