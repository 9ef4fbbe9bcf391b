import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { userInfo } from "node:os";
import { join } from "node:path";
import { succeed, writeFiles } from "./programs.js";

async function freePort() {
  const server = createServer();
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** A real OpenSSH server on loopback that lets in one new key. */
export async function startSshd(dir) {
  const port = await freePort();
  const path = (name) => join(dir, name);
  writeFiles(dir, {
    config: [
      `ListenAddress 127.0.0.1:${port}`,
      `HostKey ${path("host")}`,
      `AuthorizedKeysFile ${path("user.pub")}`,
      "PidFile none",
      "StrictModes no",
      "UsePAM no",
      "PermitRootLogin prohibit-password",
      "KbdInteractiveAuthentication no",
    ].join("\n"),
  });
  for (const key of ["host", "user"])
    await succeed("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", path(key)]);
  writeFiles(dir, { known_hosts: `[127.0.0.1]:${port} ${readFileSync(path("host.pub"), "utf8")}` });

  const server = spawn("/usr/sbin/sshd", ["-D", "-e", "-f", path("config")]);
  await new Promise((resolve, reject) => {
    let log = "";
    server.stderr.on("data", (text) => {
      log += text;
      if (log.includes("Server listening")) resolve();
    });
    server.on("error", reject).on("exit", () => reject(new Error(`sshd did not start: ${log}`)));
  });
  const ssh = (knownHosts) =>
    `ssh -F none -i ${path("user")} -o IdentitiesOnly=yes -o UserKnownHostsFile=${path(knownHosts)}`;
  return {
    urlOf: (repository) => `ssh://${userInfo().username}@127.0.0.1:${port}${repository}`,
    command: ssh("known_hosts"),
    commandThatWouldAsk: ssh("no_known_hosts"),
    stop: () => server.kill(),
  };
}
