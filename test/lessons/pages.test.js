import { posix } from "node:path";
import fc from "fast-check";
import { marked } from "marked";
import { expect, test } from "vitest";
import { entryPath } from "../../src/model/entries.ts";
import { isDerived, isPortablePath } from "../../src/model/layout.ts";
import { oneLine } from "../../src/model/text.ts";
import { compileWiki } from "../../src/rules/pages/compile.ts";
import { fenced, inline } from "../../src/rules/wiki/markdown.ts";
import { contentsOf, SEED, stored } from "../support/records.js";

const compile = (records, manifest) => new Map(compileWiki(contentsOf(records), manifest));
const PIECES = [
  "`",
  "```",
  "*",
  "_",
  "[x](y)",
  "<b>",
  "<!--",
  "&amp;",
  "\\",
  "|",
  "# ",
  "- ",
  "1. ",
  "~~",
  "![",
  "\n",
  " ",
  "a",
  "中",
  "---",
  "\u001b[2J",
  "$",
  ">",
];
const markup = fc
  .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 12 })
  .map((pieces) => pieces.join(""));

const history = fc
  .array(
    fc.record({
      type: fc.constantFrom("lesson", "lesson", "again", "revise", "retract", "restore", "merge"),
      patternId: fc.constantFrom("a", "b", "con", "nul.x"),
      into: fc.constantFrom("a", "b"),
      minute: fc.nat(3),
      text: markup,
      picks: fc.array(fc.nat(), { maxLength: 3 }),
    }),
    { maxLength: 25 },
  )
  .map((plans) => {
    const records = [];
    for (const { type, minute, text, picks, ...names } of plans) {
      const named = picks.flatMap((pick) => records[pick % records.length]?.id ?? []);
      const title = `t ${text}`;
      records.push(
        stored(type, {
          ...names,
          at: `2026-01-01T00:0${minute}:00Z`,
          title,
          text: { title },
          supersedes: named,
          records: named,
        }),
      );
    }
    return records;
  });

test("the same records compile to the same bytes in any order", () => {
  const shuffled = history.chain((records) =>
    fc.tuple(fc.constant(records), fc.shuffledSubarray(records, { minLength: records.length })),
  );
  fc.assert(
    fc.property(
      shuffled,
      ([records, other]) => void expect([...compile(other)]).toEqual([...compile(records)]),
    ),
    SEED,
  );
});

test("every page has a portable path, and every link leads to a page or a record", () => {
  const linksHold = (records) => {
    const files = compile(records);
    const targets = new Set([...files.keys(), ...records.map(entryPath)]);
    for (const [path, text] of files) {
      expect(isDerived(path) && isPortablePath(path), path).toBe(true);
      marked.walkTokens(marked.lexer(text), ({ type, href }) => {
        if (type === "link") expect(targets).toContain(posix.join(posix.dirname(path), href));
      });
    }
  };
  // A merge into a pattern that has no lesson cannot be made, so both targets get one.
  fc.assert(
    fc.property(history, (records) =>
      linksHold([...records, ...["a", "b"].map((patternId) => stored("lesson", { patternId }))]),
    ),
    SEED,
  );
});

test("recorded text renders as text, or as the code that it marks", () => {
  const staysText = (text) => {
    const tokens = [];
    marked.walkTokens(marked.lexer(inline(text)), (token) => void tokens.push(token));
    const leaves = tokens.filter(({ type }) => type !== "paragraph");
    expect(
      leaves.map(({ type }) => type).filter((type) => !["text", "escape", "codespan"].includes(type)),
    ).toEqual([]);
    expect(leaves.map((leaf) => (leaf.type === "escape" ? leaf.text : leaf.raw)).join("")).toBe(
      oneLine(text),
    );
    expect(marked.lexer(fenced(text)).map(({ type }) => type)).toEqual(["code"]);
  };
  fc.assert(fc.property(markup, staysText), { ...SEED, numRuns: 2000 });
});

test("the index gives problem, cause and fix on one line", () => {
  expect(
    compile([stored("lesson")])
      .get("knowledge/index.md")
      .split("\n")
      .at(-2),
  ).toMatch(
    /^- \[npm ci rejects the lockfile\]\(patterns\/\w\w\/stale-lockfile\.md\) \(1 session\) \*\*Cause:\*\* package\.json was .* \*\*Fix:\*\* Change dep/,
  );
});

test("long lists are paged, and lose nothing", () => {
  const many = Array.from({ length: 80 }, (_, n) =>
    stored("lesson", { patternId: `p${n}`, rootCause: "因".repeat(8000) }),
  );
  const long = Array.from({ length: 4 }, (_, n) =>
    stored("lesson", { details: `part${n} ${"文".repeat(99_000)}` }),
  );
  const files = compile([...many, ...long]);
  const pagesOf = (name) => [...files].filter(([path]) => path.includes(name)).map(([, text]) => text);
  expect(Math.max(...pagesOf("").map((text) => Buffer.byteLength(text)))).toBeLessThan(500_000);
  expect(
    pagesOf("/index")
      .join("")
      .match(/^- \[npm/gm),
  ).toHaveLength(81);
  expect(
    pagesOf("/stale-lockfile")
      .join("")
      .match(/part\d/g),
  ).toHaveLength(4);
});

test("an older compiler leaves a newer one's output alone, but mends a damaged manifest", () => {
  expect(() => compile([], '{"format":1,"compiler":99}')).toThrow(/newer WikiSkill compiled.*upgrade/);
  expect(JSON.parse(compile([], "<<<<<<<").get("knowledge/manifest.json"))).toEqual({
    format: 1,
    compiler: 3,
  });
});

test("the ledger and usage change no pattern page", () => {
  const records = [stored("lesson")];
  const others = [
    stored("outcome", {
      venue: "github",
      pull: 1,
      skill: "wikiskill-stale-lockfile",
      purpose: "publish",
      event: "closed",
    }),
    stored("usage", {
      machine: "m",
      receipts: [{ at: "2026-01-01T00:00:00Z", skill: "wikiskill-stale-lockfile", via: "skill-load" }],
    }),
  ];
  const [before, after] = [compile(records), compile([...records, ...others])];
  expect([...after.keys()].filter((path) => before.get(path) !== after.get(path))).toEqual([
    "knowledge/skill-impact.md",
  ]);
});
