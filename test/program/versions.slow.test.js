// The programs of both earlier releases, beside today's. Every change must keep this file green.
import { join } from "node:path";
import { describe, expect } from "vitest";
import { USERS } from "../github/server.js";
import { lesson, passingTheGate, SKILL, skillFile } from "../support/lessons.js";
import { connectMcp } from "../support/mcp.js";
import { CLI, FIXTURES, writeFiles } from "../support/programs.js";
import { RELEASES, releasedProgram } from "../support/released.js";
import { test as base } from "../support/test.js";

/** Gives a test that release's folder, and a machine that runs it. */
const beside = (release) =>
  base.extend({
    released: async ({ world }, use) => use(await releasedProgram(world, release)),
    old: ({ world, released }, use) =>
      use(world.machine("olga", { user: "alice", cli: join(released, "dist", "cli.js") })),
  });

const ERROR =
  "npm error `npm ci` can only install packages when your package.json and package-lock.json are in sync.";

/** Each key's path and type, such as `results[].title: string`. */
function shapeOf(value, path = "") {
  if (Array.isArray(value)) return [`${path}: array`, ...value.flatMap((item) => shapeOf(item, `${path}[]`))];
  if (value === null || typeof value !== "object") return [`${path}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, inner]) => shapeOf(inner, `${path}.${key}`));
}

const missingFrom = (now, before) => before.filter((item) => !now.includes(item));

describe.for(Object.entries(RELEASES))("the %s release", ([, release]) => {
  const test = beside(release);

  test("every released command and flag is still there", async ({ old, machine }) => {
    const seen = [];
    async function compare(words) {
      const [before, now] = await Promise.all([old, machine].map((each) => each.text(...words, "--help")));
      const offered = (help) =>
        help.replace(/^(Examples|Settings):\n(.+\n?)*/gm, "").match(/(?<=^ {2})(-\w, )?[a-z-]+/gm);
      expect(missingFrom(offered(now), offered(before)), words.join(" ")).toEqual([]);
      seen.push(words);
      for (const name of offered(before).filter((word) => !/^(-|help$)/.test(word)))
        await compare([...words, name]);
    }
    await compare([]);
    expect(seen.length).toBeGreaterThan(50);
  });

  test("commands answer with every released JSON key and exit code", async ({ old, machine }) => {
    const commands = [
      ["init"],
      ["record", "--file", "-", { input: JSON.stringify(passingTheGate({ errorDescription: ERROR })) }],
      ["record", "--pattern-id", "stale-lockfile", "--again"],
      ["record", "--pattern-id", "unheard-of", "--again"],
      ["import", join(FIXTURES, "lessons")],
      ["curate", "revise", "stale-lockfile", "--when", "Changing a dependency", "--reason", "clearer"],
      ["curate", "helpful", "stale-lockfile"],
      ["curate", "duplicates"],
      ["search", "lockfile"],
      ["recall", { input: ERROR }],
      ["show", "stale-lockfile"],
      ["propose", "draft", "stale-lockfile"],
      ["release", "publish", "stale-lockfile"],
      ["skill", "show", SKILL],
      ["skill", "list"],
      ["review", "--list"],
      ["config", "project", "local"],
      ["guard", "check", "ls"],
      ["search"],
      ...["brief", "compile", "playbook", "status", "sync", "impact", "audit", "doctor"].map((name) => [
        name,
      ]),
    ];
    for (const words of commands) {
      const [before, now] = await Promise.all([old, machine].map((each) => each.attempt(...words)));
      expect(now.exit, words.join(" ")).toBe(before.exit);
      expect(missingFrom(shapeOf(now), shapeOf(before)), words.join(" ")).toEqual([]);
    }
    expect((await machine.json("config")).settings).toMatchObject({
      ...(await old.json("config")).settings,
      projects: {},
    });
  });

  test("tools take every released argument, and answer with every released key", async ({ old, machine }) => {
    const [before, now] = await Promise.all(
      [old, machine].map((each) => connectMcp(each, [each.cli, "mcp"])),
    );
    const { tools } = await now.client.listTools();
    for (const { name, inputSchema } of (await before.client.listTools()).tools) {
      const today = tools.find((tool) => tool.name === name).inputSchema;
      expect(missingFrom(inputSchema.required ?? [], today.required ?? [])).toEqual([]);
      for (const [key, { type, enum: choices = [] }] of Object.entries(inputSchema.properties)) {
        expect(today.properties[key].type, `${name} ${key}`).toBe(type);
        expect(missingFrom(today.properties[key].enum ?? [], choices)).toEqual([]);
      }
    }
    for (const call of [
      ["record", lesson({ errorDescription: ERROR })],
      ["search", { query: "lockfile" }],
      ["search", { error: ERROR }],
      ["search", { patternId: "stale-lockfile" }],
      ["curate", { action: "retract", patternId: "stale-lockfile", reason: "wrong" }],
      ...["hint", "propose", "release"].map((name) => [name, {}]),
    ])
      expect(
        missingFrom(shapeOf(await now.call(...call)), shapeOf(await before.call(...call))),
        call[0],
      ).toEqual([]);
    await Promise.all([before.client.close(), now.client.close()]);
  });

  test("a released store opens whole, with its project ids and settings", async ({ old }) => {
    await old.git("init", "--quiet");
    await old.git("remote", "add", "origin", "ssh://git@127.0.0.1:2222/Acme/Shop.git");
    await old.json("config", "project", "local");
    await old.record([
      ...passingTheGate(),
      lesson({ patternId: "ours", title: "Quokka builds need the mirror", transfer: "project-only" }),
    ]);
    await old.json("propose", "draft", "stale-lockfile");
    const { records, patterns, local } = await old.json("status");
    const { skills } = await old.json("skill", "list");

    old.cli = CLI;
    expect(await old.json("status")).toMatchObject({ records, patterns, local, warnings: [] });
    expect(await old.json("skill", "list")).toMatchObject({ skills });
    expect(await old.json("config", "project")).toMatchObject({ sharing: "local" });
    expect(await old.found("quokka")).toEqual(["ours"]);
    expect(await old.json("doctor")).toMatchObject({ ok: true });
  });

  test("both programs share one team, under either Action", async ({ world, old, released }) => {
    const { url, repo } = await world.startGitHub();
    await old.json("init", "--remote", url);
    const bob = await world.joined("bob");
    await bob.record(passingTheGate());
    await bob.json("import", join(FIXTURES, "lessons"));
    await bob.json("sync");
    await world.action({}, released);
    repo.merge(repo.pulls[0], USERS.alice);
    await old.record(lesson({ patternId: "from-olga", title: "Quokka builds need the mirror" }));
    for (const each of [old, bob])
      expect(await each.json("sync")).toMatchObject({ installed: [SKILL], warnings: [] });
    expect(await bob.found("quokka")).toEqual(["from-olga"]);

    await bob.json("release", "rollback", SKILL);
    await world.action();
    repo.merge(repo.pulls[1], USERS.alice);
    await world.action();
    expect(await old.json("sync")).toMatchObject({ withdrawn: [SKILL], warnings: [] });
    expect((await old.json("status")).records).toBe((await bob.json("status")).records);
  });

  test("share --all takes what it recorded before joining, and lists the rest", async ({ world, old }) => {
    const client = { cwd: old.folder("client") };
    await old.json("config", "project", "local", client);
    await old.record(lesson({ patternId: "of-client" }), client);
    await old.record(lesson({ patternId: "below-client" }), { cwd: old.folder("client/tools") });
    await old.record([lesson(), { patternId: "stale-lockfile", again: true }]);
    writeFiles(old.cwd, { "notes/me.local.md": "# Fridays\n\nNever deploy on a Friday." });
    await old.json("import", "notes");

    old.cli = CLI;
    await old.json("init", "--remote", await world.bareRemote());
    expect(await old.json("share", "--all")).toMatchObject({
      shared: 2,
      patterns: ["stale-lockfile"],
      held: [
        { name: "below-client", reason: "unknown" },
        { name: "me-local", reason: "private" },
        { name: "of-client", reason: "private" },
      ],
    });
  });

  test("it pushes nothing from a store that joined to read only", async ({
    world,
    machine,
    old,
    released,
  }) => {
    const remote = await world.bareRemote();
    await machine.json("init", "--remote", remote);
    old.cli = CLI;
    await old.json("init", "--remote", remote, "--read-only");
    old.cli = join(released, "dist", "cli.js");
    await old.record(lesson());
    await old.attempt("sync");

    old.cli = CLI;
    await old.json("config", "set", "readOnly", "false");
    await old.record(lesson({ patternId: "later" }));
    expect(await old.json("sync")).toMatchObject({ pushed: 1 });
    expect(await machine.git("-C", remote, "log", "--all", "-p")).not.toContain("stale-lockfile");
    expect(await old.found("lockfile")).toContain("stale-lockfile");
  });
});

describe("the first release alone", () => {
  const test = beside(RELEASES.first);

  test("notes that the release imported are read again, with no twins", async ({ old }) => {
    const note = (title, fix) => `# Learning: ${title}\n\n## Key insight\n\n${fix}\n`;
    writeFiles(old.cwd, {
      "a/setup.md": note("Setup of Redis", "Start Redis first."),
      "b/setup.md": note("Setup of Kafka", "Start Kafka first."),
      "README.md": "# Setup notes",
      "CLAUDE.md": "- Run the setup script once.",
    });
    await old.json("import", ".");
    old.cli = CLI;
    expect(await old.json("import", ".")).toMatchObject({ imported: 3, updated: 2 });
    const { results } = await old.json("search", "setup");
    expect(results.map(({ general }) => general).sort()).toEqual([
      "Run the setup script once.",
      "Start Kafka first.",
      "Start Redis first.",
    ]);
    expect(results.map(({ patternId }) => patternId)).toContain("setup");
    expect((await old.json("import", ".")).imported).toBe(0);
  });

  test("the release installs a project's skill nowhere, and reads today's corrections", async ({
    world,
    old,
  }) => {
    const { github, repo, alice } = await world.team({ lessons: [lesson({ expires: "2099-01-01" })] });
    writeFiles(alice.cwd, { "deploy/SKILL.md": skillFile("deploy") });
    await alice.json("curate", "confirm", "stale-lockfile", "--reason", "it holds");
    await alice.json("skill", "adopt", "--from", "deploy", "--project", ".");
    await world.action();
    repo.merge(repo.pulls[0], USERS.alice);
    expect((await alice.json("sync")).installed).toEqual(["deploy"]);
    expect(await old.json("init", "--remote", github.url)).toMatchObject({ pulled: 2, installed: [] });
    expect((await old.json("status")).warnings).toEqual([]);
  });
});

describe("the second release alone", () => {
  const test = beside(RELEASES.second);

  test("the records of a team that it left are not shared with the next", async ({ world, machine, old }) => {
    const remote = await world.bareRemote();
    await machine.json("init", "--remote", remote);
    await machine.record(lesson({ patternId: "of-alice" }));
    await machine.json("sync");
    await old.json("init", "--remote", remote);
    await old.record(lesson({ patternId: "of-olga" }));
    await old.json("leave");

    old.cli = CLI;
    await old.git("init", "--quiet", "--bare", "../next.git");
    await old.json("init", "--remote", join(old.home, "next.git"));
    expect(await old.json("share", "--all")).toMatchObject({
      shared: 0,
      held: [
        { name: "of-alice", reason: "other-team" },
        { name: "of-olga", reason: "unknown" },
      ],
    });
  });
});
