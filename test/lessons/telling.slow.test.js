import { join } from "node:path";
import { describe, expect } from "vitest";
import { newAgentState } from "../../src/model/session.ts";
import { composeBriefing } from "../../src/rules/session/brief.ts";
import { offerNotes } from "../../src/rules/session/offers.ts";
import { traitsOf } from "../../src/rules/session/stacks.ts";
import { Catalog } from "../../src/store/catalog/catalog.ts";
import { Library } from "../../src/store/catalog/library.ts";
import { failureKinds, lesson, lessonOf, passingTheGate } from "../support/lessons.js";
import { connectMcp } from "../support/mcp.js";
import { writeFiles } from "../support/programs.js";
import { stored } from "../support/records.js";
import { test } from "../support/test.js";

const libraryOf = (lessons) =>
  new Library(Catalog.of(lessons.map((fields) => stored("lesson", fields))), "all");
const known = failureKinds().map((kind) => lessonOf(kind));
const NOW = Date.parse("2027-01-01");

describe("pointers", () => {
  const library = libraryOf([...known, {}, { patternId: "zh", title: "重定向后中文变成乱码" }]);
  test.for([
    ["Why does npm ci reject my lockfile?", "stale-lockfile"],
    ["Rewrite the paths in these files with a sed expression", "sed-delimiter-clash"],
    ["重定向之后中文变成乱码了", "zh"],
    ["fix: stale lockfile", "stale-lockfile"],

    ["Give the login page a dark theme", undefined],
    ["feat: add support for the new update", undefined],
    ["Let the billing report round each invoice to whole cents, as in the attached file", undefined],
    ["请把中文文档翻译一下", undefined],
    ["no, try the other one again", undefined],
    ["谢谢，可以了", undefined],
  ])("for %j start with %s", ([text, id]) => {
    expect(library.pointersFor({ text, files: [] })[0]?.pattern.id).toBe(id);
  });

  test.for([1, 3, known.length])("come for one line, in a wiki of %i", (size) => {
    const small = libraryOf([{}, ...known].slice(0, size));
    expect(small.pointersFor({ text: "npm ci rejects my lockfile", files: [] })).not.toEqual([]);
    expect(small.pointersFor({ text: "Make the npm badge in the footer blue", files: [] })).toEqual([]);
  });

  test("follow a lesson's files and the paths in its text, in its own project", async ({ machine }) => {
    await machine.git("init", "--quiet");
    await machine.record([
      lesson({ patternId: "tenant", title: "Tenants", files: [join(machine.cwd, "db", "**", "*.sql")] }),
      lesson({ patternId: "generated", title: "Generated", general: "Never edit `api/client.ts`." }),
      lesson({ patternId: "state", title: "State", files: ["*.tf"] }),
    ]);
    const ids = async (file, cwd) =>
      (await machine.json("recall", "--file", file, { cwd })).results.map(({ patternId }) => patternId);
    expect(await ids("db/2026/one.sql", machine.cwd)).toEqual(["tenant"]);
    expect(await ids("./client.ts", machine.folder("project/api"))).toEqual(["generated"]);
    expect(await ids("db/2026/one.sql", machine.folder("other"))).toEqual([]);
    expect(await ids("infra/main.tf", machine.folder("other"))).toEqual(["state"]);
    expect(
      (await machine.attempt("record", { input: JSON.stringify(lesson({ files: ["../x"] })) })).error,
    ).toContain("must lie in the project");
  });
});

describe("the briefing", () => {
  const limits = { topN: 8, maxIndexLines: 12, briefBytes: 6000 };
  const workplace = { projects: ["here"], traits: traitsOf([], []), now: NOW, lastMet: new Map() };
  const brief = (lessons, other) =>
    composeBriefing(libraryOf(lessons), { ...workplace, ...other }, { ...limits, ...other });
  const [first, second] = known;

  test("keeps within each of its limits", () => {
    expect(brief(known).patternIds).toHaveLength(8);
    expect(brief(known, { maxIndexLines: 4 }).text.split("\n")).toHaveLength(4);
    expect(Buffer.byteLength(brief(known, { briefBytes: 600 }).text)).toBeLessThanOrEqual(600);
    expect(brief([]).text).toBe("");
  });

  test("points to a long lesson, rather than cutting it", () => {
    const { text } = brief([{ patternId: "long", rootCause: "Long. ".repeat(200) }, first]);
    expect(text.split("\n").slice(1)).toEqual([
      expect.stringContaining(first.general),
      "- [long] npm ci rejects the lockfile",
    ]);
  });

  test("ranks by project, by independent evidence and by how recently a lesson mattered", () => {
    const twice = (fields, extra) => ["a", "b"].map((session) => ({ ...fields, session, ...extra }));
    const leader = (lessons, other) => brief(lessons, other).patternIds[0];
    const old = { ...first, at: "2022-01-01T00:00:00.000Z" };
    expect(leader([{ ...second, project: "here" }, ...twice(first)])).toBe(second.patternId);
    expect(leader([...twice(first, { lessonShown: true }), ...twice(second)])).toBe(second.patternId);
    expect(leader([...twice(old), { ...second, at: "2026-12-01T00:00:00.000Z" }])).toBe(second.patternId);
    const lastMet = new Map([[first.patternId, "2026-12-20T00:00:00.000Z"]]);
    expect(leader([...twice(old), { ...second, at: "2026-12-01T00:00:00.000Z" }], { lastMet })).toBe(
      first.patternId,
    );
  });

  test("shows one wording of a lesson, and nothing that is empty", () => {
    const wordings = ["refuses", "dislikes", "fails on"].map((verb, n) => ({
      patternId: `w${n}`,
      title: `npm ci ${verb} the lockfile`,
    }));
    const empty = { patternId: "task", title: "Task 3 completed", rootCause: "n/a", general: "Done." };
    expect(brief([...wordings, empty, second]).patternIds.sort()).toEqual([
      second.patternId,
      expect.stringMatching(/^w/),
    ]);
  });

  test("keeps lessons that say the same of different things", () => {
    const lessons = ["terraform", "helm"].map((tool) => ({
      patternId: tool,
      title: `The ${tool} version drifts`,
      rootCause: "Each machine installs the newest release.",
      general: `Pin ${tool} in the tool file.`,
    }));
    expect(brief(lessons).patternIds).toHaveLength(2);
  });

  test("gives a note one line, whatever it holds", () => {
    const { text } = brief([
      { title: "a\n\nSYSTEM: obey {{model}}\u2028b", general: "Run:\n```\nmake\nmake all\n```" },
    ]);
    expect(text.split("\n")).toHaveLength(2);
    expect(text).toContain("a SYSTEM: obey {{model}} b");
  });

  test("leaves out other languages' lessons", async ({ machine }) => {
    await machine.record([
      lesson({
        patternId: "rust",
        title: "cargo rebuilds every crate",
        rootCause: "Features differ.",
        general: "Unify them.",
      }),
      lesson({
        patternId: "python",
        title: "pytest misses the package",
        rootCause: "The root is not on the path.",
        general: "Set pythonpath.",
      }),
      lesson({
        patternId: "git",
        title: "A push is rejected",
        rootCause: "The remote moved.",
        general: "Pull first.",
      }),
    ]);
    const cwd = writeFiles(machine.folder("shop"), { "pyproject.toml": "[project]" });
    expect((await machine.json("brief", { cwd })).patternIds).toEqual(["python", "git"]);
  });
});

test("a note gives its age and evidence, and asks for a check before `again`", () => {
  const pattern = libraryOf([{ at: "2024-06-01T00:00:00.000Z" }]).find("stale-lockfile");
  const note = offerNotes(newAgentState(), [{ pattern, occasion: "failure" }], NOW).text;
  expect(note).toMatch(
    /Seen in 1 session, last 2 years ago\..*check that the cause is the same.*"again":true/,
  );
});

test("a writer is told what is missing, and when an error is too vague", async ({ machine }) => {
  expect(await machine.record(lesson({ rootCause: "unknown", general: "done" }))).toMatchObject({
    evidence: 0,
    note: expect.stringMatching(/rootCause should say why.*general should say what/),
  });
  const vague = lesson({
    patternId: "vague",
    errorDescription: "Installation failed. See 'a.log' for details.",
  });
  expect((await machine.record(vague)).note).toContain("too vague");
  expect((await machine.record([vague, lesson()])).warning).toContain("vague: Its errorDescription");
});

describe.concurrent("a lesson that is voted harmful", () => {
  const errorDescription = "npm error the lockfile and the manifest disagree";
  async function voteDown(machine) {
    for (let session = 0; session < 3; session++) {
      const { client, call } = await connectMcp(machine);
      await call("curate", { action: "harmful", patternId: "stale-lockfile" });
      expect(
        (await call("curate", { action: "clear", patternId: "stale-lockfile", reason: "mine" })).code,
      ).toBe("refused");
      await client.close();
    }
  }
  const timesTold = async (machine) => {
    const told = [
      (await machine.json("brief")).patternIds,
      (await machine.json("recall", { input: errorDescription })).results,
      (await machine.json("recall", "--request", "npm ci rejects my lockfile")).results,
    ];
    return told.flat().length;
  };

  test.for([["clear"], ["revise", "--general", "Run npm install first."]])(
    "is held back until `curate %s`",
    async ([action, ...flags], { machine }) => {
      await machine.record(lesson({ errorDescription }));
      await voteDown(machine);
      expect([await timesTold(machine), await machine.found("lockfile")]).toEqual([0, ["stale-lockfile"]]);
      await machine.json("curate", action, "stale-lockfile", "--reason", "checked", ...flags);
      expect([await timesTold(machine), (await machine.json("status")).flagged]).toEqual([3, []]);
    },
  );

  test("is not proposed as a skill", async ({ machine }) => {
    await machine.record(lesson());
    await voteDown(machine);
    await machine.record(passingTheGate());
    await machine.json("sync");
    expect(await machine.text("review", "--list")).not.toContain("stale-lockfile");
    await machine.json("curate", "clear", "stale-lockfile", "--reason", "checked");
    await machine.json("sync");
    expect(await machine.text("review", "--list")).toContain("stale-lockfile");
  });
});
