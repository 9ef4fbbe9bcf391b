import { chmodSync, existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { PROJECT, writeFiles } from "./programs.js";

/** Puts a stand-in for these agents first on the machine's PATH. The first rule whose `when` is in its task applies. */
export function standInAgents(machine, rules = [], names = ["claude", "gemini"]) {
  const folder = machine.folder("stand-ins");
  for (const name of names) {
    const line = `"${process.execPath}" "${join(PROJECT, "test", "support", "stand-in-agent.js")}" "${folder}" ${name}`;
    writeFiles(folder, { [name]: `#!/bin/sh\nexec ${line} "$@"\n`, [`${name}.cmd`]: `@${line} %*\r\n` });
    chmodSync(join(folder, name), 0o755);
  }
  machine.env.PATH = [folder, machine.env.PATH].join(delimiter);
  const log = join(folder, "log.jsonl");
  const rows = () => (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n").map(JSON.parse) : []);
  const agents = {
    follow: (next) => writeFiles(folder, { "plan.json": JSON.stringify(next) }),
    runs: () => rows().filter(({ task }) => task !== undefined),
    replies: () => rows().flatMap(({ reply }) => reply ?? []),
  };
  agents.follow(rules);
  return agents;
}

/** In a conversation of `hooks.js`: a program is missing, and another does its work. Nothing is recorded. */
export async function getPast(talk, missing = "python") {
  await talk.fail(`${missing} tools/report.py`, `bash: line 1: ${missing}: command not found`);
  await talk.succeed("python3 tools/report.py");
}
