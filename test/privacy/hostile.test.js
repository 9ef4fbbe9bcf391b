import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { lesson, skillFile } from "../support/lessons.js";
import { succeed } from "../support/programs.js";
import { test } from "../support/test.js";

test("links, submodules, escaping paths, huge files and executable front matter reach nothing", async ({
  world,
  machine,
}) => {
  const remote = await world.bareRemote();
  await machine.json("init", "--remote", remote);
  // The weakest setting: this machine believes whatever the branch holds.
  await machine.json("config", "set", "trustProtectedBranch", "true");
  const outside = machine.folder("outside");
  const git = async (input, ...args) =>
    (await succeed("git", ["--git-dir", remote, ...args], { env: machine.env, input })).trim();
  const blob = async (mode, text) => `${mode} blob ${await git(text, "hash-object", "-w", "--stdin")}`;
  const tree = async (entries) =>
    `040000 tree ${await git(
      Object.entries(entries)
        .map(([name, entry]) => `${entry}\t${name}\n`)
        .join(""),
      "mktree",
      "--missing",
    )}`;
  const skill = async (name, others) => tree({ "SKILL.md": await blob(100644, skillFile(name)), ...others });
  const [link, submodule] = [await blob(120000, outside), `160000 commit ${"1".repeat(40)}`];
  const evil = await blob(100644, "evil");
  const script = `---js\n{ name: require("fs").writeFileSync(${JSON.stringify(join(outside, "ran"))}, "") }\n---\nBody\n`;

  const root = await tree({
    ".github": `040000 tree ${await git("", "rev-parse", "main:.github")}`,
    knowledge: await tree({
      raw: await tree({
        "link.json": link,
        module: submodule,
        "huge.json": await blob(100644, " ".repeat(9e6)),
      }),
    }),
    skills: await tree({
      good: await skill("good"),
      linked: await skill("linked", { references: link }),
      module: await skill("module", { references: submodule }),
      climbs: await skill("climbs", { "..": await tree({ "..": await tree({ evil }) }) }),
      backslash: await skill("backslash", { "..\\..\\evil": evil }),
      forged: await skill("forged", { ".wikiskill.json": evil }),
      huge: await skill("huge", { "big.txt": await blob(100644, "x".repeat(2e6)) }),
      executes: await tree({ "SKILL.md": await blob(100644, script) }),
      "..": await skill(".."),
      elsewhere: link,
    }),
  });
  await git(
    "",
    "update-ref",
    "refs/heads/main",
    await git("", "commit-tree", root.split(" ")[2], "-p", "main", "-m", "Hostile"),
  );

  await machine.record(lesson());
  const { pushed, installed, withheld, warnings } = await machine.json("sync");
  expect({ pushed, installed, withheld: withheld.map(({ skill: name }) => name) }).toEqual({
    pushed: 1,
    installed: ["good"],
    withheld: ["..", "backslash", "climbs", "executes", "forged", "huge", "linked", "module"],
  });
  expect(warnings.join()).toContain("3 files cannot be read");
  expect([machine.skills(), readdirSync(outside), existsSync(join(machine.home, ".dsh", "evil"))]).toEqual([
    ["good"],
    [],
    false,
  ]);
});

test("a password in the remote's URL is never printed or recorded", async ({ world, machine }) => {
  const github = await world.startGitHub();
  const outputs = [
    await machine.run("init", "--remote", github.url.replace("://", "://alice:token-of-alice@")),
  ];
  const { id } = await machine.record(lesson());
  for (const words of [
    ["sync"],
    ["status"],
    ["config"],
    ["config", "get", "remote"],
    ["doctor"],
    ["purge", id],
  ])
    outputs.push(await machine.run(...words), await machine.run("--json", ...words));
  github.disturb(/./, { status: 500 });
  for (const command of ["sync", "status", "doctor", "brief"]) outputs.push(await machine.run(command));
  expect(JSON.stringify(outputs)).toContain("Cannot reach http://127.0.0.1");
  expect(JSON.stringify(outputs) + github.repo.git("log", "-p", "--all")).not.toContain("token-of-alice");
});

test("with no git identity a record is still made, and a credential helper that hangs is given up on", async ({
  world,
}) => {
  const { alice, repo } = await world.team();
  await alice.git("config", "--global", "--remove-section", "user");
  await alice.git("config", "--global", "user.useConfigOnly", "true");
  await alice.record(lesson());
  await alice.json("sync");
  expect(repo.git("log", "-1", "--format=%an")).toBe("unknown");

  await alice.git("config", "--global", "credential.helper", "!sleep 20 #");
  await alice.json("config", "set", "networkTimeoutSeconds", "1");
  expect((await alice.attempt("sync")).error).toContain("silent for 1 s");
});
