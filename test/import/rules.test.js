import { rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect } from "vitest";
import { importLessons } from "../../src/app/import/import.ts";
import { curate } from "../../src/app/lessons/curate.ts";
import { openMachine } from "../../src/app/machine/machine.ts";
import { originOf } from "../../src/app/machine/sharing.ts";
import { draftFolder } from "../../src/app/skills/adopt-folder.ts";
import { readNote } from "../../src/importers/notes/note.ts";
import { readRuleFile } from "../../src/importers/notes/rule-file.ts";
import { standsIn } from "../../src/rules/wiki/imported-rules.ts";
import { engineOn } from "../support/engine.js";
import { skillFile } from "../support/lessons.js";
import { PROJECT, writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";

const RULE = "Run migrations against production";
const generalsOf = (text, path) => readRuleFile(text, undefined, path).notes.map((note) => note.text.general);

describe("a rule carries what governs it", () => {
  test.for([
    [`## Never\n- ${RULE}`, "Never:"],
    [`# Anti-patterns\n- ${RULE}`, "Anti-patterns:"],
    [`## Things that get you fired\n\n${RULE}`, "Things that get you fired:"],
    [`## Never\n### Database\n1. ${RULE}\n2. Drop a table by hand`, "Never: Database:"],
    [`## Things that get you fired\n### Database\n- ${RULE}`, "Things that get you fired: Database:"],
    [`# Rejected approaches\n- ${RULE}`, "Rejected approaches:"],
    [`**DON'T**\n- ${RULE}`, "DON'T:"],
    [
      `Be careful. You must not do any of the following.\n\n* ${RULE}`,
      "You must not do any of the following.",
    ],
    [`- Never:\n  - ${RULE}\n  - Drop a table by hand`, "Never:"],
    [`Never:\n- Drop a table by hand\n\n\`\`\`\nDROP\n\`\`\`\n\n- ${RULE}`, "Never:"],
    [`<never_do>\n    - ${RULE}\n</never_do>`, "never do:"],
    [`<details>\n<summary>Forbidden</summary>\n• ${RULE}\n• Drop a table by hand\n</details>`, "Forbidden:"],
    [`## 禁止\n- ${RULE}`, "禁止:"],
  ])("%j", ([text, governor]) => {
    const { name, text: lesson } = readRuleFile(text).notes.find(({ ownWords }) => ownWords === RULE);
    expect([lesson.title, lesson.general]).toEqual([`${governor} ${RULE}`, `${governor} ${RULE}`]);
    expect(name.startsWith("run-")).toBe(governor === "禁止:");
  });

  test("from its file's name too, and no further than that reaches", () => {
    expect(generalsOf(`- ${RULE}`, "rules/anti-patterns.md")).toEqual([`anti-patterns: ${RULE}`]);
    expect(generalsOf(`# Shop\n**Never**\n- ${RULE}\n\nMoney is integer cents.`)).toEqual([
      `Never: ${RULE}`,
      "Money is integer cents.",
    ]);
  });

  test("in a whole note as well", () => {
    expect(readNote("a.md", `# Deploys\n\n## Never\n\n${RULE}.`).notes[0].text.general).toMatch(
      /^\*\*Never:/,
    );
  });
});

test("what is no rule gives no lesson, and is named", () => {
  const { notes, passedOver } = readRuleFile(
    "This file guides the agent.\n\n## Build\n```sh\nmake all\n```\n\nSee docs/build.md for more.\n\n- [Guide](a.md)\n\n" +
      "## No mocks\n## Use early returns\n```js\nreturn;\n```\n<!-- ask Bob -->",
  );
  expect(notes.map(({ text }) => text.title)).toEqual(["No mocks", "Use early returns"]);
  expect(passedOver.map(({ text }) => text)).toEqual([
    "This file guides the agent.",
    "make all",
    "See docs/build.md for more.",
    "- [Guide](a.md)",
    "ask Bob",
  ]);
});

test("words that are struck out are no rule, and are named", () => {
  const text = `## Never\n- ~~${RULE}~~\n- Install with ~~pnpm~~ yarn\n- Write \`~~a + b~~\` to round`;
  expect(generalsOf(text)).toEqual(["Never: Install with yarn", "Never: Write `~~a + b~~` to round"]);
  expect(generalsOf(text).filter((general) => !standsIn(text, general))).toEqual([]);
  expect(readRuleFile(text).passedOver.map((each) => each.text)).toEqual([RULE, "pnpm"]);
});

test("a rule that its file has since struck out or negated no longer stands", () => {
  for (const file of ["- ~~Use yarn~~", "- Do **not** use yarn", "- Never use yarn.", "Don’t use yarn"])
    expect(standsIn(file, "Tools: Use yarn"), file).toBe(false);
  expect(standsIn("- Use yarn\n- Never use yarn in CI", "Use yarn")).toBe(true);
  expect(standsIn("- Like it or not\n- Use yarn", "Use yarn")).toBe(true);
  expect(standsIn("- Never: use yarn", "Never: use yarn")).toBe(true);
});

test("a rule that applies only on an occasion says so", () => {
  const whenOf = (head) =>
    readRuleFile(`---\n${head}\n---\n- ${RULE}`, undefined, "go.md").notes[0].text.when;
  expect(whenOf("trigger: manual")).toBe('Only if the user asks for the rules "go"');
  expect(whenOf("trigger: model_decision\ndescription: On release day")).toBe("On release day");
  expect(whenOf("trigger: always_on\ndescription: Releases")).toBeUndefined();
});

test("no rule vanishes, whatever surrounds or bullets it, and each is known to stand in its file", () => {
  const dress = fc.constantFrom(
    ...["- ", "* ", "+ ", "1. ", "• ", "– ", "✅ ", "❌ ", "- [ ] ", "> ", "> - ", "### ", ""].map(
      (mark) => (rule) => mark + rule,
    ),
    (rule) => `**${rule}**`,
    (rule) => `<important>${rule}</important>`,
    (rule) => `<rules>\n    - ${rule}\n</rules>`,
    (rule) => `<ul>\n<li>${rule}</li>\n</ul>`,
    (rule) => `| Rule |\n|---|\n| ${rule} |`,
    (rule) => `## Style\nAlways:\n- ${rule}`,
    (rule) => `${rule}:\n\`\`\`sh\nmake\n\`\`\``,
  );
  fc.assert(
    fc.property(fc.array(fc.tuple(dress, fc.constantFrom("\n", "\n\n")), { maxLength: 8 }), (dressed) => {
      const rules = dressed.map((_, index) => `Keep table${index} under one megabyte`);
      const text = dressed.map(([wear, gap], index) => wear(rules[index]) + gap).join("");
      const generals = generalsOf(text);
      expect(rules.filter((rule) => !generals.join("\n").includes(rule))).toEqual([]);
      expect(generals.filter((general) => !standsIn(text, general))).toEqual([]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.for([
  [
    "## Authorization header\nSend the token as a bearer.\n\n## Author\nAlways Bob.",
    "Send the token as a bearer.",
  ],
  [
    "## Solution\nSplit the migration in two.\n\n## Summary\nThe lock lasted an hour.",
    "Split the migration in two.",
  ],
])("a note's advice is not taken for bookkeeping: %j", ([text, general]) =>
  expect(readNote("a.md", `# Note\n\n${text}`).notes[0].text.general).toBe(general),
);

describe("in a project", () => {
  async function projectWith(machine, files) {
    await machine.git("-C", writeFiles(machine.cwd, files), "init", "--quiet");
    const opened = openMachine({ env: machine.env, packageDir: PROJECT });
    const caller = { host: "cli", cwd: machine.cwd };
    let sessions = 0;
    return {
      opened,
      caller,
      run: (path, flags) =>
        importLessons(
          opened,
          { cwd: machine.cwd, path: path && join(machine.cwd, path) },
          { yes: true, ...flags },
        ),
      briefing: async (cwd) => (await engineOn(machine)(`s${sessions++}`, { cwd }).start()) ?? "",
    };
  }

  test.for([undefined, "."])(
    "other agents' rules, and what they load, are found by %s",
    async (path, { machine }) => {
      writeFiles(machine.home, { "outside.md": "- Keep the outside out of it" });
      const { run, opened } = await projectWith(machine, {
        ".github/copilot-instructions.md": "- Regenerate the tariff tables",
        ".github/instructions/tests.instructions.md":
          '---\napplyTo: "test/**,*.spec.ts"\n---\n- Keep each fixture small',
        ".github/pull_request_template.md": "- Describe the change well",
        ".clinerules/db.md": "---\npaths: [db/**]\n---\n- Name every single constraint",
        ".windsurf/rules/ui.md": "---\ntrigger: glob\nglobs: ui/**\n---\n- Keep the components pure",
        "api/CLAUDE.md": "@../docs/style.md\n@../../outside.md",
        "docs/style.md": "- Version every new route\n- Return errors as JSON\n\n@../api/CLAUDE.md",
      });
      expect((await run(path)).skipped).toContainEqual({
        path: "../../outside.md",
        reason: "is loaded by api/CLAUDE.md, but lies outside the project",
      });
      const records = await opened.knowledge.records();
      expect(records.every(({ transfer }) => transfer === "project-only")).toBe(true);
      expect(Object.fromEntries(records.map(({ title, files }) => [title, files]))).toEqual({
        "Regenerate the tariff tables": undefined,
        "Keep each fixture small": ["test/**", "*.spec.ts"],
        "Name every single constraint": ["db/**"],
        "Keep the components pure": ["ui/**"],
        "Version every new route": ["api/**"],
        "Return errors as JSON": ["api/**"],
      });
    },
  );

  test("a prohibition that 0.1.0 imported bare is told with its heading, and gets no twin", async ({
    machine,
  }) => {
    const rules = [RULE, "Force push to the release branch"];
    const { run, opened, caller, briefing } = await projectWith(machine, {
      "AGENTS.md": "- Money is integer cents",
    });
    await run();
    const [{ note, ...stored }] = await opened.knowledge.records();
    writeFiles(machine.cwd, { "AGENTS.md": `- Money is integer cents\n## Never\n- ${rules.join("\n- ")}` });
    for (const [index, rule] of rules.entries()) {
      const bare = { title: rule, general: rule, keywords: ["Never"], note: { ...note, fingerprint: rule } };
      const names = { ...(await opened.identity.envelope()), patternId: `old-${index}` };
      await opened.sharing.write(originOf(caller), [{ ...stored, ...names, ...bare }]);
    }
    expect(await briefing()).toContain(`[old-0] Never: ${RULE}`);

    await curate(opened, caller, { action: "retract", patternId: "old-1", reason: "reversed" });
    expect(await run()).toMatchObject({ imported: 1, updated: 1, gone: [] });
    expect((await briefing()).match(/\[old-.*/g)).toEqual([`[old-0] Never: ${RULE}`]);
  });

  test("a rule that has left its file is not briefed, and waits for judgement", async ({ machine }) => {
    const [cents, pure] = ["- Money is integer cents\n", "- Keep the components pure\n"];
    const { run, opened, caller, briefing } = await projectWith(machine, { "AGENTS.md": cents + pure });
    const [first, second] = (await run()).files[0].lessons.map(({ patternId }) => patternId);
    const waiting = async () => (await curate(opened, caller, { action: "status" })).items;
    writeFiles(machine.cwd, { "AGENTS.md": `# Rules\r\n\r\n* Keep the **components**\r\n  pure.` });
    expect((await briefing()).match(/cents|pure/g)).not.toContain("cents");
    expect(await waiting()).toMatchObject([
      { patternId: first, reason: expect.stringContaining("AGENTS.md no longer") },
    ]);

    await curate(opened, caller, { action: "confirm", patternId: first, reason: "it holds" });
    expect(await briefing()).toContain("cents");
    await machine.git("add", "AGENTS.md");
    rmSync(join(machine.cwd, "AGENTS.md"));
    expect(await waiting()).toMatchObject([{ patternId: second }]);
    writeFiles(machine.cwd, { "AGENTS.md": "Version every route.", "GEMINI.md": pure });
    await run();
    expect(await waiting()).toEqual([]);
  });

  test("--project-only keeps notes to it, those imported before too, and through an edit", async ({
    machine,
  }) => {
    const note = (fix) => ({ "notes/cache.md": `# The cache is stale\n\n## Solution\n${fix}` });
    const { run, opened } = await projectWith(machine, note("Always clear the cache."));
    const portable = async () => (await opened.knowledge.library("portable")).ranked.length;
    await run("notes");
    expect(await portable()).toBe(1);
    expect(await run("notes", { projectOnly: true })).toMatchObject({ updated: 1 });
    expect(await run("notes", { projectOnly: true })).toMatchObject({ imported: 0 });
    writeFiles(machine.cwd, note("Always warm the cache."));
    expect(await run("notes")).toMatchObject({ updated: 1 });
    expect(await portable()).toBe(0);
  });
});

test("skill adopt proposes what is fit, names each refusal, and leaves WikiSkill's own skills", async ({
  machine,
}) => {
  const folder = writeFiles(join(machine.cwd, "kit"), {
    "deploy/SKILL.md": skillFile("deploy"),
    "blank/SKILL.md": "No front matter.",
    "shouting/SKILL.md": skillFile("SHOUTING"),
    "recording-lessons/SKILL.md": skillFile("recording-lessons"),
  });
  const opened = openMachine({ env: machine.env, packageDir: PROJECT });
  const { names, refused } = await draftFolder(opened, { host: "cli", cwd: machine.cwd }, folder);
  await opened.store.committer.settled();
  expect(names).toEqual(["deploy"]);
  expect(refused.map(({ path }) => path)).toEqual([join(folder, "blank"), join(folder, "shouting")]);
});
