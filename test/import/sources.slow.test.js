import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { lesson, skillFile } from "../support/lessons.js";
import { connectMcp } from "../support/mcp.js";
import { writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";

const note = (title, fix) => `# ${title}\n\n## Root cause\n\nA stale setting.\n\n## Solution\n\n${fix}\n`;
const fixesOf = async (machine, query, options = {}) =>
  Object.fromEntries(
    (await machine.json("search", query, "--limit", "20", options)).results.map(({ patternId, general }) => [
      patternId,
      general,
    ]),
  );

describe.concurrent("one source is one pattern", () => {
  test("an edit replaces the text, and going back to the old text works too", async ({ machine }) => {
    await machine.json("import", writeFiles(machine.cwd, { "upload.md": note("Flaky upload", "Retry it.") }));
    await machine.record({ patternId: "upload", again: true, sessionId: "later" });
    for (const fix of ["Await the close event.", "Retry it."]) {
      writeFiles(machine.cwd, { "upload.md": note("Flaky upload", fix) });
      expect(await machine.json("import", ".")).toMatchObject({ imported: 1, updated: 1, gone: [] });
      expect(await fixesOf(machine, "upload")).toEqual({ upload: fix });
    }
    expect((await machine.json("show", "upload")).page).not.toContain("close event");
    expect((await machine.json("search", "upload")).results[0].evidence).toBe(2);
    expect((await machine.json("import", ".")).imported).toBe(0);
  });

  test("notes of one name, in one import or in two, stay apart from each other and from a recorded lesson", async ({
    machine,
  }) => {
    await machine.record(lesson({ patternId: "setup", title: "Setup of npm" }));
    await machine.json(
      "import",
      writeFiles(machine.folder("one"), {
        "a/setup.md": note("Setup", "Install Redis."),
        "b/setup.md": note("Setup", "Install Kafka."),
      }),
    );
    await machine.json(
      "import",
      writeFiles(machine.folder("two"), { "a/setup.md": note("Setup", "Install nginx.") }),
    );
    expect(new Set(Object.values(await fixesOf(machine, "setup"))).size).toBe(4);
  });

  test("a renamed note keeps its pattern, and a deleted one is reported and kept", async ({ machine }) => {
    writeFiles(machine.cwd, {
      "a.md": note("Slow mailer", "Batch it."),
      "b.md": note("Slow export", "Stream it."),
    });
    await machine.json("import", ".");
    renameSync(join(machine.cwd, "a.md"), join(machine.cwd, "mailer.md"));
    rmSync(join(machine.cwd, "b.md"));
    expect((await machine.json("import", ".")).gone).toEqual([{ patternId: "b", path: "b.md" }]);
    writeFiles(machine.cwd, { "mailer.md": note("The mailer is slow", "Queue it.") });
    await machine.json("import", ".");
    expect(await fixesOf(machine, "slow")).toEqual({ a: "Queue it.", b: "Stream it." });
  });

  test("an import does not bring back what a person retracted", async ({ machine }) => {
    await machine.json("import", writeFiles(machine.cwd, { "a.md": note("Slow mailer", "Batch it.") }));
    await machine.json("curate", "retract", "a", "--reason", "wrong");
    expect((await machine.json("import", ".")).imported).toBe(0);
    expect(await machine.found("mailer")).toEqual([]);
  });

  test("two machines that import before they sync end with one pattern for each note", async ({ world }) => {
    const remote = await world.bareRemote();
    const machines = [world.machine("alice"), world.machine("bob")];
    for (const machine of machines) await machine.json("init", "--remote", remote);
    for (const [index, machine] of machines.entries())
      await machine.json(
        "import",
        writeFiles(machine.cwd, {
          "same.md": note("Slow export", "Stream it."),
          "deploy.md": note(`Slow deploy ${index}`, `Use pool ${index}.`),
        }),
      );
    for (const machine of [...machines, ...machines]) {
      await machine.json("sync");
      await machine.json("import", ".");
    }
    await machines[0].json("sync");
    await machines[1].json("sync");
    expect(Object.values(await fixesOf(machines[1], "slow")).sort()).toEqual([
      "Stream it.",
      "Use pool 0.",
      "Use pool 1.",
    ]);
  });
});

describe.concurrent("the places where agents keep knowledge", () => {
  async function projectWithRules(world) {
    const machine = world.machine("alice");
    const remote = await world.bareRemote();
    await machine.json("init", "--remote", remote);
    await machine.git("init", "--quiet");
    writeFiles(machine.cwd, {
      "CLAUDE.md": "# Rules\n\n- Use pnpm, never npm.\n- Money is integer cents.\n",
      "AGENTS.md": "Money is integer cents.\n",
      "api/GEMINI.md": "Version every route.\n",
      "CLAUDE.local.md": "My sandbox is called zebra.\n",
      ".cursor/rules/sql.mdc": "---\nglobs: *.sql, db/**\n---\n- Name every constraint.\n",
      ".claude/rules/ui.md": '---\npaths:\n  - "ui/**/*.{ts,tsx}"\n---\n- Keep components pure.\n',
      ".serena/memories/cache.md": note("Stale cache", "Clear it."),
      ".serena/memories/README.md": "About these.",
      ".serena/memories/mine.md": note("My zebra trick", "Ask twice."),
      ".gitignore": "mine.md\n",
      "memory.jsonl": `${JSON.stringify({ type: "entity", name: "billing", entityType: "service", observations: ["Needs a zebra queue"] })}\nbroken\n`,
    });
    writeFiles(
      join(machine.home, ".claude", "projects", machine.cwd.replace(/[^a-zA-Z0-9]/g, "-"), "memory"),
      {
        "MEMORY.md": "- [Role](role.md) - who",
        "role.md": "---\nname: User role\ntype: user\n---\nThe user keeps a zebra.",
      },
    );
    return { machine, remote };
  }

  test("are found with no path, shown first, and imported with --yes", async ({ world }) => {
    const { machine, remote } = await projectWithRules(world);
    const shown = await machine.text("import");
    expect(shown).toMatch(
      /CLAUDE\.md: for the team, in this project\n {2}new +use-pnpm-never-npm-\w+: Use pnpm, never npm/,
    );
    expect(shown).toContain("role.md: on this machine only");
    expect(shown).toContain("skipped MEMORY.md: is an index");
    expect((await machine.json("status")).records).toBe(0);

    expect(await machine.json("import", "--yes")).toMatchObject({
      imported: 10,
      shared: 6,
      warnings: [expect.stringContaining("line 2")],
    });
    expect((await machine.json("import", "--yes")).imported).toBe(0);
    await machine.json("sync");
    expect(await machine.git("-C", remote, "cat-file", "--batch-all-objects", "--batch")).not.toContain(
      "zebra",
    );
    expect(await machine.found("zebra")).toHaveLength(4);
    expect(await machine.found("pnpm", { cwd: machine.folder("other") })).toEqual([]);
  });

  test("keep their globs", async ({ world }) => {
    const { machine } = await projectWithRules(world);
    await machine.json("import", "--yes");
    const titlesFor = async (file) =>
      (await machine.json("recall", "--file", file)).results.map(({ title }) => title);
    expect(await titlesFor("reports/daily.sql")).toEqual(["Name every constraint"]);
    expect(await titlesFor("ui/forms/field.tsx")).toEqual(["Keep components pure"]);
    expect(await titlesFor("api/users.go")).toEqual(["Version every route"]);
    expect(await titlesFor("ui/readme.txt")).toEqual([]);
  });

  test("are not told to the agent that loads them itself", async ({ world }) => {
    const { machine } = await projectWithRules(world);
    await machine.json("import", "CLAUDE.md");
    const briefingOf = async (name) => {
      const { client, call } = await connectMcp({ ...machine, name });
      const text = `${client.getInstructions()} ${(await call("hint", {})).text}`;
      await client.close();
      return ["pnpm", "cents"].filter((word) => text.includes(word));
    };
    expect(await briefingOf("claude-code")).toEqual([]);
    expect(await briefingOf("codex-mcp-client")).toEqual(["pnpm"]);
    expect(await briefingOf("gemini-cli")).toEqual(["pnpm", "cents"]);
  });

  test("follow an edited rule, and report a deleted one", async ({ machine }) => {
    await machine.json(
      "import",
      writeFiles(machine.cwd, {
        "AGENTS.md": "- Run the tests with two workers.\n- Money is integer cents.\n",
      }),
    );
    const [id] = await machine.found("workers");
    writeFiles(machine.cwd, { "AGENTS.md": "- Run the tests with four workers.\n" });
    expect(await machine.json("import", ".")).toMatchObject({ updated: 1, gone: [{ path: "AGENTS.md" }] });
    expect(await fixesOf(machine, "workers")).toEqual({ [id]: "Run the tests with four workers." });
  });
});

test("a folder of skills is pointed to skill adopt, which takes them under their own names", async ({
  machine,
}) => {
  const folder = writeFiles(machine.folder("skills"), {
    "deploy/SKILL.md": skillFile("deploy"),
    "deploy/references/a.md": "# A",
  });
  expect(await machine.json("import", folder)).toMatchObject({
    imported: 0,
    skipped: [{ reason: expect.stringContaining(`skill adopt --from ${folder}`) }],
  });
  await machine.json("skill", "adopt", "--from", folder);
  expect(await machine.text("review", "--list")).toContain("Adopt 1 imported skill");
  expect((await machine.json("release", "status")).skills).toMatchObject([{ name: "deploy" }]);
});

test("a large wiki has a short front page, which leads to every pattern by project and topic", async ({
  machine,
}) => {
  const topics = ["docker", "git", "python"];
  const notes = Array.from({ length: 90 }, (_, n) => [
    `${topics[n % 3]}/note-${n}.md`,
    note(`Note ${n}`, `**Use** pool ${n}.`),
  ]);
  await machine.json("import", writeFiles(machine.cwd, Object.fromEntries(notes)));
  await machine.json("compile");
  const front = await machine.inStore("show", "HEAD:knowledge/index.md");
  expect(front.length).toBeLessThan(1000);
  const pages = await Promise.all(
    [...front.matchAll(/\((index\/\w+\/[^)]+)\)/g)].map(([, path]) =>
      machine.inStore("show", `HEAD:knowledge/${path}`),
    ),
  );
  expect(pages.map((page) => page.match(/\*\*Use\*\* pool/g).length)).toEqual([30, 30, 30]);
  expect((await machine.json("compile", "--check")).changed).toBe(0);
});
