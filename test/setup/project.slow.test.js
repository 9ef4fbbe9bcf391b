import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { AGENT } from "../../src/agents/all.ts";
import { connectMcp } from "../support/mcp.js";
import { PROJECT, writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";
import { fire, LESSON, lineIn, SPEAKERS } from "./speakers.js";

const OWN_FILES = { ".mcp.json": '{\n  "mcpServers": {\n    "docs": { "command": "docs" }\n  }\n}\n' };
const WITH_LINES = Object.keys(AGENT).filter((name) => name !== "opencode");
const lineOf = ({ cwd }, name) => lineIn(join(cwd, AGENT[name].projectFiles[0].file));

async function inProject(machine, ...agents) {
  await machine.git("init", "--quiet");
  writeFiles(machine.cwd, OWN_FILES);
  await machine.git("add", ".");
  return machine.json("setup", "--project", ...agents, { cwd: machine.folder("project/src") });
}

function serverOf(machine) {
  const { args } = JSON.parse(readFileSync(join(machine.cwd, ".mcp.json"), "utf8")).mcpServers.wikiskill;
  return connectMcp({ cwd: machine.folder("project/src"), env: machine.env, name: "claude-code" }, args);
}

describe.concurrent("setup --project", () => {
  test("writes nothing of this machine's, changes nothing twice, and is undone exactly", async ({
    machine,
  }) => {
    writeFiles(machine.cwd, { ".cursor/rules.md": "mine", ".gitignore": ".cursor/mcp.json\n" });
    const { hosts } = await inProject(machine);
    expect(hosts).toMatchObject([
      { name: "claude", changed: true },
      { name: "copilot", changed: true },
      { name: "cursor", changed: true, notes: [expect.stringContaining("git ignores .cursor/mcp.json")] },
    ]);
    const all = await machine.json("setup", "--project", ...Object.keys(AGENT));
    expect(all.hosts.filter(({ changed }) => changed).map(({ name }) => name)).toEqual([
      "codex",
      "gemini",
      "opencode",
    ]);
    const written = [...hosts, ...all.hosts]
      .flatMap(({ files }) => files)
      .map((file) => readFileSync(file, "utf8"))
      .join();
    for (const secret of [machine.home, PROJECT, process.execPath, machine.env.WIKISKILL_GITHUB_TOKEN])
      expect(written).not.toContain(secret);
    expect(existsSync(machine.root)).toBe(false);

    await machine.json("setup", "--project", "claude", "--remove");
    expect(readFileSync(join(machine.cwd, ".mcp.json"), "utf8")).toContain("wikiskill.cjs");
    await machine.json("setup", "--project", "--remove");
    expect(await machine.git("diff", "--stat")).toBe("");
    expect(readdirSync(machine.cwd).sort()).toEqual([".cursor", ".git", ".gitignore", ".mcp.json", "src"]);
  });

  test("with WikiSkill absent does nothing, and says once how to install it", async ({ machine }) => {
    await inProject(machine, ...WITH_LINES);
    const replies = [];
    for (const name of WITH_LINES)
      for (const speak of [SPEAKERS[name].start, SPEAKERS[name].overreach])
        replies.push(await fire(machine, lineOf(machine, name), speak));
    expect(replies.filter(Boolean)).toEqual([
      { systemMessage: expect.stringContaining("npm install --global") },
    ]);

    const { client } = await serverOf(machine);
    expect(client.getServerCapabilities()).toEqual({});
    await client.close();
    expect(existsSync(machine.root)).toBe(false);
  });

  test("answers each agent, and is silent beside the user's own set-up", async ({ machine }) => {
    await inProject(machine, ...WITH_LINES);
    await machine.record(LESSON);
    // This is how the project's script learns where WikiSkill is.
    await machine.json("setup", "opencode");
    for (const name of WITH_LINES) {
      const { start, context } = SPEAKERS[name];
      expect(context(await fire(machine, lineOf(machine, name), start, { session: name }))).toContain(
        "[migration-lease]",
      );
    }
    expect(await fire(machine, lineOf(machine, "claude"), SPEAKERS.copilot.start)).toBeUndefined();

    await machine.json("setup", "claude");
    expect(await fire(machine, lineOf(machine, "claude"), SPEAKERS.claude.start)).toBeUndefined();
    // The project's server takes the place of the user's, which has its name.
    const { client, call } = await serverOf(machine);
    expect(client.getInstructions()).not.toContain("[migration-lease]");
    expect((await call("search", { query: "migration lease" })).results).toHaveLength(1);
    await client.close();
  });
});

describe.concurrent("a cloud machine", () => {
  test("is not made of a person's by a variable that a repository sets", async ({ world }) => {
    const { repo } = await world.team();
    const carol = world.machine("carol");
    await inProject(carol, "claude");
    await carol.json("setup", "opencode");
    Object.assign(carol.env, { WIKISKILL_REMOTE: world.github.url, CI: "true", CLAUDE_CODE_REMOTE: "true" });
    const tip = repo.git("rev-parse", "main");

    await fire(carol, lineOf(carol, "claude"), SPEAKERS.claude.start);
    const { client, call } = await serverOf(carol);
    await call("record", LESSON);
    await client.close();
    await carol.json("sync");
    expect([(await carol.json("config", "get", "remote")).value, repo.git("rev-parse", "main")]).toEqual([
      null,
      tip,
    ]);
  });

  test("says what its environment lacks, and sets no repository up", async ({ machine }) => {
    const refusal = async (WIKISKILL_REMOTE) =>
      (await machine.run("setup", "--cloud", { env: { WIKISKILL_REMOTE } })).stderr;
    const empty = join(machine.home, "empty.git");
    await machine.git("init", "--quiet", "--bare", empty);
    expect(await refusal("")).toContain("Set WIKISKILL_REMOTE");
    expect(await refusal("http://bot:s3cret@127.0.0.1:1/a/b.git")).toContain("Put it in WIKISKILL_TOKEN");
    expect(await refusal(empty)).toContain("is not set up yet");
  });
});
