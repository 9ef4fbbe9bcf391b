// The index of vectors, with a stand-in for the model that tells what it was asked to read.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect } from "vitest";
import { shortfallOf } from "../../src/app/meaning/ask.ts";
import { forgetPurgedVectors } from "../../src/app/meaning/forget.ts";
import { Indexer } from "../../src/app/meaning/indexer.ts";
import { BACKGROUND, SMALL_TALK } from "../../src/rules/meaning/background.ts";
import { Catalog } from "../../src/store/catalog/catalog.ts";
import { MeaningFolder } from "../../src/store/meaning/folder.ts";
import { readVectors } from "../../src/store/meaning/vector-file.ts";
import { tokenizerOf } from "../../src/system/encoder/tokenizer.ts";
import { stored } from "../support/records.js";
import { test } from "../support/test.js";

const lessonsNamed = (titles) => titles.map((title) => stored("lesson", { patternId: title, title }));

function bench(world, titles) {
  const wiki = { catalog: Catalog.of(lessonsNamed(titles)) };
  const machine = { knowledge: { read: async () => wiki }, state: { root: world.dir } };
  const file = MeaningFolder.in(world.dir).vectorsFile;
  mkdirSync(dirname(file));
  const read = [];
  const encode = async (text) => {
    const [title] = text.split("\n");
    if (![...BACKGROUND, ...SMALL_TALK].includes(text)) read.push(title);
    return Float32Array.from("aeiou", (vowel) => title.split(vowel).length - 0.9);
  };
  const open = (id = "model") => Indexer.open(machine, { id, encode }, file);
  const add = (more) => {
    for (const record of lessonsNamed(more)) wiki.catalog.add(record, true);
    Array.from(wiki.catalog.settle());
  };
  return { wiki, machine, file, read, open, add };
}

test("each lesson is read once, whichever process asks, until the model changes or the file is damaged", async ({
  world,
}) => {
  const { file, read, open, add } = bench(world, ["aaa", "eee"]);
  await (await open()).catchUp();
  add(["iii"]);
  await (await open()).catchUp();
  expect(read.splice(0)).toEqual(["aaa", "eee", "iii"]);

  await (await open("another")).catchUp();
  expect(read.splice(0)).toHaveLength(3);

  const bytes = readFileSync(file);
  bytes[bytes.length - 8] ^= 1;
  writeFileSync(file, bytes);
  await (await open("another")).catchUp();
  expect(read).toHaveLength(3);
});

test("a new lesson is found at once, several are named as unread, and a flood leaves it to words", async ({
  world,
}) => {
  const { wiki, machine, open, add } = bench(world, ["aaa", "eee"]);
  const indexer = await open();
  const numbered = (prefix, length) => Array.from({ length }, (_, index) => `${prefix}${index}`);
  await indexer.catchUp();

  add(["ooo"]);
  const { nearest, unread } = (await indexer.near("oo")).neighbours;
  expect([nearest[0][0], unread]).toEqual([wiki.catalog.cards.at(-1).gist, []]);
  add(numbered("few", 10));
  const { neighbours } = await indexer.near("oo");
  expect(shortfallOf(machine, neighbours).text).toContain("has yet to index 10 lessons");
  add(numbered("many", 200));
  expect(await indexer.near("oo")).toEqual({ lessons: 213, indexed: 3 });
});

test("a question and the background share the reading of a long note", async ({ world }) => {
  const { wiki, read, open } = bench(world, []);
  const details = "A sentence of the note. ".repeat(60);
  wiki.catalog = Catalog.of([stored("lesson", { patternId: "long", title: "aaa", details })]);
  const indexer = await open();
  const [{ neighbours }] = await Promise.all([indexer.near("oo"), indexer.catchUp()]);
  expect(neighbours.nearest).toHaveLength(1);
  expect(read).toEqual(["aaa", "aaa", "aaa", "aaa", "oo"]);
});

test("a purged lesson's vector leaves the file, and a running index does not bring it back", async ({
  world,
}) => {
  const { wiki, machine, file, open, add } = bench(world, ["aaa", "secret"]);
  const indexer = await open();
  await indexer.catchUp();
  const [kept, secret] = wiki.catalog.cards.map(({ gist }) => gist);
  const saved = async () => (await readVectors(file)).vectors.map(([key]) => key);
  expect(await saved()).toEqual([kept, secret]);

  wiki.catalog = Catalog.of(lessonsNamed(["aaa"]));
  await forgetPurgedVectors(machine);
  expect(await saved()).toEqual([kept]);
  add(["iii"]);
  await indexer.catchUp();
  expect(await saved()).toEqual([kept, wiki.catalog.cards.at(-1).gist]);
});

test("a vocabulary of pieces gives the likeliest pieces, by their numbers in the whole of it", () => {
  const vocab = [
    ["<s>", 0],
    ["<unk>", 0],
    ["▁", -3],
    ["unused", -1],
    ["▁lock", -2],
    ["file", -2],
    ["▁lockf", -9],
    ["ile", -9],
    ["锁", -2],
  ];
  const tokenize = tokenizerOf(
    {
      normalizer: { type: "Lowercase" },
      pre_tokenizer: { type: "Metaspace", replacement: "▁", add_prefix_space: true },
      model: { type: "Unigram", unk_id: 1, vocab },
      post_processor: null,
      decoder: null,
      added_tokens: [],
    },
    {},
  );
  expect(tokenize("Lockfile 锁?")).toEqual([4, 5, 2, 8, 1]);
});
