import { readFileSync } from "node:fs";
import { join } from "node:path";
import { failureKinds, lessonOf } from "../../test/support/lessons.js";
import { FIXTURES } from "../../test/support/programs.js";
import { countOf, PLACEHOLDERS, recall } from "./store.js";

export async function lookAlikes({ folder, world, explain }) {
  const { lessons, outputs } = JSON.parse(readFileSync(join(folder, "look-alikes.json"), "utf8"));
  const texts = outputs.map(({ output }) => output);
  const found = await recall(world, lessons, texts);
  const answers = outputs.map(({ expect }, index) => ({ index, expect, got: found[index] ?? null }));
  const wrong = answers.filter(({ expect, got }) => got !== expect);
  for (const answer of wrong) explain(answer);
  return { outputs: outputs.length, right: outputs.length - wrong.length };
}

/** Each kind is recorded from its first run. It meets its later runs, and the runs of the kinds that were left out. */
export async function renamedErrors({ world, explain }) {
  const kinds = ["errors.jsonl", "errors-held-out.jsonl"].flatMap((name) =>
    failureKinds(join(FIXTURES, name)),
  );
  const runs = kinds.flatMap(({ patternId, failures }) =>
    failures.map(({ output }, run) => ({ patternId, output, run })),
  );
  const outputs = runs.map(({ output }) => output);
  const repeats = [];
  const strangers = [];
  for (const half of [0, 1]) {
    const recorded = kinds.filter((_, index) => index % 2 === half);
    const lessons = recorded.map((kind) => lessonOf({ ...PLACEHOLDERS, ...kind }));
    for (const [index, got] of (await recall(world, lessons, outputs)).entries()) {
      const { patternId, run } = runs[index];
      const isRecorded = recorded.some((kind) => kind.patternId === patternId);
      if (!isRecorded) strangers.push(got);
      else if (run > 0) repeats.push(got === patternId);
      if (got !== (isRecorded ? patternId : undefined)) explain({ patternId, run, got });
    }
  }
  return {
    repeats: repeats.length,
    right: countOf(repeats, Boolean),
    strangers: strangers.length,
    falseAlarms: countOf(strangers, Boolean),
  };
}
