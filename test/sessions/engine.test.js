import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { answerWithin, putOff } from "../../src/app/sessions/engine.ts";
import { failureWith, tryEvent } from "../../src/app/sessions/trials.ts";
import { hashOf } from "../../src/model/hash.ts";
import { engineOn } from "../support/engine.js";
import { lesson } from "../support/lessons.js";
import { writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";

const ERROR =
  "npm error `npm ci` can only install packages when your package.json and package-lock.json are in sync.";
const KNOWN = lesson({ errorDescription: ERROR });
const NO_MODULE = (name) => `ModuleNotFoundError: No module named '${name}'`;
const rule = (name, more) =>
  lesson({
    patternId: name,
    title: `The ${name} rule`,
    rootCause: `${name} is switched on.`,
    general: `Mind ${name}.`,
    errorDescription: broken(name),
    ...more,
  });
const broken = (name) => `a.go:3:9: something is amiss with the code here (${name})`;
const idsIn = (text = "") => text.match(/(?<=^(- )?\[)[a-z-]+(?=\])/gm) ?? [];

/** A machine whose agent has recorded these, and a way to start more sessions on it. */
async function knowing(machine, ...lessons) {
  const open = engineOn(machine);
  for (const each of lessons) expect(await open("teacher").use("record", each)).toMatchObject({ ok: true });
  return open;
}

describe("notes", () => {
  test("tell each known failure of one output, and one that was told hides no other", async ({ machine }) => {
    const agent = (await knowing(machine, rule("errcheck"), rule("nilerr"), rule("unparam")))();
    expect(idsIn(await agent.pass("make lint | tail", broken("errcheck")))).toEqual(["errcheck"]);
    const all = ["errcheck", "nilerr", "unparam"].map(broken).join("\n");
    expect(idsIn(await agent.fail("make lint", all)).sort()).toEqual(["nilerr", "unparam"]);
    expect(await agent.fail("make lint", all)).toBeUndefined();
  });

  test("know an error of Ruby's, whose line begins like a stack's frame", async ({ machine }) => {
    const raised = (line) => `app/boot.rb:${line}:in 'require': cannot load such file -- pg_ext (LoadError)`;
    const agent = (await knowing(machine, lesson({ errorDescription: raised(3) })))();
    const told = await agent.pass("rspec | tail", `${raised(9)}\n\tfrom a.rb:1:in '<main>'`);
    expect(told).toContain("matches this failure");
  });

  test("become pointers past the session's budget", async ({ machine }) => {
    const names = [..."abcdefghijkl"].map((letter) => `rule${letter}`);
    const agent = (await knowing(machine, ...names.map((name) => rule(name))))();
    const told = await agent.fail("make lint", names.map(broken).join("\n"));
    expect(idsIn(told).sort()).toEqual(names);
    expect(told.match(/Fix: /g)).toHaveLength(10);
  });

  test("are what a trial shows, for an error and for a request that quotes it", async ({ machine }) => {
    const open = await knowing(machine, KNOWN);
    const { host, caller } = open().session;
    const request = { kind: "request", text: `Why do I get this?\n${ERROR}` };
    for (const [id, happening] of [failureWith(ERROR), request].entries()) {
      const told = await open(`s${id}`).tell(happening);
      expect(idsIn(told)).toEqual(["stale-lockfile"]);
      expect((await tryEvent(host.machine, caller, happening)).text).toBe(told);
    }
    expect((await machine.json("recall", "--request", request.text)).results).toMatchObject([
      { patternId: "stale-lockfile", general: KNOWN.general },
    ]);
  });

  test("that come late are given with the next event, once", async ({ machine }) => {
    const agent = (await knowing(machine, KNOWN))();
    const { session } = agent;
    const stuck = {};
    const busy = session.conversations.inOrder(
      session.id,
      () => new Promise((resolve) => Object.assign(stuck, { resolve })),
    );
    expect(await answerWithin(1, session, failureWith(ERROR))).toEqual({});
    stuck.resolve();
    await busy;
    await session.host.finished();
    putOff(session, { context: "another" });
    expect(await agent.stop()).toBeUndefined();
    expect(await agent.pass("ls")).toMatch(/\[stale-lockfile\].*another$/s);
    expect(await agent.pass("ls")).toBeUndefined();
  });

  test("learn a wording that an agent confirms", async ({ machine }) => {
    const open = await knowing(
      machine,
      lesson({ errorDescription: "TypeError: palette[shade] is not a function" }),
    );
    const other = "TypeError: colours[tone] is not a function";
    const first = open("one");
    expect(await first.fail("node a.js", other)).toMatch(/may bear on this failure.*\n- \[stale-lockfile\]/);
    await first.use("record", { patternId: "stale-lockfile", again: true });
    expect(await open("two").fail("node a.js", other)).toContain("matches this failure");
  });
});

describe("the briefing", () => {
  test("keeps its bytes in a system prompt until a compaction, and is kept once", async ({ machine }) => {
    const open = await knowing(machine, KNOWN);
    const agent = open();
    const prompt = (who = agent) => who.tell({ kind: "system-prompt" });
    const first = await prompt();
    await prompt(open("s1", { agent: "helper" }));
    expect(Object.values(agent.session.conversations.read("s1").briefings)).toEqual([first]);
    await agent.fail("npm ci", ERROR);
    await agent.use("record", rule("errcheck"));
    expect(await prompt()).toBe(first);

    await agent.tell({ kind: "compacting", hasSystemPrompt: true });
    expect(idsIn(await agent.fail("npm ci", ERROR))).toEqual(["stale-lockfile"]);
    expect(idsIn(await prompt())).toContain("errcheck");
  });

  test("is given to a resumed session that has had none", async ({ machine }) => {
    const open = await knowing(machine, KNOWN);
    expect(idsIn(await open("hooked").start("resumed"))).toEqual(["stale-lockfile"]);
    expect(await open("hooked").start("resumed")).toBeUndefined();
    const earlier = "You are an agent.";
    expect(idsIn(await open("prompted").tell({ kind: "system-prompt", earlier }))).toEqual([
      "stale-lockfile",
    ]);
  });

  test("leads with what sessions here keep meeting, though nobody records it again", async ({ machine }) => {
    const open = await knowing(machine, rule("errcheck"), rule("nilerr"));
    await open("witness").use("record", { patternId: "errcheck", again: true });
    expect(idsIn(await open("before").start())).toEqual(["errcheck", "nilerr"]);
    for (const id of ["one", "two"]) await open(id).fail("make lint", broken("nilerr"));
    expect(idsIn(await open("after").start())).toEqual(["nilerr", "errcheck"]);
  });

  test("takes few of another project's imported notes, and none about its files", async ({ machine }) => {
    const topics = [
      "Vouchers expire at midnight",
      "Baskets merge on login",
      "Shipping rounds weights up",
      "Mail needs a queue",
    ];
    const note = (title, fix) =>
      `# ${title}\n\n## Root cause\n\n${title} by design.\n\n## Solution\n\nAlways ${fix}.\n`;
    const shop = join(machine.home, "shop");
    writeFiles(shop, {
      ...Object.fromEntries(
        topics.map((title, at) => [`notes/${at}.md`, note(title, `check that ${title}`)]),
      ),
      "notes/own.md": note("Manifests are skipped", "list them in `apps/storefront/build.js`"),
    });
    await machine.json("import", "notes", "--yes", { cwd: shop });
    const open = engineOn(machine);
    expect(idsIn((await open("there", { cwd: shop }).start()).replace(/\d/g, "")).length).toBe(5);
    const here = await open("here").start();
    expect([here.match(/^- /gm).length, here.includes("Manifests")]).toEqual([2, false]);
  });
});

describe("an ask", () => {
  test("names the failure, the command that worked and the files, with no secret", async ({ machine }) => {
    const agent = engineOn(machine)();
    await agent.fail("python app.py", `${NO_MODULE("yaml")} in ${machine.home}/app`);
    await agent.edit(join(machine.cwd, "requirements.txt"));
    const ask = await agent.pass("DB_PASSWORD=hunter2hunter2 uv run python app.py");
    expect(ask).toMatch(/"python app.py" failed, and ".*uv run python app.py" now works/);
    expect(ask).toMatch(/No module named 'yaml' in ~\/app.*\n.*"requirements.txt".*\n.*wikiskill_record/);
    expect(ask).not.toContain("hunter2");
  });

  test("comes three times at most, and not for a failure that has a lesson", async ({ machine }) => {
    const agent = (await knowing(machine, KNOWN))();
    const mend = async (error) => {
      await agent.fail("make", error);
      return (await agent.pass("make")) !== undefined;
    };
    const asks = [];
    for (const error of [ERROR, ...["a", "a", "b", "c", "d"].map(NO_MODULE)]) asks.push(await mend(error));
    expect(asks).toEqual([false, true, false, true, true, false]);
  });

  test("follows an ordinary failure only once another session has met it", async ({ machine }) => {
    const open = engineOn(machine);
    const mend = async (agent) => {
      await agent.fail("npm test", "AssertionError: the snapshot of the invoice page is out of date");
      await agent.edit("a.js");
      return agent.pass("npm test");
    };
    expect(await mend(open("one"))).toBeUndefined();
    expect(await mend(open("two"))).toContain("also met in 1 earlier session");
  });

  test("is left out for an agent that has recorded by itself, and where recording is off", async ({
    machine,
  }) => {
    const open = engineOn(machine);
    await open("eager").fail("make", NO_MODULE("a"));
    await open("eager").use("record", KNOWN);
    expect(await open("eager").pass("make")).toBeUndefined();

    await machine.json("config", "project", "off");
    await open("off").fail("make", NO_MODULE("marked"));
    expect([await open("off").pass("make"), await open("off").say("No, we never use marked")]).toEqual([
      undefined,
      undefined,
    ]);
    expect(JSON.stringify(open("off").session.conversations.read("off"))).not.toContain("marked");
  });

  test("after a correction names the lesson that was overruled, and does not advise it", async ({
    machine,
  }) => {
    const paint = lesson({
      patternId: "esm-only-paint",
      title: "paint 6 is ESM-only, so require gives a namespace",
      rootCause: "A major bump made paint an ES module.",
      general: "Use require('paint').default at every call site.",
    });
    const agent = engineOn(machine)();
    await agent.use("record", paint);
    const ask = await agent.say("No, don't use .default - we pin paint to v4 in this repo. Never bump it.");
    expect(ask).toMatch(/corrected you.*\n.*overrule.*\n- \[esm-only-paint\].*\n.*wikiskill_curate/);
    expect(ask).not.toContain("may bear on");
  });

  test("comes back once at the turn's end, if that is switched on and it was ignored", async ({
    machine,
  }) => {
    const open = engineOn(machine);
    const endsAfterCorrection = async (id, answer = async () => {}) => {
      await open(id).say("No, we pin that to v4");
      await answer(open(id));
      return [await open(id).stop(), await open(id).stop()];
    };
    expect(await endsAfterCorrection("unset")).toEqual([undefined, undefined]);
    await machine.json("config", "set", "askAtTurnEnd", "true");
    expect(await endsAfterCorrection("ignored")).toEqual([
      expect.stringContaining("pin that to v4"),
      undefined,
    ]);
    expect(await endsAfterCorrection("answered", (agent) => agent.use("record", KNOWN))).toEqual([
      undefined,
      undefined,
    ]);
  });
});

describe("a conversation", () => {
  test.for([
    ["named", "first"],
    ["guessed", undefined],
  ])("that is forked from a %s one is no second witness", async ([, parent], { machine }) => {
    const open = engineOn(machine);
    await open("first").start();
    await open("first").use("record", KNOWN);
    await open("copy").tell({ kind: "fork", parent });
    const again = { patternId: "stale-lockfile", again: true };
    expect((await open("copy").use("record", again)).evidence).toBe(1);
    expect((await open("other").use("record", again)).evidence).toBe(2);
  });

  test.for([
    ["works there", (open, cwd) => open("s1", { cwd }).pass("make")],
    ["has a sub-agent there", (open, cwd) => open("s1", { cwd, agent: "helper" }).pass("make")],
    ["edits a file there", (open, cwd) => open().edit(join(cwd, "new", "a.js"))],
    ["reads a file there", (open) => open().pass("cat ~/client/notes.md")],
    ["runs a command there", (open, cwd) => open().pass(`git -C ${cwd} log`)],
  ])("that %s has that project's privacy", async ([, visit], { machine }) => {
    const client = join(machine.home, "client");
    mkdirSync(client);
    await machine.json("config", "project", "off", { cwd: client });
    const open = engineOn(machine);
    await open().start();
    await visit(open, client);
    expect(await open().use("record", KNOWN)).toMatchObject({
      ok: false,
      note: expect.stringContaining("client"),
    });
  });

  test("keeps what came after each failure, though it never ends a turn", async ({ machine }) => {
    const agent = (await knowing(machine, KNOWN))();
    const told = await agent.fail("npm ci", ERROR);
    await agent.pass("npm install");
    await agent.pass("npm ci");
    await agent.fail("make", NO_MODULE("a"));
    await agent.fail("npm test", "AssertionError: expected 3 to be 4");
    expect(await agent.row()).toMatchObject({
      toldBytes: Buffer.byteLength(told),
      episodes: [{ patternId: "stale-lockfile", told: true, calls: expect.any(Number) }, { told: false }],
    });
  });

  test("that the last release saved goes on where it was", async ({ machine }) => {
    const agent = (await knowing(machine, KNOWN))("old");
    const folder = join(machine.root, "sessions", hashOf("old").toString(36));
    const root = {
      briefing: "",
      wasBriefed: true,
      recalled: ["stale-lockfile"],
      recallBytes: 500,
      nudges: {},
    };
    const tally = {
      id: "row",
      at: new Date().toISOString(),
      shown: [],
      loaded: [],
      failures: { "stale-lockfile": 1 },
    };
    const conversation = { folder: machine.cwd, tally, agents: { root }, unbriefed: [], declarations: [] };
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "1.json"), JSON.stringify({ shape: 1, conversation }));
    expect([await agent.start("resumed"), await agent.fail("npm ci", ERROR)]).toEqual([undefined, undefined]);
    expect((await agent.row()).failures).toEqual({ "stale-lockfile": 2 });
  });

  test("is not saved again for an event that changes nothing, and is remembered where it cannot be saved", async ({
    machine,
  }) => {
    const open = await knowing(machine, KNOWN);
    await open().pass("ls");
    const folder = join(machine.root, "sessions", hashOf("s1").toString(36));
    const saved = () => readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
    const before = saved();
    await open().pass("ls");
    expect(saved()).toEqual(before);

    writeFileSync(join(machine.root, "sessions", hashOf("blocked").toString(36)), "in the way");
    const notes = [await open("blocked").fail("npm ci", ERROR), await open("blocked").fail("npm ci", ERROR)];
    expect(notes.map(idsIn)).toEqual([["stale-lockfile"], []]);
  });
});
