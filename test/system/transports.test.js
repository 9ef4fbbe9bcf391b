import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { USERS } from "../github/server.js";
import { lesson, passingTheGate, SKILL } from "../support/lessons.js";
import { succeed } from "../support/programs.js";
import { startSshd } from "../support/sshd.js";
import { atTerminal } from "../support/terminal.js";
import { test } from "../support/test.js";

test("two machines sync through a real SSH server, and ssh never gets to ask a question", async ({
  world,
}) => {
  const sshd = await startSshd(join(world.dir, "sshd"));
  onTestFinished(sshd.stop);
  const url = sshd.urlOf(await world.bareRemote());
  const [alice, bob] = [world.machine("alice"), world.machine("bob")];
  alice.env.GIT_SSH_COMMAND = sshd.command;
  await bob.git("config", "--global", "core.sshCommand", sshd.command);

  await alice.json("init", "--remote", url);
  await alice.record(lesson());
  await alice.json("sync");
  expect((await bob.json("init", "--remote", url)).pulled).toBe(1);

  alice.env.GIT_SSH_COMMAND = sshd.commandThatWouldAsk;
  expect(await atTerminal(alice, ["sync"])).toEqual({
    code: 1,
    screen: expect.stringContaining("Host key verification failed"),
  });
});

test("over HTTPS, the API's address follows from the remote and a merge is proven", async ({ world }) => {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(world.dir, name));
  const request =
    "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1";
  await succeed("openssl", [...request.split(" "), "-keyout", key, "-out", cert]);
  world.env = { GIT_SSL_CAINFO: cert, NODE_EXTRA_CA_CERTS: cert };
  const github = await world.startGitHub({ key: readFileSync(key), cert: readFileSync(cert) });
  const alice = await world.joined("alice");
  expect((await alice.json("config", "get", "apiUrl")).value).toMatch(/^https:.*\/api\/v3$/);

  await alice.record(passingTheGate());
  await alice.json("sync");
  await world.action();
  github.repo.merge(github.repo.pulls[0], USERS.alice);
  expect((await alice.json("sync")).installed).toEqual([SKILL]);
});
