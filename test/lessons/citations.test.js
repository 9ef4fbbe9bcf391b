// A lesson that fits a request lifts the lessons that it cites.
import { expect, test } from "vitest";
import { idsCitedBy } from "../../src/rules/search/citations.ts";
import { Catalog } from "../../src/store/catalog/catalog.ts";
import { Library } from "../../src/store/catalog/library.ts";
import { failureKinds, lessonOf } from "../support/lessons.js";
import { stored } from "../support/records.js";

const REQUEST = "Publish the signed installer for the release";
const about = (patternId, title, general = "Mind it.") =>
  stored("lesson", { patternId, title, rootCause: "It was overlooked.", general });

/** Two lessons fit the request alike, and the one that fits best has this method. */
function libraryWith(general, ...more) {
  const records = [
    about("publishing", "Publish the signed installer for a release", general),
    about("a-checksum", "A signed installer needs its checksum"),
    about("b-timestamp", "A signed installer needs its timestamp"),
    ...failureKinds().map((kind) => stored("lesson", lessonOf(kind))),
    ...more,
  ];
  return new Library(Catalog.of(records), "all");
}

const pointers = (library, text = REQUEST) =>
  library.pointersFor({ text, files: [] }).map(({ pattern }) => pattern.id);
const placeOf = (id, library) => pointers(library).indexOf(id);

test.each([
  ["See `docs/solutions/2026-03-01-Stale_Lockfile.md`.", ["stale-lockfile"]],
  ["See [the rule](../rules/stale-lockfile.md#fix) and stale-lockfile.md again.", ["stale-lockfile"]],
  ["As in [stale-lockfile] and [[port-in-use]].", ["stale-lockfile", "port-in-use"]],
  ["Use items[index], a [link](https://example.com) and --frozen-lockfile.", []],
])("%s", (general, ids) => {
  expect(idsCitedBy({ general, details: [] })).toEqual(ids);
});

test("of two lessons that fit alike, the cited one comes first", () => {
  for (const [cited, other] of [
    ["a-checksum", "b-timestamp"],
    ["b-timestamp", "a-checksum"],
  ]) {
    const library = libraryWith(`First read [${cited}].`);
    expect(pointers(library).filter((id) => id !== "publishing")).toEqual([cited, other]);
  }
});

test("a citation follows a merge", () => {
  const older = about("old-name", "A signed installer needs its timestamp");
  const merge = stored("merge", { patternId: "old-name", into: "b-timestamp", reason: "Twins." });
  const [citing, silent] = ["First read [old-name].", "First read."].map((general) =>
    libraryWith(general, older, merge).pointersFor({ text: REQUEST, files: [] }),
  );
  const scoreIn = (hits) => hits.find(({ pattern }) => pattern.id === "b-timestamp").score;
  expect(scoreIn(citing)).toBeGreaterThan(1.3 * scoreIn(silent));
});

test("a citation brings no lesson that has nothing to do with the request, or that the reader may not be told", () => {
  const library = libraryWith("First read [node-missing-module] and [b-timestamp].");
  expect(placeOf("node-missing-module", library)).toBe(-1);
  expect(pointers(library.narrowedTo(({ id }) => id !== "b-timestamp"))).toEqual([
    "publishing",
    "a-checksum",
  ]);
  expect(pointers(library, "Give the login page a dark theme")).toEqual([]);
});
