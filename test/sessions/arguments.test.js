import fc from "fast-check";
import { expect } from "vitest";
import { bounded } from "../../src/rules/session/bounded.ts";
import { lesson } from "../support/lessons.js";
import { connectMcp } from "../support/mcp.js";
import { test } from "../support/test.js";

test("tools take arguments as clients send them, and ignore no key that could matter", async ({
  machine,
}) => {
  await machine.record(lesson());
  const { client, call } = await connectMcp(machine);
  for (const args of [
    { query: "lockfile", wait_for_previous: true, limit: 0, files: [], error: " " },
    { query: "lockfile", error: "exited with 1", patternId: "none", limit: "3" },
  ])
    expect((await call("search", args)).results).toMatchObject([{ patternId: "stale-lockfile" }]);
  expect(
    await call("record", {
      pattern_id: "stale-lockfile",
      again: "true",
      kind: "failure",
      transfer: "conditional",
      title: "",
    }),
  ).toMatchObject({ occurrences: 2 });

  const retract = { action: "retract", pattern_id: "stale-lockfile", reason: "a trial" };
  expect(await call("curate", { operations: JSON.stringify([retract]), dry_run: true })).toMatchObject({
    ok: true,
    dryRun: true,
  });
  for (const [tool, args] of [
    ["curate", { operations: [retract], preview: true }],
    ["curate", { operations: [{ ...retract, dry_run: true }] }],
    ["curate", { ...retract, dryRun: false, dry_run: true }],
    ["curate", { action: "harmful", patternId: "stale-lockfile", simulate: true }],
    ["record", { patternId: "stale-lockfile", again: true, transfer: "project-only" }],
  ])
    expect(await call(tool, args)).toMatchObject({ ok: false, code: "invalid-input" });
  await client.close();
  expect((await machine.json("status")).records).toBe(2);
});

test("a long page comes in parts that add up to it, and the instructions stay short", async ({ machine }) => {
  const words = ["queue", "cache", "proxy", "schema", "locale", "upload", "token", "clock"];
  await machine.record(
    words.map((word) =>
      lesson({
        patternId: word,
        title: `The ${word} drifts`,
        general: `Restart the ${word} daily. `.repeat(12),
        details: "日志 log\n".repeat(9000),
      }),
    ),
  );
  const { client, call } = await connectMcp(machine);
  expect(client.getInstructions().length).toBeLessThanOrEqual(2048);
  expect(client.getInstructions()).toMatch(/^.{1,250}\n/);
  expect(client.getInstructions().match(/^- \[/gm)).toHaveLength(8);
  const parts = [];
  for (let offset = 0; offset !== undefined; offset = parts.at(-1).nextOffset)
    parts.push(await call("search", { patternId: "queue", offset }));
  await client.close();
  expect(parts.length).toBeGreaterThan(1);
  expect(parts.map(({ page }) => page).join("")).toBe((await machine.json("show", "queue")).page);
});

test("every reply fits, and paging loses nothing", () => {
  const text = fc
    .tuple(fc.constantFrom("a", "😀", '"\n', "字"), fc.nat(60_000))
    .map(([unit, times]) => unit.repeat(times));
  const list = fc
    .nat(400)
    .map((length) => Array.from({ length }, (_, index) => ({ index, text: "x".repeat(500) })));
  fc.assert(
    fc.property(fc.oneof(text, list), (whole) => {
      let joined = whole.slice(0, 0);
      for (let offset = 0; offset !== undefined; ) {
        const reply = bounded({ ok: true, whole }, offset, true);
        expect(Buffer.byteLength(JSON.stringify(reply))).toBeLessThan(46_000);
        joined = joined.concat(reply.whole);
        offset = reply.nextOffset;
      }
      expect(joined).toEqual(whole);
    }),
    { seed: 16, numRuns: 25 },
  );
});
