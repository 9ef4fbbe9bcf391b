import { randomBytes } from "node:crypto";
import { cpSync, renameSync, writeFileSync } from "node:fs";
import http from "node:http";
import net from "node:net";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { findToken } from "../../src/forge/github/token.ts";
import { GitHub, tokenOf, USERS } from "../github/server.js";
import { lesson, SKILL } from "../support/lessons.js";
import { connectMcp } from "../support/mcp.js";
import { test } from "../support/test.js";

/** A team on a bare repository whose hook refuses a push when `found` prints something about its new commits. */
async function guardedTeam(world, found, message) {
  const machine = world.machine("alice");
  const remote = await world.bareRemote();
  await machine.json("init", "--remote", remote);
  const hook = `#!/bin/sh\nread old new ref\n${found} || exit 0\necho "${message}"\nexit 1\n`;
  writeFileSync(join(remote, "hooks", "pre-receive"), hook, { mode: 0o755 });
  return { machine, remote };
}

async function listening(server, onTestFinished) {
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

const failedChecks = async (machine) =>
  JSON.stringify((await machine.attempt("doctor")).checks.filter(({ status }) => status === "fail"));

describe.concurrent("a refused push", () => {
  test("of a private email goes through once the address is mended", async ({ world }) => {
    const { machine } = await guardedTeam(
      world,
      'git log --format=%ae%ce "$old..$new" | grep -q alice@example',
      "error: GH007: Your push would publish a private email address.",
    );
    await machine.record(lesson());
    expect((await machine.attempt("sync")).error).toMatch(/GH007.*Set user\.email/s);
    expect(await failedChecks(machine)).toContain("GH007");
    await machine.git("config", "--global", "user.email", "alice@noreply.invalid");
    expect(await machine.json("sync")).toMatchObject({ pushed: 1, warnings: [] });
  });

  test("sets aside only the record that the server takes for a secret", async ({ world }) => {
    const { machine, remote } = await guardedTeam(
      world,
      'git log -p "$old..$new" | grep -q looks-secret',
      "error: GH013: Push cannot contain secrets",
    );
    const { ids } = await machine.record(
      ["fine", "looks-secret", "fine too"].map((details, n) => lesson({ patternId: `p${n}`, details })),
    );
    const synced = await machine.attempt("sync");
    expect(synced.pushed).toBe(2);
    expect(JSON.stringify(synced)).toMatch(new RegExp(`${ids[1]}.*GH013.*wikiskill purge`));
    expect(await failedChecks(machine)).toContain(ids[1]);

    await machine.record(lesson());
    expect((await machine.attempt("sync")).pushed).toBe(1);
    writeFileSync(join(remote, "hooks", "pre-receive"), "#!/bin/sh\n");
    expect(await machine.json("sync")).toMatchObject({ pushed: 1, warnings: [] });
  });

  test("over a size limit is sent in parts", async ({ world, machine }) => {
    const remote = await world.bareRemote();
    await machine.json("init", "--remote", remote);
    await machine.git("-C", remote, "config", "receive.maxInputSize", "150k");
    const details = () => randomBytes(60_000).toString("base64");
    await machine.record([1, 2, 3, 4].map((n) => lesson({ patternId: `p${n}`, details: details() })));
    expect((await machine.attempt("sync")).pushed).toBe(4);
  });
});

describe.concurrent("joining", () => {
  test("names a SHA-256 repository and a shallow one for what they are", async ({ world, machine }) => {
    const sha256 = join(world.dir, "sha256.git");
    await machine.git("init", "--quiet", "--bare", "--object-format=sha256", sha256);
    expect((await machine.attempt("init", "--remote", sha256)).error).toContain("SHA-256");

    const remote = await world.bareRemote();
    await machine.json("init", "--remote", remote);
    await machine.record(lesson());
    await machine.json("sync");
    const shallow = join(world.dir, "shallow.git");
    await machine.git("clone", "--quiet", "--bare", "--depth=1", `file://${remote}`, shallow);
    expect((await world.machine("bob").attempt("init", "--remote", shallow)).error).toContain("shallow");
  });

  test("refuses a second team on another port of the same host", async ({ world }) => {
    const { alice, github } = await world.team({ lessons: [lesson()] });
    const second = await GitHub.start(join(world.dir, "second"), github.repo.env);
    const { error } = await alice.attempt("init", "--remote", second.url);
    await second.stop();
    expect(error).toContain("This store belongs to");
    expect(second.repo.branches().size).toBe(0);
  });

  test("works while the API is down, and says what it could not find out", async ({ world, machine }) => {
    const github = await world.startGitHub();
    github.disturb(/\/api\//, { status: 503 });
    const { warnings } = await machine.json("init", "--remote", github.url);
    expect(warnings.join()).toContain("the API did not say who you are");
    await machine.record(lesson());
    expect((await machine.json("sync")).pushed).toBe(1);
  });

  test("refuses a repository that anyone can read, with no API to say so", async ({ world, machine }) => {
    const github = await world.startGitHub();
    github.repo.isPrivate = false;
    github.disturb(/\/api\//, { status: 503 });
    expect((await machine.attempt("init", "--remote", github.url)).error).toContain("is public");
  });
});

describe.concurrent("the API", () => {
  test("is reached through the proxy, unless NO_PROXY names it", async ({ world, onTestFinished }) => {
    const { alice } = await world.team();
    const tunnels = [];
    const proxy = http.createServer((_, response) => response.writeHead(502).end());
    proxy.on("connect", (request, socket) => {
      tunnels.push(request.url);
      socket.end("HTTP/1.1 502 Bad Gateway\r\n\r\n");
    });
    const HTTP_PROXY = await listening(proxy, onTestFinished);
    await alice.attempt("doctor", { env: { HTTP_PROXY, NO_PROXY: "127.0.0.1" } });
    expect(tunnels).toEqual([]);
    await alice.attempt("doctor", { env: { HTTP_PROXY } });
    expect(tunnels).toContain(new URL(world.github.origin).host);
  });

  test("that drops its connections is reported", async ({ world, onTestFinished }) => {
    const { alice, repo, pull } = await world.teamWithProposal();
    repo.merge(pull, USERS.alice);
    const dropper = await listening(
      net.createServer((socket) => socket.destroy()),
      onTestFinished,
    );
    await alice.json("config", "set", "apiUrl", `${dropper}/api/v3`);
    expect((await alice.attempt("sync")).withheld).toEqual([
      { skill: SKILL, reason: expect.stringContaining("cannot be checked") },
    ]);
  });

  test("gets only a token that is meant for its host", async () => {
    const env = { PATH: "", GH_TOKEN: "cloud", GH_ENTERPRISE_TOKEN: "server" };
    expect(await findToken(env, "github.com")).toBe("cloud");
    expect(await findToken(env, "git.invalid")).toBe("server");
    expect(await findToken({ PATH: "", GITHUB_TOKEN: "cloud" }, "git.invalid")).toBeUndefined();
    expect(await findToken({ ...env, WIKISKILL_TOKEN: tokenOf("bob") }, "github.com")).toBe(tokenOf("bob"));
  });
});

test("a running server follows a store that was restored from a backup", async ({ machine }) => {
  await machine.record(lesson({ patternId: "kept" }));
  cpSync(machine.root, join(machine.home, "backup"), { recursive: true });
  const { client, call } = await connectMcp(machine);
  await call("record", lesson({ patternId: "later" }));
  await expect
    .poll(() => machine.inStore("log", "--format=%B", "local"), { timeout: 20_000 })
    .toContain("later");
  renameSync(machine.root, join(machine.home, "aside"));
  renameSync(join(machine.home, "backup"), machine.root);
  expect((await call("search", { query: "lockfile" })).results.map(({ patternId }) => patternId)).toEqual([
    "kept",
  ]);
  await client.close();
});
