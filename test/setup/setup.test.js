import { existsSync, lstatSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { describe, expect } from "vitest";
import { conversation } from "../support/hooks.js";
import { lesson } from "../support/lessons.js";
import { writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";

const AGENTS = ["claude", "codex", "gemini", "opencode"];
const FILES = {
  ".claude/settings.json":
    '\uFEFF{\r\n\t"permissions": { "allow": ["mcp__wikiskill"] },\r\n\t"hooks": {}\r\n}',
  ".codex/config.toml": '# mine\nmodel = "m" # no line end',
  ".gemini/settings.json": '{\n  "theme": "dark" // I like it\n  /* more to come */\n}\n',
};
const textOf = (machine, path) => readFileSync(join(machine.home, path), "utf8");

function snapshot({ home }) {
  const names = readdirSync(home, { recursive: true }).filter((name) => !name.startsWith(".dsh"));
  return Object.fromEntries(
    names.map((name) => [
      name,
      lstatSync(join(home, name)).isFile() && readFileSync(join(home, name), "utf8"),
    ]),
  );
}

describe.concurrent("setup", () => {
  test("changes nothing twice or in a dry run, and is undone exactly, in any order", async ({ machine }) => {
    writeFiles(machine.home, FILES);
    const before = snapshot(machine);
    const changes = async (...words) =>
      (await machine.json("setup", ...words)).hosts.map(({ changed }) => changed);
    expect(await changes(...AGENTS, "--dry-run")).toEqual([true, true, true, true]);
    expect([snapshot(machine), existsSync(machine.root)]).toEqual([before, false]);

    expect(await machine.text("setup", ...AGENTS)).toMatch(
      /codex: connected\n[\s\S]*trust WikiSkill's hooks with \/hooks/,
    );
    expect(textOf(machine, ".gemini/settings.json")).toContain('"dark", // I like it');
    expect(await changes(...AGENTS)).toEqual([false, false, false, false]);
    await changes("codex", "--remove");
    expect(existsSync(join(machine.home, ".agents/skills/recording-lessons/SKILL.md"))).toBe(true);
    await changes("--remove");
    expect(snapshot(machine)).toEqual(before);
  });

  test("keeps what the user has added since, and their own server", async ({ machine }) => {
    writeFiles(machine.home, { "dotfiles/claude.json": '{"mcpServers":{"wikiskill":{"command":"mine"}}}' });
    symlinkSync(join(machine.home, "dotfiles/claude.json"), join(machine.home, ".claude.json"));
    expect(await machine.text("setup", "claude", "codex")).toContain("mcpServers.wikiskill is your own");
    const settings = JSON.parse(textOf(machine, ".claude/settings.json"));
    const own = { hooks: [{ type: "command", command: "say done" }] };
    settings.hooks.Stop.push(own);
    settings.hooks.Stop[0].hooks[0].timeout = 5;
    const trust = '\n[hooks.state.x]\ntrusted_hash = "1"\n';
    writeFiles(machine.home, {
      ".claude/settings.json": JSON.stringify(settings),
      ".codex/config.toml": textOf(machine, ".codex/config.toml") + trust,
    });

    await machine.json("setup", "--remove");
    expect(JSON.parse(textOf(machine, ".claude/settings.json"))).toEqual({ hooks: { Stop: [own] } });
    expect([textOf(machine, ".codex/config.toml"), textOf(machine, ".claude.json")]).toEqual([
      trust,
      expect.stringContaining("mine"),
    ]);
  });

  test("leaves an agent alone whose file it cannot parse, and connects the others", async ({ machine }) => {
    writeFiles(machine.home, {
      ".claude/settings.json": '{\n"token": "s3cret" "a"}',
      ".codex/config.toml": "a = = 1",
    });
    const { exit, hosts } = await machine.attempt("setup", "claude", "codex", "gemini");
    expect([
      exit,
      existsSync(join(machine.home, ".claude.json")),
      existsSync(join(machine.home, ".codex/hooks.json")),
    ]).toEqual([1, false, false]);
    expect(hosts).toMatchObject([
      { error: expect.stringMatching(/settings.json is not valid JSON .* line 2/) },
      { error: expect.stringContaining("not valid TOML (line 1)") },
      { changed: true },
    ]);
  });

  test("is removed even after the store has been deleted", async ({ machine }) => {
    await machine.json("setup", ...AGENTS);
    rmSync(machine.root, { recursive: true });
    await machine.json("setup", "--remove");
    expect(Object.values(snapshot(machine)).join()).not.toContain("cli.js");
  });

  test("keeps links, and the skills that another agent reads through one", async ({ machine }) => {
    const at = (path) => join(machine.home, path);
    for (const folder of [".claude", ".codex", ".agents/skills", "dotfiles"]) machine.folder(folder);
    symlinkSync(at(".agents/skills"), at(".claude/skills"));
    symlinkSync(at("dotfiles/hooks.json"), at(".codex/hooks.json"));
    const before = snapshot(machine);
    await machine.json("setup", "claude", "codex");
    expect(textOf(machine, "dotfiles/hooks.json")).toContain("hook codex");
    await machine.json("setup", "claude", "--remove");
    expect(readdirSync(at(".agents/skills"))).toContain("recording-lessons");
    await machine.json("setup", "--remove");
    expect(snapshot(machine)).toEqual(before);
  });

  test("names Node by a link that outlasts an upgrade, but not by one shell's", async ({ machine }) => {
    const folders = ["fnm_multishells/42/bin", "brew/bin"].map((name) => machine.folder(name));
    for (const folder of folders) symlinkSync(process.execPath, join(folder, basename(process.execPath)));
    await machine.json("setup", "claude", { env: { PATH: [...folders, machine.env.PATH].join(delimiter) } });
    expect(dirname(JSON.parse(textOf(machine, ".claude.json")).mcpServers.wikiskill.command)).toBe(
      folders[1],
    );
  });

  test("silences the plugin's hook, and doctor says what is still to approve", async ({ machine }) => {
    await machine.record(lesson());
    const byPlugin = (session) =>
      conversation(machine, "claude", session).told("SessionStart", {}, "--plugin");
    expect(await byPlugin("s1")).toContain("stale-lockfile");
    await machine.json("setup", "claude", "codex");
    expect(await byPlugin("s2")).toBeUndefined();
    expect((await machine.json("doctor")).checks.find(({ name }) => name === "codex")).toMatchObject({
      status: "warn",
      fix: expect.stringContaining("/hooks"),
    });
  });
});
