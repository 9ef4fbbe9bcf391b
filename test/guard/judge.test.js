import { createHash } from "node:crypto";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, test, vi } from "vitest";
import { useGuard } from "../../src/app/guard/declarations.ts";
import { judgeCall } from "../../src/app/guard/judge-call.ts";
import { openMachine } from "../../src/app/machine/machine.ts";
import { FIXTURES, PROJECT, writeFiles } from "../support/programs.js";
import { SEED } from "../support/records.js";
import { World } from "../support/world.js";

// Commands are only ever judged here. None is run.

const world = new World();
const { env, cwd, root, home, skillDir } = world.machine("alice");
const machine = openMachine({ env, packageDir: PROJECT });
const caller = { host: "test", cwd, agent: "us" };
writeFiles(root, { "settings.json": JSON.stringify({ remote: "ssh://127.0.0.1:1/acme/experience.git" }) });
writeFiles(cwd, { "logs/a.log": "", "logs/b.log": "", "logs/keep.txt": "", "logs.tgz": "a backup" });
afterAll(() => world.end());

const decide = (name, args, { declarations, ...settings } = {}) =>
  judgeCall(
    machine,
    { ...machine.settings(), guardEnabled: true, ...settings },
    caller,
    { name, arguments: args },
    declarations,
  );
const shell = (command, options) => decide("bash", { command }, options);

const TABLE = readFileSync(join(FIXTURES, "commands.txt"), "utf8")
  .split(/^## /m)
  .slice(1)
  .flatMap((section) => {
    const [heading, ...commands] = section.trim().split("\n");
    const [expected, tool = "bash"] = heading.split(" | ");
    return commands.map((command) => ({ expected, tool, command }));
  });

test.each(TABLE)("$expected: $command", ({ expected, tool, command }) => {
  const { allowed, reason } = decide(tool, { command: command.replaceAll("⏎", "\n") });
  expect(allowed ? "allowed" : reason).toContain(expected);
});

test("with the guard off, only what touches WikiSkill is refused, and one setting ends that too", () => {
  const refused = (settings) =>
    TABLE.filter(({ tool, command }) => !decide(tool, { command }, settings).allowed);
  expect(refused({ guardEnabled: false })).toEqual(
    TABLE.filter(({ expected }) => /WikiSkill's|Only a person/.test(expected)),
  );
  expect(refused({ guardEnabled: false, selfProtection: false })).toEqual([]);
});

test("another project's dist/cli.js keeps its own init", () => {
  writeFiles(cwd, { "tool/package.json": '{"name": "tool"}' });
  expect(shell("cd tool && node dist/cli.js init").allowed).toBe(true);
  expect(shell(`node "${PROJECT}/dist/cli.js" init`).allowed).toBe(false);
});

test("other tools are judged by their path, never by their text", () => {
  const marker = { store: root, proof: { skill: "installed", tree: "", venue: "local" }, files: {} };
  writeFiles(skillDir, { "installed/.wikiskill.json": JSON.stringify(marker) });
  symlinkSync(root, join(cwd, "link"), "junction");
  const calls = [
    ["write", { file_path: join(skillDir, "installed", "SKILL.md") }, false],
    ["edit", { file_path: "link/settings.json" }, false],
    ["str_replace_editor", { command: "create", path: join(root, "x") }, false],
    ["mcp__files__delete_file", { path: "notes.txt" }, false],
    ["mcp__github__merge_pull_request", { owner: "acme", repo: "experience" }, false],
    ["bash", { command: "touch x", workdir: root }, false],
    ["str_replace_editor", { command: "view", path: join(root, "x") }, true],
    ["read", { file_path: join(root, "settings.json") }, true],
    ["write", { file_path: "deleting.md", content: `rm -rf ${root}` }, true],
    ["a_new_content_tool", { text: "rm -rf *" }, true],
    ["grep", { pattern: "git push --force" }, true],
    ["subagent", { prompt: "Explain npm publish" }, true],
  ];
  expect(calls.map(([name, args]) => [name, args, decide(name, args).allowed])).toEqual(calls);
  writeFiles(home, { "clone/.git/config": "[remote]\nurl = git@example.invalid:Acme/Experience.git" });
  expect(shell("cd ../clone && gh pr merge 7", { guardEnabled: false }).allowed).toBe(false);
  writeFiles(home, {
    "linked/.git": "gitdir: ../clone/.git/worktrees/linked",
    "clone/.git/worktrees/linked/commondir": "../..",
  });
  expect(shell("cd ../linked && gh pr merge 7", { guardEnabled: false }).allowed).toBe(false);
  expect(shell(`env --chdir=${root} rm settings.json`, { guardEnabled: false }).allowed).toBe(false);
});

describe("a declaration", () => {
  const declared = async (fields) => {
    const declarations = [];
    await useGuard(machine, caller, { action: "prepare", ...fields }, declarations);
    return (command) => shell(command, { declarations }).allowed;
  };

  test("covers its resolved targets, and every delete in a chain needs one", async () => {
    const allows = await declared({ targets: ["build"] });
    const commands = [
      "rm -r ./build",
      "cd build && rm a",
      "rm -r build2",
      "rm build/../a",
      "rm -r build; rm a",
      "rm -r build && git push",
      "rm build/*",
      "mv a build; rm -r build",
    ];
    expect(commands.map(allows)).toEqual([true, true, false, false, false, false, false, false]);
  });

  test("of a push covers its words in any order, and no forced push", async () => {
    const allows = await declared({ target: "main on origin" });
    expect(
      ["git push origin main", "git push origin release", "npm publish", "git push -f origin main"].map(
        allows,
      ),
    ).toEqual([true, false, false, false]);
  });

  test("of a bulk delete is held to its backup, its scope and its count", async () => {
    const bulk = {
      scope: "logs",
      expectedCount: 2,
      backup: "logs.tgz",
      backupSha256: createHash("sha256").update("a backup").digest("hex"),
    };
    await expect(declared({ ...bulk, backupSha256: "0".repeat(64) })).rejects.toThrow("not the SHA-256");
    await expect(declared({ ...bulk, backup: "logs/a.log" })).rejects.toThrow("outside the scope");
    await expect(declared({ ...bulk, expectedCount: 9 })).rejects.toThrow("only 3 files");
    const allows = await declared(bulk);
    const find = "find logs -name '*.log' -delete";
    expect([find, "find logs -delete", "find . -name '*.log' -delete", "rm logs/a.log"].map(allows)).toEqual([
      true,
      false,
      false,
      false,
    ]);
    writeFileSync(join(cwd, "logs.tgz"), "swapped");
    expect(allows(find)).toBe(false);
  });

  test("expires, as a claim does", async () => {
    const allows = await declared({ targets: ["a"] });
    await useGuard(machine, { ...caller, agent: "them" }, { action: "claim", paths: ["src"] });
    const answers = () => [allows("rm a"), decide("write", { file_path: "src/deep/a.ts" }).allowed];
    expect(answers()).toEqual([true, false]);
    vi.setSystemTime(Date.now() + 121 * 60_000);
    expect(answers()).toEqual([false, true]);
    vi.useRealTimers();
  });
});

test("no text makes the guard throw, and what is too deep or too long is refused", () => {
  const pieces = fc.constantFrom(
    ..."'\"`$(){}[];|&<>*\\\n #=~-",
    "rm ",
    "sh -c ",
    "find ",
    "for ",
    "python3 -c ",
    "xargs ",
    "a",
  );
  const property = fc.property(
    fc.array(pieces, { maxLength: 30 }),
    fc.constantFrom("bash", "pwsh", "cmd"),
    (parts, tool) => {
      expect(decide(tool, { command: parts.join("") }).reason).toBeTruthy();
    },
  );
  fc.assert(property, { ...SEED, numRuns: 2000 });
  expect(
    ["f() { f; f; }; f", `${"eval ".repeat(40)}ls`, "ls ".repeat(100_000)].map(
      (command) => shell(command).allowed,
    ),
  ).toEqual([false, false, false]);
});
