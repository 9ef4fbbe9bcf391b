// Saves the sessions as Claude Code's transcripts, and compares what `mine` finds with their labels.

import { join } from "node:path";
import { writeFiles } from "../../test/support/programs.js";
import { claudeTranscript } from "../../test/support/transcripts.js";
import { countOf, newMachine, rowsIn } from "./store.js";

const LEAST_SESSIONS = 3;
const LEAST_SHARE = 0.6;

export async function mining({ folder, world, explain }) {
  const sessions = rowsIn(join(folder, "sessions.jsonl.gz"));
  const machine = newMachine(world);
  for (const [day, { project, steps }] of sessions.entries())
    writeFiles(
      machine.home,
      claudeTranscript({ id: `session-${day}`, cwd: machine.folder(project), day, steps }),
    );
  const { candidates, repeating } = await machine.json("mine");

  const kinds = kindsIn(sessions);
  // A candidate is of a kind if its line is one that the labels quote for that kind.
  const isOf = (kind, { error }) =>
    kind.errors.some((quoted) => quoted.includes(error) || error.includes(quoted));
  for (const candidate of candidates) {
    const kind = kinds.find((each) => isOf(each, candidate));
    explain(candidate.sessions, kind ? `${kind.name} (${kind.sessions.size})` : "no label", candidate.error);
  }
  const common = kinds.filter((kind) => kind.sessions.size >= LEAST_SESSIONS);
  const isFound = (kind) =>
    candidates.some(
      (candidate) => isOf(kind, candidate) && candidate.sessions >= LEAST_SHARE * kind.sessions.size,
    );
  for (const kind of common.filter((each) => !isFound(each)))
    explain("missed", kind.name, kind.sessions.size);
  return {
    kinds: common.length,
    found: countOf(common, isFound),
    candidates: candidates.length,
    labelledInTopTen: countOf(candidates.slice(0, 10), (candidate) =>
      kinds.some((kind) => isOf(kind, candidate)),
    ),
    repeating,
  };
}

function kindsIn(sessions) {
  const kinds = new Map();
  for (const session of sessions) {
    for (const [name, { errorDescription }] of session.steps.flatMap(({ meets = {} }) =>
      Object.entries(meets),
    )) {
      const kind = kinds.get(name) ?? { name, errors: [], sessions: new Set() };
      kind.errors.push(errorDescription);
      kind.sessions.add(session);
      kinds.set(name, kind);
    }
  }
  return [...kinds.values()];
}
