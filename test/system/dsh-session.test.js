import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { bash, call, Dsh } from "../dsh/dsh.js";
import { test } from "../dsh/test.js";
import { lesson } from "../support/lessons.js";
import { succeed, writeFiles } from "../support/programs.js";

const recordsOf = async (machine) => {
  const paths = (await machine.inStore("ls-tree", "-r", "--name-only", "HEAD", "knowledge/raw")).split("\n");
  return Promise.all(paths.map(async (path) => JSON.parse(await machine.inStore("show", `HEAD:${path}`))));
};
const again = call("record", {
  patternId: "stale-lockfile",
  again: true,
  sessionId: "forged",
  workspaceId: "/forged",
});

test("braces reach the model unchanged, and the prompt keeps its bytes while the wiki grows", async ({
  dsh,
  machine,
}) => {
  const braces = ["{{.Server.Version}} $", "{{ github.sha }} {{model}}"].join("");
  await machine.record(lesson({ general: braces }));
  const { code, requests } = await dsh.task("Hello", [call("record", lesson({ patternId: "new" })), again]);
  expect([code, requests[0].system]).toEqual([0, expect.stringContaining(braces)]);
  expect(requests[2].system).toBe(requests[0].system);
  expect(JSON.parse(requests[2].result)).toMatchObject({
    ok: true,
    patternId: "stale-lockfile",
    occurrences: 2,
    wikiRoot: machine.root,
  });

  const [byHand, fresh, repeated] = await recordsOf(machine);
  expect(fresh).toMatchObject({
    host: "dsh",
    model: expect.stringContaining("deepseek"),
    wikiInjected: true,
    lessonShown: false,
  });
  expect(repeated).toMatchObject({ session: fresh.session, project: byHand.project, lessonShown: true });
  expect(
    JSON.stringify(requests[0].tools.filter(({ name }) => name.startsWith("wikiskill_"))).length,
  ).toBeLessThan(8000);
});

test("wikiInjected is false where the model got no briefing", async ({ dsh, machine }) => {
  await dsh.task("Hello", [call("record", lesson())]);
  const { requests } = await dsh
    .configure({ injectSection: false, mirrorProjectLayer: true, p2Enabled: false })
    .task("Hello", [again]);
  expect(requests[0].system).not.toContain("WikiSkill");
  expect(requests[0].tools.map(({ name }) => name)).not.toContain("wikiskill_propose");
  const records = await recordsOf(machine);
  expect(records.map(({ wikiInjected }) => wikiInjected)).toEqual([false, false]);
  expect(
    readFileSync(join(machine.cwd, ".dsh/experience/raw", `${records[1].at.slice(0, 10)}.jsonl`), "utf8"),
  ).toContain(records[1].id);
});

test("a lesson is recalled once, for a request, a failure or a file that matches it", async ({
  dsh,
  machine,
}) => {
  await machine.record([
    lesson(),
    lesson({
      patternId: "not-gzip",
      title: "The download is not an archive",
      errorDescription: "gzip: stdin: not in gzip format",
    }),
    lesson({
      patternId: "generated",
      title: "Hand edits vanish",
      rootCause: "It is generated.",
      general: "Run the generator.",
      files: ["gen/**"],
    }),
  ]);
  const fail = bash("echo x | gzip -d");
  const open = {
    tool: "read",
    args: { file_path: join(writeFiles(machine.cwd, { "gen/api.ts": "export {};" }), "gen", "api.ts") },
  };
  // What the briefing has told is not pointed to again.
  dsh.configure({ injectSection: false });
  const { requests } = await dsh.task("Why does npm ci reject my lockfile?", [
    fail,
    fail,
    bash("ls /nowhere"),
    open,
    open,
  ]);
  expect(
    requests.map(({ news }) => /(?:matches|bear on) this (\w+).*\n(?:- )?\[(.*?)\]/.exec(news)?.slice(1)),
  ).toEqual([
    ["request", "stale-lockfile"],
    ["failure", "not-gzip"],
    undefined,
    undefined,
    ["file", "generated"],
    undefined,
  ]);
  expect((await dsh.task("Rename the package manager section of the docs")).requests[0].all).not.toContain(
    "WikiSkill",
  );
});

test("failures and corrections become hints, and slips bring no ask", async ({ dsh }) => {
  const script = [
    bash("cat notes"),
    bash("touch notes"),
    bash("cat notes"),
    bash("cat other"),
    bash("cat notes"),
    { tool: "no_such_tool" },
    call("record", {}),
    call("hint"),
  ];
  const { requests } = await dsh.task("不对，我说的是另一个文件", script);
  expect(requests.at(-1).all).not.toMatch(/now works|corrected you/);
  expect(JSON.parse(requests[7].result)).toMatchObject({
    ok: false,
    note: expect.stringContaining("rootCause: is required"),
  });
  const { count, text } = JSON.parse(requests[8].result);
  expect([count, text]).toEqual([
    4,
    expect.stringMatching(
      /^- user-correction: 不对.*\n- tool-failure: bash cat: cat: notes: No such file.*\n.*\n- tool-failure: no_such_tool/,
    ),
  ]);
});

test("a sub-agent counts as its root session", async ({ dsh, machine, model }) => {
  model.subagentScript = [again];
  await dsh.task("Hello", [
    call("record", lesson()),
    { tool: "subagent", args: { description: "Check", prompt: "Subtask: check", run_in_background: false } },
  ]);
  const records = await recordsOf(machine);
  expect(records.map(({ session }) => session)).toEqual([records[0].session, records[0].session]);
});

test("/wikiskill answers through DSH's command service, and prints a command that reaches the same store", async ({
  dsh,
  machine,
}) => {
  await machine.record(lesson());
  // A headless run has nobody to type a command, so this plugin lets the model do it.
  const typist = writeFiles(machine.folder("typist"), {
    "package.json": JSON.stringify({
      name: "typist",
      version: "1.0.0",
      type: "module",
      main: "index.js",
      dsh: { bundle: { patch: "./patch.yml" } },
    }),
    "patch.yml": JSON.stringify([{ insert: [{ id: "typist", name: "typist" }] }]),
    "index.js": `export const inject = ["tools", "commands"];
      export const apply = (ctx) => void ctx.tools.register({
        name: "type", description: "Type", parameters: { type: "object" }, output: { schema: {}, render: (_, text) => [{ type: "text", text }] },
        execute: async ({ line }, { agent, signal }) => (await ctx.commands.execute(agent, line, [], signal)).result.text });`,
  });
  const lines = ["", " search lockfile", " sync", " reflect", " nonsense"];
  const { requests } = await (await dsh.add(typist)).task(
    "Hello",
    lines.map((rest) => ({ tool: "type", args: { line: `/wikiskill${rest}` } })),
  );
  expect(requests.slice(1).map(({ result }) => result)).toEqual(
    [/Records +1/, /^stale-lockfile/, /^Pulled 0 records/, /^Nothing to save/, /^Usage/].map((text) =>
      expect.stringMatching(text),
    ),
  );
  const command = /other commands: (.*) --help/.exec(requests[1].result)[1];
  expect(
    await succeed("sh", ["-c", `${command} search lockfile`], {
      env: { ...machine.env, HOME: machine.folder("elsewhere") },
    }),
  ).toContain("stale-lockfile");
});

test("setup adds the plugin through DSH's own command, and takes it out again", async ({
  machine,
  model,
}) => {
  await machine.record(lesson());
  const dsh = new Dsh(machine, model);
  const setUp = async (...flags) => (await machine.json("setup", "dsh", ...flags, { env: dsh.env })).hosts;
  const sent = async () => JSON.stringify((await dsh.task("Hello")).requests);
  expect([await setUp(), await setUp()]).toMatchObject([[{ changed: true }], [{ changed: false }]]);
  expect(await sent()).toContain("[stale-lockfile]");
  await setUp("--remove");
  expect(await sent()).not.toContain("wikiskill_record");
});
