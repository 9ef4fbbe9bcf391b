import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { isCorrection } from "../../src/rules/session/corrections.ts";
import { LogFile } from "../../src/system/log-file.ts";
import { test } from "../support/test.js";

test.for([
  ["No, use pnpm", true],
  ["that's not what I asked for", true],
  ["你忘了更新锁文件", true],
  ["There is no config file yet", false],
  ["帮我看看这样对不对", false],
])("%j is a correction: %s", ([message, expected]) => {
  expect(isCorrection(message)).toBe(expected);
});

test("the log rotates, keeps a message to a line, and drops credentials", async ({ world }) => {
  const log = new LogFile(join(world.dir, "log"));
  for (let line = 0; line < 13; line++) log.write("x".repeat(100_000));
  log.write("https://alice:hunter2@example.invalid\nforged line");
  await log.flushed();
  expect(statSync(`${log.path}.1`).size).toBeLessThan(700_000);
  expect(readFileSync(log.path, "utf8")).toMatch(/^.*\n\S+ https:\/\/example.invalid forged line\n$/);
});
