import { codeOf, WikiSkillError } from "../model/errors.ts";
import { withoutCredentials } from "../model/remote.ts";
import { type Finished, type RunOptions, run } from "../system/process.ts";

/** A bare repository of ours. */
export interface Repo {
  dir: string;
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
}

/** Of git's variables, only these pass: they say how to reach a remote, never which repository to use. */
const CONNECTION_VARIABLE =
  /^GIT_(SSH|SSL|ASKPASS|PROXY|HTTP|CONFIG_(?!PARAMETERS)|EXEC_PATH|ALLOW_PROTOCOL)/i;

const OUR_CONFIG = [
  "core.hooksPath=/dev/null",
  "core.fsync=all",
  "core.fsyncMethod=fsync",
  "core.ignoreCase=false",
  "core.quotePath=false",
  "core.longpaths=true",
  "gc.autoDetach=false",
  "maintenance.auto=false",
].flatMap((setting) => ["-c", setting]);

/** Gemini CLI passes on a variable that is not set as "", which git would run in place of ssh. */
function isBlankSsh(name: string, value: string | undefined): boolean {
  return name.startsWith("GIT_SSH") && !value;
}

/** Runs git with the user's configuration, for their credentials and their name. */
export async function gitAsUser(args: readonly string[], options: RunOptions): Promise<Finished> {
  const inherited = Object.entries(options.env).filter(
    ([name, value]) => !/^GIT_/i.test(name) || (CONNECTION_VARIABLE.test(name) && !isBlankSsh(name, value)),
  );
  const env = {
    ...Object.fromEntries(inherited),
    LC_ALL: "C",
    GIT_DEFAULT_REF_FORMAT: "files",
    GIT_TERMINAL_PROMPT: "0",
    GCM_INTERACTIVE: "never",
    SSH_ASKPASS_REQUIRE: "never",
  };
  try {
    return await run("git", [...OUR_CONFIG, ...args], { ...options, env });
  } catch (cause) {
    if (codeOf(cause) !== "ENOENT") throw cause;
    throw new WikiSkillError("git-missing", "git is not on PATH. Install git 2.36 or later.", { cause });
  }
}

/** Runs git on our repository, out of reach of the user's configuration. The caller judges the exit code. */
export function tryGit(repo: Repo, args: readonly string[], input?: RunOptions["input"]): Promise<Finished> {
  const env = {
    ...repo.env,
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CONFIG_COUNT: "0",
  };
  return gitAsUser(["--git-dir", repo.dir, "--literal-pathspecs", ...args], {
    env,
    input,
    signal: repo.signal,
  });
}

export async function git(repo: Repo, args: readonly string[], input?: RunOptions["input"]): Promise<Buffer> {
  const finished = await tryGit(repo, args, input);
  if (finished.code !== 0) throw gitFailure(repo, args, finished);
  return finished.stdout;
}

export function gitFailure(repo: Repo, args: readonly string[], { stderr }: Finished): WikiSkillError {
  const command = args.find((word) => /^[a-z-]{2,}$/.test(word) && word !== "-c");
  return new WikiSkillError(
    "git-failed",
    `git ${command} failed in ${repo.dir}: ${complaintIn(stderr)}. Run \`wikiskill doctor\`.`,
  );
}

/** What git objected to, without its progress and hints. */
export function complaintIn(output: string): string {
  const lines = withoutCredentials(output)
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter(
      (line) =>
        line &&
        !/^(hint:|To |Done$|Please make sure|and the repos)|\d+% \(|objects: |Total \d|Delta comp/.test(line),
    );
  return lines.slice(-4).join(" ").replace(/\.$/, "") || "it gave no reason";
}
