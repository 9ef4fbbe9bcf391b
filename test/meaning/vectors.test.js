// What is given to the model, and how its vectors are compared. No model runs here.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { luckAmong } from "../../src/model/thresholds.ts";
import { chanceAmong } from "../../src/rules/meaning/chance.ts";
import { gistKeyOf, gistOf } from "../../src/rules/meaning/gist.ts";
import { passagesOf } from "../../src/rules/meaning/passages.ts";
import { VectorIndex } from "../../src/rules/meaning/vector-index.ts";
import { dot, unit } from "../../src/rules/meaning/vectors.ts";
import { Catalog } from "../../src/store/catalog/catalog.ts";
import { lesson } from "../support/lessons.js";
import { seeded } from "../support/random.js";
import { stored } from "../support/records.js";

const known = lesson();
const patternOf = (...lessons) =>
  Catalog.of(lessons.map((fields) => stored("lesson", fields))).find(known.patternId, "all");
const passages = (fields) => passagesOf(gistOf(patternOf({ ...known, title: "Title", ...fields })));
const COSINES = { mean: 0, deviation: 1, average: new Float32Array() };

test("a lesson's key follows its text, and not its evidence", () => {
  const keyOf = (...lessons) => gistKeyOf(patternOf(...lessons));
  expect(keyOf(known, known)).toBe(keyOf(known));
  const others = [{}, { general: "Ask first." }, { details: "One." }, { details: "Two." }];
  expect(new Set(others.map((change) => keyOf({ ...known, ...change }))).size).toBe(others.length);
});

describe("passages", () => {
  test("of a short lesson are one, with its fix", () => {
    expect(passages({})).toEqual([expect.stringContaining(known.general)]);
  });

  test.each(["\n", "\r\n"])("of a note are its prose, under its title, with %j for a line's end", (end) => {
    const lines = [
      "---",
      "tags: [a]",
      "---",
      "",
      "# Heading",
      "## Problem",
      "It hangs.",
      "```sh",
      "ls",
      "```",
    ];
    expect(passages({ details: lines.join(end) }).slice(1)).toEqual(["Title\n## Problem\nIt hangs."]);
  });

  test.each([">".repeat(3000), "- ".repeat(4000), `${"*".repeat(8000)}a${"*".repeat(7000)}`])(
    "come from a note that is nested too deep to parse (%#)",
    (nesting) => {
      expect(passages({ details: `It hangs.\n\n${nesting} x` })[1]).toContain("It hangs.");
    },
  );

  test.each([
    (index) => `Step ${index} of the release needs a signed tag. `,
    (index) => `发布的第${index}步需要一个签过名的标签。`,
  ])("hold whole sentences in any script, and are ten at most", (sentenceAt) => {
    const noteOf = (length) => Array.from({ length }, (_, index) => sentenceAt(index)).join("");
    const [, ...pieces] = passages({ details: noteOf(40) });
    expect(pieces.map((piece) => piece.replace("Title\n", "")).join("")).toBe(noteOf(40).trim());
    expect(Math.max(...pieces.map((piece) => Buffer.byteLength(piece)))).toBeLessThan(600);
    expect(passages({ details: noteOf(1000) })).toHaveLength(10);
  });
});

test("a saved index gives each lesson once, by its nearest passage less its luck, and nearly exactly", () => {
  const vector = fc
    .array(fc.integer({ min: 1, max: 1000 }), { minLength: 32, maxLength: 32 })
    .map((values) => Float32Array.from(values, (value) => value - 500.5));
  const wiki = fc.array(fc.array(vector, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 12 });
  const property = fc.property(vector, wiki, (query, lessons) => {
    const index = new VectorIndex(COSINES);
    for (const [key, vectors] of lessons.entries()) index.add(key, vectors);
    const found = new VectorIndex(COSINES, index.save()).nearest(query, 5);
    const exact = lessons
      .map(
        (vectors) =>
          Math.max(...vectors.map((each) => dot(unit(each), unit(query)))) - luckAmong(vectors.length),
      )
      .sort((a, b) => b - a);
    expect(found.map(([, cosine]) => cosine)).toEqual(
      exact.slice(0, 5).map((cosine) => expect.closeTo(cosine, 1.5)),
    );
  });
  fc.assert(property, { seed: 27, numRuns: 50 });
});

test("a large index finds the nearest, though all its vectors lean one way", () => {
  const random = seeded(27);
  const around = (centre) => centre.map((value) => value + random() - 0.5);
  const vectors = Array.from({ length: 6000 }, () => around(new Float32Array(128).fill(0.6)));
  const index = new VectorIndex(chanceAmong(vectors.slice(0, 32)));
  for (const [key, vector] of vectors.entries()) index.add(key, [vector]);
  const keys = [0, 2999, 5999];
  expect(keys.map((key) => index.nearest(around(vectors[key]), 1)[0][0])).toEqual(keys);
});

test("chance is the mean and the deviation of the cosines between unrelated texts", () => {
  const { mean, deviation } = chanceAmong([
    Float32Array.of(2, 0),
    Float32Array.of(0, 3),
    Float32Array.of(5, 0),
  ]);
  expect([mean, deviation]).toEqual([expect.closeTo(1 / 3), expect.closeTo(Math.SQRT2 / 3)]);
});
