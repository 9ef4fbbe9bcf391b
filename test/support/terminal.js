import { spawn } from "node:child_process";
import { CLI } from "./programs.js";

/** Runs the CLI on a real pseudo-terminal, typing each answer once its prompt has appeared. */
export function atTerminal(machine, words, answers = []) {
  const command = [process.execPath, CLI, ...words].map((word) => `'${word}'`).join(" ");
  const child = spawn("script", ["--quiet", "--return", "--command", command, "/dev/null"], {
    cwd: machine.cwd,
    env: machine.env,
  });
  let screen = "";
  let answered = 0;
  child.stdout.setEncoding("utf8").on("data", async (text) => {
    screen += text;
    if (screen.split(/\[s\]kip\?|\[y\/N\]/).length - 1 <= answered) return;
    const answer = answers[answered++] ?? "";
    child.stdin.write(`${typeof answer === "function" ? await answer() : answer}\r`);
  });
  return new Promise((resolve, reject) =>
    child.on("error", reject).on("close", (code) => resolve({ code, screen })),
  );
}
