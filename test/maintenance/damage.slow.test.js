import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { USERS } from "../github/server.js";
import { agains, lesson, SKILL } from "../support/lessons.js";
import { writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";

function overwrite(path, change = () => "garbage") {
  chmodSync(path, 0o644);
  writeFileSync(path, change(readFileSync(path)));
}

async function spoil(machine, name) {
  const oid = await machine.inStore("rev-parse", name);
  overwrite(join(machine.root, "repo.git", "objects", oid.slice(0, 2), oid.slice(2)));
}

const pathOf = (id) => `knowledge/raw/${id.slice(0, 4)}/${id.slice(4, 6)}/${id.slice(6, 8)}/${id}.json`;

const DAMAGE = {
  "a pushed record's object": (machine, { pushed }) => spoil(machine, `shared:${pathOf(pushed)}`),
  "a local record's object": (machine, { local }) => spoil(machine, `local:${pathOf(local)}`),
  "an unpushed commit": (machine) => spoil(machine, "shared"),
  "the local branch's tree": (machine) => spoil(machine, "local^{tree}"),
  "a ref": (machine) => overwrite(join(machine.root, "repo.git", "refs", "heads", "local")),
  "a missing ref": (machine) => rmSync(join(machine.root, "repo.git", "refs", "heads", "local")),
  HEAD: (machine) => overwrite(join(machine.root, "repo.git", "HEAD")),
  "the state files": (machine) =>
    writeFiles(machine.root, { "sync.json": "{", "trust.json": "[]", "installs.json": "\0" }),
  async "a pack"(machine) {
    await machine.inStore("gc", "--quiet");
    const packs = join(machine.root, "repo.git", "objects", "pack");
    const pack = join(
      packs,
      readdirSync(packs).find((name) => name.endsWith(".pack")),
    );
    const listing = await machine.inStore("verify-pack", "--verbose", pack);
    const offset = Number(
      new RegExp(`${await machine.inStore("rev-parse", "local")} .* (\\d+)$`, "m").exec(listing)[1],
    );
    overwrite(pack, (bytes) => bytes.fill(7, offset + 10, offset + 40));
  },
};

test.for(Object.keys(DAMAGE))(
  "damage to %s is named, and repaired with nothing lost",
  async (what, { world, machine }) => {
    const remote = await world.bareRemote();
    const { id: local } = await machine.record([lesson({ patternId: "private" }), ...agains("private", 29)]);
    await machine.json("init", "--remote", remote);
    const { id: pushed } = await machine.record(lesson());
    await machine.json("sync");
    await machine.record(lesson({ patternId: "unpushed" }));
    await DAMAGE[what](machine, { local, pushed });

    const { ok, checks } = await machine.attempt("doctor");
    expect([ok, JSON.stringify(checks)]).toEqual([false, expect.stringContaining("doctor --repair")]);
    expect((await machine.json("doctor", "--repair")).repairs).not.toEqual([]);
    await machine.json("sync");
    rmSync(join(machine.root, "cache"), { recursive: true, force: true });
    expect(await machine.json("status")).toMatchObject({
      records: 32,
      patterns: 3,
      pending: 0,
      warnings: [],
    });
    expect(await machine.git("--git-dir", remote, "log", "-p", "--all")).not.toContain("private");
  },
);

test("a damaged journal file blocks nothing, is reported, and is kept", async ({ machine }) => {
  await machine.record(lesson());
  writeFiles(machine.root, {
    "journal/1-torn.json": '{"author":{"name":"alice","email":""},"entries":{"local":[{"title":"half',
  });
  await machine.record(lesson());
  expect(await machine.json("status")).toMatchObject({
    records: 2,
    warnings: [expect.stringContaining("1 file cannot be read")],
  });
  await machine.json("doctor", "--repair");
  expect(readdirSync(join(machine.root, "damaged"))).toEqual([expect.stringContaining("torn.json")]);
});

test("whatever is wrong with GitHub's API, lessons flow, the cause is named, and the skill follows later", async ({
  world,
}) => {
  const { github, repo, pull, alice } = await world.teamWithProposal();
  repo.merge(pull, USERS.alice);
  const limit = {
    "x-ratelimit-remaining": "0",
    "x-ratelimit-reset": String(Math.floor(Date.now() / 1000) + 3600),
  };
  for (const [route, fault, cause] of [
    [/\/api\//, { status: 401 }, "refused the token"],
    [/\/api\//, { status: 403 }, "needs access"],
    [/\/api\//, { status: 500 }, "answered 500"],
    [/\/api\//, { status: 403, headers: limit, body: { message: "API rate limit exceeded" } }, "rate limit"],
    [/\/api\//, { status: 429, headers: { "retry-after": "60" } }, "rate limit"],
    [/\/pulls\?/, { status: 200, body: [] }, "no reviewer has merged"],
    [/\/activity/, { status: 200, body: [] }, "does not show"],
  ]) {
    const lift = github.disturb(route, fault);
    await alice.record(lesson());
    expect(await alice.json("sync")).toMatchObject({
      pushed: 1,
      installed: [],
      withheld: [{ reason: expect.stringContaining(cause) }],
    });
    lift();
  }
  expect((await alice.json("sync")).installed).toEqual([SKILL]);
});
