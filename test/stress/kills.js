import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { lesson, skillFile } from "../support/lessons.js";
import { connectMcp } from "../support/mcp.js";
import { CLI } from "../support/programs.js";
import { seeded } from "../support/random.js";
import { assertHolds } from "./checks.js";

const PARTS = Array.from({ length: 30 }, (_, index) => `references/${index}.md`);

/** Kills writers, with the git that they have started, at random moments of record, commit, sync and install. */
export async function killWriters(world, { kills, seed }) {
  const random = seeded(seed);
  const [remote, machine] = [await world.bareRemote(), world.machine("alice")];
  await machine.json("init", "--remote", remote);
  await machine.json("config", "set", "trustProtectedBranch", "true");
  const acknowledged = [];
  const killed = { record: 0, commit: 0, sync: 0, install: 0 };
  const usualMs = { record: 400, sync: 1000 };
  let version = 0;

  /** False if the command had finished first. */
  const killAfter = async (moment, command, input = "") => {
    const start = Date.now();
    const child = spawn(process.execPath, [CLI, command, "--json"], { ...machine, detached: true });
    child.stdin.on("error", () => {}).end(input);
    const [output, closed] = [text(child.stdout), once(child, "exit")];
    await Promise.race([moment(() => child.exitCode !== null), closed]);
    if (child.exitCode === null) process.kill(-child.pid, "SIGKILL");
    const [, signal] = await closed;
    if (!signal) usualMs[command] = Date.now() - start;
    acknowledged.push(...((await output).match(/(?<="id": ")[^"]+/g) ?? []));
    return signal !== null;
  };
  const atRandom = (command) => () => sleep(random() * usualMs[command] * 1.2);
  const attempts = {
    record: () => killAfter(atRandom("record"), "record", JSON.stringify(lesson())),
    // A server acknowledges first and commits a moment later.
    async commit() {
      const { client, call, pid } = await connectMcp(machine);
      for (let made = 0; made < 3; made++) acknowledged.push((await call("record", lesson())).id);
      await sleep(650 + random() * 200);
      process.kill(pid, "SIGKILL");
      await client.close();
      return true;
    },
    sync: () => killAfter(atRandom("sync"), "sync"),
    async install() {
      await publish(machine, remote, ++version);
      const whileInstalling = async (hasEnded) => {
        while (!hasEnded() && !existsSync(join(machine.skillDir, ".wikiskill-work"))) await sleep(1);
        await sleep(random() * 40);
      };
      return killAfter(whileInstalling, "sync");
    },
  };

  for (let total = 0; total < kills; ) {
    const kind = Object.keys(killed)[total % 4];
    if (await attempts[kind]()) [killed[kind], total] = [killed[kind] + 1, total + 1];
    assertWholeOrAbsent(machine);
    ageLocks(machine.root);
  }

  await machine.json("sync");
  await assertHolds((...args) => machine.inStore(...args), "shared", acknowledged);
  await assertHolds((...args) => machine.git("--git-dir", remote, ...args), "main", acknowledged);
  assert.deepEqual([machine.skills(), assertWholeOrAbsent(machine)], [["big"], String(version)]);
  assert.equal((await machine.json("doctor")).ok, true);
  return { killed, acknowledged: acknowledged.length };
}

async function publish(machine, remote, version) {
  const files = [
    ["SKILL.md", skillFile("big", `version ${version}`)],
    ...PARTS.map((path) => [path, `version ${version}`]),
  ];
  const stream = [
    "commit refs/heads/main\ncommitter bob <bob@example.invalid> now\ndata 0\nfrom refs/heads/main^0\n",
    ...files.map(
      ([path, content]) => `M 100644 inline skills/big/${path}\ndata ${content.length}\n${content}\n`,
    ),
  ];
  const git = spawn("git", ["--git-dir", remote, "fast-import", "--quiet", "--date-format=now"], {
    env: machine.env,
  });
  git.stdin.end(stream.join(""));
  // The push of a sync that was killed can still land at this moment.
  if ((await once(git, "exit"))[0] !== 0) await publish(machine, remote, version);
}

function assertWholeOrAbsent({ skillDir }) {
  try {
    const read = (path) => /version (\d+)/.exec(readFileSync(join(skillDir, "big", path), "utf8"))[1];
    const versions = new Set(["SKILL.md", ...PARTS].map(read));
    assert.equal(versions.size, 1, "a skill is half one version and half another");
    return [...versions][0];
  } catch (error) {
    if (error.code !== "ENOENT" || existsSync(join(skillDir, "big"))) throw error;
  }
}

/** A dead process's lock is taken over after some seconds. Backdating saves waiting for that at every kill. */
function ageLocks(root) {
  const refs = join("repo.git", "refs");
  const names = [
    ...readdirSync(root),
    ...readdirSync(join(root, refs), { recursive: true }).map((name) => join(refs, name)),
  ];
  for (const name of names.filter((each) => each.endsWith(".lock") && existsSync(join(root, each))))
    utimesSync(join(root, name), 0, 0);
}
