import fc from "fast-check";
import matter from "gray-matter";
import { describe, expect, test } from "vitest";
import { rulesAt } from "../../src/rules/approval/rules-in-force.ts";
import { composeSkill, skillNameFor } from "../../src/rules/skills/compose.ts";
import { textFile, textOf } from "../../src/rules/skills/files.ts";
import { pullTextOf } from "../../src/rules/skills/pull-text.ts";
import { skillProblems, skillWarnings } from "../../src/rules/skills/validate.ts";
import { skillFile } from "../support/lessons.js";
import { patternOf, SEED, stored } from "../support/records.js";

describe("a composed skill", () => {
  test.each(["Fix: x", "[ci] y", "a #1", "a --- b", 'say "no"', "a ----- b"])(
    "carries the description %j to any loader",
    (description) => {
      const text = textOf(
        composeSkill("wikiskill-x", patternOf([stored("lesson")]), { description }),
        "SKILL.md",
      );
      expect(matter(text, {}).data.description).toBe(description);
      expect(text.split("---")).toHaveLength(3);
    },
  );

  test("is valid whatever its pattern holds", () => {
    const pieces = fc.constantFrom(
      "<!-- x -->",
      "\u200b",
      "[//]: # (x)",
      "---",
      "\n",
      "`",
      "x".repeat(600),
      ": ",
      "\u001b",
      "👩‍💻",
      "<?",
      "\0",
    );
    const text = fc.array(pieces, { maxLength: 6 }).map((parts) => `${parts.join("")}x`);
    const patternId = fc.stringMatching(/^[a-z0-9][a-z0-9._-]{0,127}$/, { size: "max" });
    const isValid = (fields) => {
      const name = skillNameFor(fields.patternId);
      expect(skillProblems(name, composeSkill(name, patternOf([stored("lesson", fields)])))).toEqual([]);
    };
    fc.assert(
      fc.property(
        fc.record({
          patternId,
          title: text,
          rootCause: text,
          general: text,
          when: text,
          errorDescription: text,
        }),
        isValid,
      ),
      { ...SEED, numRuns: 300 },
    );
  });
});

describe("validation", () => {
  const main = (body) => textFile("SKILL.md", skillFile("x", body));

  test.each([
    ["comment that GitHub would not show", [main("a <!-- b --> c")]],
    ["comment that GitHub would not show", [main("a\n\n[//]: # (b)")]],
    ["comment that GitHub would not show", [main(), textFile("references/a.md", "<!-- b -->")]],
    ["invisible character \\u{200b}", [main("a\u200bb")]],
    ["invisible character \\u{e0041}", [main(), textFile("scripts/a.sh", "a\u{e0041}")]],
    ["the limit is 100,000", [main("a".repeat(100_001))]],
    ["the limit is 1,048,576", [main(), textFile("assets/a", "a".repeat(2 ** 20 + 1))]],
    ["the limit is 1,024", [textFile("SKILL.md", `---\nname: x\ndescription: ${"a".repeat(1025)}\n---\nb`)]],
    ["unlike its folder", [textFile("SKILL.md", skillFile("y"))]],
    ["is not YAML", [textFile("SKILL.md", "---js\n{ name: process.exit(1) }\n---\nb")]],
    ["leaves the folder", [main(), textFile("../a", "")]],
    ["legal name on Windows", [main(), textFile("scripts/aux.sh", "")]],
    ["letter case", [main(), textFile("skill.md", "")]],
    ["has no SKILL.md", [textFile("README.md", "")]],
  ])("refuses with: %s", (problem, files) => {
    expect(skillProblems("x", files).join()).toContain(problem);
  });

  test("allows comments in code, emoji, links, and files saved on Windows", () => {
    const body = "`<!-- a -->` 👩‍💻 ⚠️ [b]\n\n```html\n<!-- c -->\n```\n\n[b]: references/b.md";
    expect(
      skillProblems("x", [textFile("SKILL.md", `\ufeff${skillFile("x", body).replaceAll("\n", "\r\n")}`)]),
    ).toEqual([]);
  });

  test("warns of a long skill", () => {
    expect([skillWarnings([main()]).length, skillWarnings([main("a".repeat(24_000))]).length]).toEqual([
      0, 1,
    ]);
  });
});

test("a pull request names the files that are too long for its body", () => {
  const files = [textFile("SKILL.md", skillFile("x", "a".repeat(90_000))), textFile("PURPOSE.md", "Why.")];
  const { body } = pullTextOf([{ purpose: "review", skill: "x", files }], {
    venue: "github",
    skills: new Map(),
  });
  expect(body.length).toBeLessThan(65_536);
  expect(body).toMatch(/too long to show here[\s\S]*SKILL\.md, 90,0\d\d bytes/);
});

describe("the rules in force", () => {
  const files = (policy, purged = "") => ({ policy: JSON.stringify(policy), rubric: "", purged });
  const founding = files({ reviewers: ["alice"] });
  const [one, two] = ["1", "2"].map((digit) => `20260101-${digit.repeat(20)}`);

  test("are the same with keys in another letter case", () => {
    const inForce = (policy) => rulesAt({ founding: files(policy), changes: [] }).policy;
    expect(inForce({ Reviewers: ["alice"], GATE: { Evidence: 9 } })).toEqual(
      inForce({ reviewers: ["alice"], gate: { evidence: 9 } }),
    );
  });

  test("take only what an approved change itself altered", () => {
    const before = files({ reviewers: ["alice", "mallory"], autoPropose: false }, one);
    const after = files(
      { reviewers: ["alice", "mallory", "bob"], autoPropose: false, gate: { evidence: 2 } },
      `${one}\n${two}`,
    );
    const { policy, purged } = rulesAt({ founding, changes: [{ at: "2026-02", before, after }] });
    expect(policy).toMatchObject({
      reviewers: ["alice", "bob"],
      autoPropose: true,
      gate: { evidence: 2, lessons: 20 },
    });
    expect([...purged]).toEqual([two]);
  });

  test("are those of the time asked about", () => {
    const trust = {
      founding,
      changes: [{ at: "2026-02", before: founding, after: files({ reviewers: ["bob"] }) }],
    };
    expect(["2026-01", "2026-03"].map((time) => rulesAt(trust, time).policy.reviewers)).toEqual([
      ["alice"],
      ["bob"],
    ]);
  });

  test("outlast an approved policy that does not parse", () => {
    const changes = [{ at: "2026-02", before: founding, after: { ...founding, policy: "{" } }];
    expect(rulesAt({ founding, changes }).policy.reviewers).toEqual(["alice"]);
  });
});
