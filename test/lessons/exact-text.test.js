import { parse } from "marked";
import { expect, test } from "vitest";
import { patternPages } from "../../src/rules/pages/pattern-page.ts";
import { summaryLine } from "../../src/rules/session/notes.ts";
import { descriptionOf, instructionsOf } from "../../src/rules/skills/instructions.ts";
import { rich } from "../../src/rules/wiki/rich-text.ts";
import { EXACT_FIXES } from "../support/lessons.js";
import { patternOf, stored } from "../support/records.js";

const ENTITIES = { lt: "<", gt: ">", quot: '"', "#39": "'", amp: "&" };
const asRead = (markdown) =>
  parse(markdown)
    .replace(/<[^>]+>/g, "")
    .replace(/&(lt|gt|quot|#39|amp);/g, (_, name) => ENTITIES[name]);

test.each(EXACT_FIXES)(
  "%s is exact on its page, as an agent opens it, in a skill and in a briefing",
  (general) => {
    const pattern = patternOf([stored("lesson", { general })]);
    const { body } = instructionsOf(pattern);
    const texts = [
      asRead(patternPages(pattern)[0][1]),
      patternPages(pattern, "verbatim")[0][1],
      body,
      asRead(body),
      descriptionOf(pattern),
      summaryLine(pattern),
    ];
    expect(texts).toEqual(texts.map(() => expect.stringContaining(general)));
  },
);

test("a command keeps its continued lines and its backticks", () => {
  const continued = "docker run \\\n  --rm image";
  expect(asRead(rich(continued))).toContain(continued);
  expect(summaryLine(patternOf([stored("lesson", { general: "Run:\n```sh\necho `date`\n```" })]))).toContain(
    "echo `date`",
  );
});

test("emphasis that was plainly meant stays emphasis", () => {
  expect(
    parse(rich("**Why:** it is *never* safe (**really**), _so they say_. 请**不要**这样 ***at all***")),
  ).toBe(
    "<p><strong>Why:</strong> it is <em>never</em> safe (<strong>really</strong>), <em>so they say</em>. 请<strong>不要</strong>这样 <em><strong>at all</strong></em></p>\n",
  );
});
