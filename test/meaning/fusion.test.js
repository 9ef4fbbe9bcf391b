// The rules of search by meaning. No model runs here: how near each lesson lies is given.
import { describe, expect, test } from "vitest";
import { Catalog } from "../../src/store/catalog/catalog.ts";
import { Library } from "../../src/store/catalog/library.ts";
import { failureKinds, lesson, lessonOf } from "../support/lessons.js";
import { stored } from "../support/records.js";

const catalogOf = (lessons) => Catalog.of(lessons.map((fields) => stored("lesson", fields)));
const known = [lesson(), ...failureKinds().map((kind) => lessonOf(kind))];
const library = new Library(catalogOf(known), "all");
const [NEAR, FAR] = [5, 0];
const CHINESE = "依赖清单和锁定文件对不上";

function neighboursIn({ catalog }, near, unread = []) {
  const read = catalog.cards.filter(({ id }) => !unread.includes(id));
  return {
    nearest: read.map(({ id, gist }) => [gist, near[id] ?? FAR]).sort((a, b) => b[1] - a[1]),
    unread: catalog.cards.filter((card) => !read.includes(card)).map(({ gist }) => gist),
    smallTalk: FAR,
  };
}

const told = (hits) => hits.map(({ pattern, why }) => `${pattern.id}: ${why()}`);
const pointers = (text, near, unread) =>
  told(library.pointersFor({ text, files: [], neighbours: neighboursIn(library, near, unread) }));

describe("pointers", () => {
  test("come by meaning alone, and say so", () => {
    expect(pointers(CHINESE, { "stale-lockfile": NEAR })).toEqual(["stale-lockfile: its meaning"]);
    expect(pointers(CHINESE, { "stale-lockfile": 1.5 })).toEqual([]);
  });

  test("name the words too, and sure words need no help", () => {
    const text = "Why does npm ci reject my lockfile?";
    expect(pointers(text, { "stale-lockfile": NEAR })[0]).toMatch(
      /^stale-lockfile: its meaning, and the words: /,
    );
    expect(pointers(text, {})[0]).toMatch(/^stale-lockfile: the words: /);
  });

  test("need less nearness across scripts", () => {
    const leastNearnessFor = (text) => {
      let near = FAR;
      while (pointers(text, { "stale-lockfile": near }).length === 0) near += 0.05;
      return near;
    };
    expect(leastNearnessFor(CHINESE)).toBeLessThan(leastNearnessFor("Sperrdatei passt wieder nicht"));
  });

  test("bring a lesson that nearly passes, but not beside a clear winner", () => {
    const beside = (near) => pointers(CHINESE, { "stale-lockfile": near, "node-missing-module": 1.8 });
    expect([beside(2.6).length, beside(NEAR).length]).toEqual([2, 1]);
  });

  test("never come for small talk", () => {
    for (const text of ["thanks, that worked", "谢谢，可以了", "没问题，请继续往下做", "你刚才改了什么？"])
      expect(pointers(text, { "stale-lockfile": NEAR })).toEqual([]);
  });

  test("are left to words when a text lies much nearer to small talk", () => {
    const neighbours = { ...neighboursIn(library, { "stale-lockfile": NEAR }), smallTalk: NEAR + 2 };
    const pointersFor = (text) => told(library.pointersFor({ text, files: [], neighbours }));
    expect(pointersFor("Danke, das passt so")).toEqual([]);
    expect(pointersFor("Why does npm ci reject my lockfile?")[0]).toMatch(/^stale-lockfile: the words: /);
  });

  test("come for a lesson with no vector exactly when words alone would bring them", () => {
    const unread = known.map(({ patternId }) => patternId);
    const texts = known.flatMap(({ title }) => [title, `${title.split(" ")[0]} in the billing report`]);
    const firstOf = (text) => told(library.pointersFor({ text, files: [] }))[0];
    expect(new Set(texts.map((text) => firstOf(text) === undefined)).size).toBe(2);
    expect(texts.map((text) => pointers(text, {}, unread)[0])).toEqual(texts.map(firstOf));
  });

  test("leave out what the reader may not be told", () => {
    const narrow = library.narrowedTo(({ id }) => id !== "stale-lockfile");
    const neighbours = neighboursIn(library, { "stale-lockfile": NEAR });
    expect(narrow.pointersFor({ text: CHINESE, files: [], neighbours })).toEqual([]);
    expect(narrow.search(CHINESE, 5, neighbours)).toEqual([]);
  });
});

test("a search keeps all that words find, and adds what is near", () => {
  const hits = library.search("sed", 50, neighboursIn(library, { "stale-lockfile": NEAR }));
  expect(told(hits).sort()).toEqual(
    [...told(library.search("sed", 50)), "stale-lockfile: its meaning"].sort(),
  );
  expect(hits.every(({ score }) => score > 0 && score < 1)).toBe(true);
});
