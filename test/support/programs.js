import { spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));
export const FIXTURES = join(PROJECT, "test", "fixtures");
export const CLI = join(PROJECT, "dist", "cli.js");

export function run(command, args, { input = "", ...options } = {}) {
  return new Promise((resolve, reject) => {
    const child = spawn(command, args, options);
    const result = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        result[stream] += text;
      });
    }
    child.stdin.on("error", () => {}).end(input);
    child.on("error", reject).on("close", (code) => resolve({ code, ...result }));
  });
}

export async function succeed(command, args, options) {
  const { code, stdout, stderr } = await run(command, args, options);
  if (code !== 0) throw new Error(`${command} ${args.join(" ")} exited with ${code}:\n${stdout}\n${stderr}`);
  return stdout;
}

/** An environment with none of the developer's tokens, proxies or git configuration. */
export function cleanEnv(home) {
  const { PATH, SystemRoot, PATHEXT } = process.env;
  mkdirSync(join(home, "tmp"), { recursive: true });
  const tmp = join(home, "tmp");
  return {
    PATH,
    SystemRoot,
    PATHEXT,
    HOME: home,
    USERPROFILE: home,
    TMPDIR: tmp,
    TEMP: tmp,
    GH_CONFIG_DIR: tmp,
    GIT_CONFIG_NOSYSTEM: "1",
  };
}

export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

/** The variables that move a Node program's clock. */
export function daysAhead(days) {
  return {
    NODE_OPTIONS: `--import=${new URL("clock.js", import.meta.url)}`,
    CLOCK_SKEW_MS: String(days * 86_400_000),
  };
}
