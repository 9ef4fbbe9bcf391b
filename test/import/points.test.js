import fc from "fast-check";
import { marked } from "marked";
import { describe, expect, test } from "vitest";
import { whyNoNote } from "../../src/importers/notes/indexes.ts";
import { readNote } from "../../src/importers/notes/note.ts";
import { readRuleFile } from "../../src/importers/notes/rule-file.ts";
import { rich, richLine } from "../../src/rules/wiki/rich-text.ts";

const read = (text) => readNote("note.md", text).notes[0].text;

describe("a note's method", () => {
  test.each([
    [
      "the insight, not the change log",
      "## Solution\n- Added a retry.\n- Updated the docs.\n\n## Prevention\nAwait the close event before you delete a socket.",
      "Await the close event before you delete a socket.",
    ],
    [
      "the fix, where it is advice",
      "## Solution\nRun the reaper first.\n\n## Prevention\nAdd an alert for dead daemons.",
      "Run the reaper first.",
    ],
    [
      "whatever the heading calls it",
      "## Timeline\nWe merged it on Monday.\n\n## Pin the image by its digest\nA tag can move.",
      "**Pin the image by its digest:**\n\nA tag can move.",
    ],
    [
      "a bold label",
      "**Date**: 2026-01-02\n**Statement**: Parse each comment by itself\n**Impact**: 8/10",
      "Parse each comment by itself",
    ],
    [
      "the opening, where no heading helps",
      "# Ports\n\n**Issue:** #12\n\nThe proxy holds port 80 until it drains.\n\n## Related\n- other",
      "The proxy holds port 80 until it drains.",
    ],
    [
      "not what it warns against",
      "## Anti-pattern\nAlways retry forever.\n\n## Summary\nA retry needs a limit and a pause.",
      "A retry needs a limit and a pause.",
    ],
    [
      "with what its last line introduces",
      "## Fix\nRun this:\n\n```sh\nmake proto\n```",
      "Run this:\n\n```sh\nmake proto\n```",
    ],
    [
      "as written, where a sentence only looks like a label",
      "## Solution\nNever retry: await the close event.",
      "Never retry: await the close event.",
    ],
    [
      "not what is struck out",
      "## Rule\n~~Use the ARM runners.~~\n\n## Summary\nThe ARM runners lack the compiler.",
      "The ARM runners lack the compiler.",
    ],
    [
      "what to do before a step",
      "## Fix\nBefore deploying: run the migrations.",
      "Before deploying: run the migrations.",
    ],
  ])("is %s", (_, text, general) => expect(read(text).general).toBe(general));

  test("ends with a whole sentence of the note, however long the section", () => {
    const sentence = fc
      .array(fc.constantFrom("cache", "e.g. keys", "`a. B`", "v1.2", "grows"), {
        minLength: 1,
        maxLength: 30,
      })
      .map((words) => `Keep ${words.join(" ")} small.`);
    fc.assert(
      fc.property(fc.array(sentence, { minLength: 1, maxLength: 30 }), (sentences) => {
        const { general } = read(`## Solution\n${sentences.join(" ")}`);
        expect(general.endsWith(" small.") && sentences.join(" ").startsWith(general)).toBe(true);
      }),
      { seed: 1 },
    );
  });
});

test.each([
  ["# Learning: **Pin** the `node` image (90%)", "Pin the `node` image"],
  ["---\ntitle: 2026-03-04\n---\ntext", "2026-03-04"],
  ["---\ntitle: Deploy: keep the old image\n---\ntext", "Deploy: keep the old image"],
  ["---\nname: no-mocks\ndescription: Use a real database\n---\ntext", "Use a real database"],
])("the title of %j is %j", (text, title) => expect(read(text).title).toBe(title));

test.each([
  [
    "## Problem\nIt stops:\n\n```console\n$ make\nerror: the toolchain lock is held by a dead daemon\n```",
    "error: the toolchain lock is held by a dead daemon",
  ],
  [
    "## Symptoms\n- `make` prints `cannot open shared object file` at start",
    "cannot open shared object file",
  ],
  ["## Problem\nThe build failed every night, and nobody knew why.", undefined],
  ['## Fix\n```sh\necho "error: the lock is held by someone"\n```', undefined],
])("the error of %j is %j", (text, error) => expect(read(text).errorDescription).toBe(error));

test("the files of a note are those of its project that it names", () => {
  const text =
    "See `src/db/pool.ts:12`, `src/gen/` and package.json, not Node.js, /etc/a.conf, https://x.io/a.js or [a note](b.md).";
  expect(read(text).files).toEqual(["src/db/pool.ts", "src/gen/", "package.json"]);
});

test("an index is told from a note about an index", () => {
  expect(whyNoNote("MEMORY.md", "- [One](one.md) - the first")).toMatch(/index/);
  expect(
    whyNoNote(
      "search-index.md",
      "Rebuild the index after a restore.\n\nIt is stale until then.\n- [One](one.md)",
    ),
  ).toBeUndefined();
});

test("a file of rules gives one lesson for each, and keeps what turns its meaning", () => {
  const text =
    "# CLAUDE.md\n\nThis file guides the agent.\n\n@AGENTS.md\n\nNever:\n- edit the generated client\n- push straight to main\n\nTo release:\n1. Tag it.\n2. Push the tag.";
  expect(readRuleFile(text).notes.map((note) => note.text.general)).toEqual([
    "Never: edit the generated client",
    "Never: push straight to main",
    "To release:\n\n1. Tag it.\n2. Push the tag.",
  ]);
});

describe("recorded Markdown on a page", () => {
  test("keeps its lists, emphasis and code", () => {
    const text = "**Always** use `a_b`:\n\n1. one\n   - *inner*\n2. two\n\n```sh\n  make\n```";
    expect(rich(text)).toBe(text);
  });

  test("never loads, links, hides or heads anything, and never swallows what follows", () => {
    const piece = fc.constantFrom(
      ..."\n,\n\n,  ,    ,- ,1. ,> ,# ,```,~~~,`,``,*,**,_,|,|---|,---,===,\\,!,[a],(b),[a]: /b,<img src=b>,<!--,-->,<,&lt;,a,$".split(
        ",",
      ),
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 14 }), (pieces) => {
        for (const render of [rich, richLine]) {
          const html = marked.parse(`${render(pieces.join(""))}\n\nafter`);
          expect(html).not.toMatch(/<(img|a |h\d|!--)/);
          expect(html).toMatch(/<p>after<\/p>\n$/);
        }
      }),
      { seed: 1, numRuns: 5000 },
    );
  });
});
