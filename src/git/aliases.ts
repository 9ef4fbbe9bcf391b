import { isIP } from "node:net";
import { parseRemote } from "../model/remote.ts";
import { run } from "../system/process.ts";
import { askGit } from "./user.ts";

const SSH_TIMEOUT_MS = 2000;

/** A remote's URL with the user's own short names spelled out: git's `insteadOf`, and SSH's `Host`. It connects to nothing. */
export async function withoutAliases(url: string, env: NodeJS.ProcessEnv): Promise<string> {
  // A full host name that git rewrites points to a mirror, so the name as written is kept.
  const isShort = !parseRemote(url).host.includes(".");
  const rewritten = isShort ? await askGit(env, "ls-remote", "--get-url", "--", url) : undefined;
  const expanded = rewritten || url;
  const { protocol, host, path } = parseRemote(expanded);
  if (protocol !== "ssh" || !/^\w[\w.-]*$/.test(host) || isIP(host)) return expanded;
  const ssh = env.GIT_SSH_COMMAND || (await askGit(env, "config", "--global", "core.sshCommand")) || "ssh";
  const answer = await run(`${ssh} -G ${host}`, [], { env, shell: true, silenceMs: SSH_TIMEOUT_MS });
  const real = /^hostname (\S+)/m.exec(answer.stdout.toString())?.[1];
  return real && real !== host && !isIP(real) ? `ssh://${real}/${path}` : expanded;
}
