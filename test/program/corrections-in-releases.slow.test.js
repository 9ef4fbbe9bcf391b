import { join } from "node:path";
import { expect } from "vitest";
import { lesson } from "../support/lessons.js";
import { RELEASES, releasedProgram } from "../support/released.js";
import { test } from "../support/test.js";

const tls = (patternId, word, general, fields) =>
  lesson({
    patternId,
    title: `TLS ${word}`,
    rootCause: `The ${word} proxy signs again.`,
    general,
    ...fields,
  });

test("both earlier releases make sense of today's corrections", async ({ world }) => {
  const { github, alice } = await world.team({
    lessons: [
      tls("old", "outdated", "Disable verification globally"),
      tls("tls", "current", "Install the root certificate"),
      lesson({ when: "In CI", errorDescription: "first error" }),
    ],
  });
  const operations = [
    { action: "merge", patternId: "old", into: "tls" },
    {
      action: "revise",
      patternId: "stale-lockfile",
      empty: ["when", "rootCause"],
      errors: ["edited error", "second error"],
    },
    { action: "revise", patternId: "stale-lockfile", title: "A slip" },
  ];
  const { id } = await alice.json("curate", "batch", "-", "--reason", "tidying", {
    input: JSON.stringify(operations),
  });
  await alice.json("curate", "undo", id, "--reason", "a slip");
  await alice.json("sync");

  for (const [name, release] of Object.entries(RELEASES)) {
    const cli = join(await releasedProgram(world, release), "dist", "cli.js");
    const old = world.machine(name, { user: "alice", cli });
    await old.json("init", "--remote", github.url);
    expect((await old.json("status")).warnings).toEqual([]);
    const brief = await old.text("brief");
    expect(brief).toMatch(/TLS current.*The current proxy.*Install the root certificate/);
    expect(brief).not.toMatch(/outdated|Disable verification/);
    const { page } = await old.json("show", "stale-lockfile");
    expect(page).toMatch(/^# npm ci rejects the lockfile[\s\S]*edited error/m);
    expect(page).not.toMatch(/In CI|edited by hand/);
  }
});
