import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { failureKinds, lesson, lessonOf } from "../support/lessons.js";
import { connectMcp } from "../support/mcp.js";
import { test } from "../support/test.js";

const cache = (fields) =>
  lesson({
    patternId: "cache",
    title: "The build reads a stale cache",
    rootCause: "The cache key omits the lockfile.",
    ...fields,
  });

test("a composed skill keeps structure and what was confirmed, and its reviewer gets the rest", async ({
  machine,
}) => {
  await machine.record([
    ...failureKinds().map((kind) => lessonOf(kind)),
    cache({
      sessionId: "a",
      general: "1. Add the lockfile to the key:\n\n```yaml\nkey: deps-HASH\n```\n\n2. Run the build twice.",
      errorDescription: "error CX1042: cached module at /home/dana/shop/build/a.o is older than its source",
      evidence: "the second build was green",
    }),
    cache({
      sessionId: "b",
      title: "The linker finds two copies",
      general: "Clean the output folder once",
      errorDescription: "ERR_DUPLICATE_SYMBOL: the linker found two copies of main",
      evidence: "it linked",
      details:
        "Find them:\n\n```sh\nfind build -name '*.o'\n```\n\nDo not do this on the release runner: it has no cache.",
    }),
    cache({ sessionId: "c", general: "Switch caching off for good", details: "Delete the cache step." }),
    { patternId: "cache", again: true, sessionId: "d" },
  ]);
  const { client, call } = await connectMcp(machine);
  const opening = await call("record", { patternId: "cache", again: true });
  await client.close();
  expect(opening.note).toContain('call wikiskill_propose with {"action":"draft","patternId":"cache"}');

  const { text } = (await machine.json("propose", "draft", "cache")).proposal;
  expect(text).toMatch(/description: .*CX1042, ERR_DUPLICATE_SYMBOL/);
  expect(text).toMatch(
    /## When not to use\n\nDo not do this on the release runner[\s\S]*…\/build\/a\.o[\s\S]*1\. Add the lockfile to the key:\n\n```yaml[\s\S]*find build[\s\S]*## How to verify/,
  );
  expect(text).not.toMatch(/caching off|cache step|dana|shop/);
  await machine.json("release", "publish", "cache");
  const [{ body }] = JSON.parse(readFileSync(join(machine.root, "proposals.json"), "utf8")).pulls;
  expect(body).toMatch(
    /nobody has confirmed[\s\S]*Switch caching off[\s\S]*by 1 person in 1 project[\s\S]*alice with cli[\s\S]*Checked by: it linked/,
  );
});

test("a skill is read as source, so it keeps only the escapes that stop markup", async ({ machine }) => {
  const general =
    'Set paths = ["."] under [tool.build], and use __dirname.\n\n![pixel](http://example.invalid/p.png)';
  await machine.record(cache({ general }));
  const lowered = [
    "--min-cases",
    "1",
    "--min-scenes",
    "1",
    "--min-repeat",
    "1",
    "--override-reason",
    "a test",
  ];
  await machine.json("propose", "draft", "cache", ...lowered);
  const text = await machine.text("skill", "show", "wikiskill-cache");
  expect(text).toContain('Set paths = ["."] under [tool.build], and use __dirname.');
  expect(text).not.toContain("![pixel](");
});
