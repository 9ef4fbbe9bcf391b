import { deserialize, serialize } from "node:v8";
import fc from "fast-check";
import { expect, test } from "vitest";
import { summaryOf } from "../../src/rules/wiki/fold.ts";
import { Catalog } from "../../src/store/catalog/catalog.ts";
import { Library } from "../../src/store/catalog/library.ts";
import { seeded } from "../support/random.js";
import { fold, SEED, stored } from "../support/records.js";

const IDS = ["a", "b", "c", "d"];
const WORDS = ["apple", "birch", "cedar", "daisy", "elm", "fern"];

function someHistory(random) {
  const records = [];
  const earlier = (patternId, types) =>
    records
      .filter((record) => record.patternId === patternId && types.includes(record.type))
      .map(({ id }) => id);
  for (let made = 0; made < 25; made++) {
    const [patternId, word] = [random.pick(IDS), random.pick(WORDS)];
    const transfer = random.pick(["universal", "conditional", "project-only"]);
    records.push(
      stored(random.pick(["lesson", "lesson", "lesson", "again", "revise", "retract", "merge", "restore"]), {
        patternId,
        transfer,
        title: word,
        errorDescription: `cannot climb ${word}`,
        project: random.pick(["here", "there"]),
        session: random.pick(WORDS),
        text: random.pick([{ title: word }, { transfer }]),
        into: random.pick(IDS),
        records: earlier(patternId, ["lesson", "again"]),
        supersedes: earlier(patternId, ["retract", "merge"]),
      }),
    );
  }
  return records;
}

function reopened(catalog) {
  const drawers = [];
  const saved = catalog.save((drawer) => [drawers.push(drawer) - 1, drawer.length]);
  return new Catalog(deserialize(serialize(saved)), ([index]) => drawers[index]);
}

test("a catalog that grows in any order, saved at any point, knows what a whole fold knows", () => {
  const property = fc.property(fc.nat(), (seed) => {
    const random = seeded(seed);
    const records = someHistory(random);
    let catalog = new Catalog();
    for (const record of [...records, ...records].sort(() => random() - 0.5)) {
      catalog.add(record, false);
      Array.from(catalog.settle());
      if (random() < 0.2) catalog = reopened(catalog);
    }

    expect(catalog.statistics.totals.records).toBe(records.length);
    for (const scope of ["all", "portable", { project: "here" }, { project: "elsewhere" }]) {
      const [grown, fresh] = [catalog, Catalog.of(records)].map((each) => new Library(each, scope));
      const patterns = [...fold(records, scope).patterns.values()];
      expect(grown.ranked).toMatchObject(patterns.map(summaryOf));
      expect(patterns.map(({ id }) => grown.find(id))).toEqual(patterns);
      const answers = (library) =>
        WORDS.map((word) => [
          library
            .search(word, 9)
            .map(({ pattern }) => pattern.id)
            .sort(),
          library.recall(`cannot climb ${word}`)?.pattern.id,
        ]);
      expect(answers(grown)).toEqual(answers(fresh));
    }
  });
  fc.assert(property, SEED);
});
