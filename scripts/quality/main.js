// node scripts/quality/main.js DATA_FOLDER [SET...] [--misses] [--meaning] [--project NAME]
// Scores the built program. The methods, the data's sources and the latest figures are in docs/quality.md.

import { parseArgs } from "node:util";
import { setup as bundle } from "../../test/support/bundle.js";
import { World } from "../../test/support/world.js";
import { buildLogs } from "./build-logs.js";
import { lookAlikes, renamedErrors } from "./errors.js";
import { mining } from "./mining.js";
import { duplicates, tasksIn, typed, typedForNotes } from "./requests.js";
import { sessions } from "./sessions.js";

const SETS = {
  "build-logs": buildLogs,
  "look-alikes": lookAlikes,
  "renamed-errors": renamedErrors,
  duplicates,
  tasks: tasksIn(["lessons"], "tasks.jsonl"),
  "tasks-among-memories": tasksIn(["lessons", "memories"], "tasks.jsonl"),
  "tasks-desktop": tasksIn(["tasks-desktop/lessons"], "tasks-desktop/tasks.jsonl"),
  "tasks-chinese": tasksIn(["tasks-chinese/lessons"], "tasks-chinese/tasks.jsonl"),
  "tasks-no-latin": tasksIn(["tasks-chinese/lessons"], "tasks-chinese/tasks-no-latin.jsonl"),
  typed,
  "typed-for-notes": typedForNotes,
  sessions,
  mining,
};

const { values: flags, positionals } = parseArgs({
  options: { misses: { type: "boolean" }, meaning: { type: "boolean" }, project: { type: "string" } },
  allowPositionals: true,
});
const [folder, ...named] = positionals;
if (!folder || named.some((name) => !(name in SETS))) {
  console.error(`Give the data's folder, then any of these sets: ${Object.keys(SETS).join(", ")}.`);
  process.exit(2);
}

bundle();
const explain = flags.misses ? console.error : () => {};
for (const name of named.length > 0 ? named : Object.keys(SETS)) {
  const world = new World();
  try {
    console.log(name, JSON.stringify(await SETS[name]({ ...flags, folder, world, explain })));
  } finally {
    await world.end();
  }
}
