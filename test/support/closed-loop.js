import { lesson } from "./lessons.js";

/** A project, its lessons and a session's commands, in which every real agent must be told the same three things. */
export const CLOSED_LOOP = {
  files: {
    "migrate.sh": 'echo "fatal: the ledger daemon refused the migration lease for orders"; exit 3',
    "check.sh": "echo 19 passed",
    "report.sh":
      '[ -n "$REPORT_DIR" ] || { echo "Error: the environment variable REPORT_DIR is not set"; exit 1; }',
  },
  lessons: [
    lesson({
      patternId: "migration-lease",
      title: "The ledger daemon refuses a migration lease",
      errorDescription: "fatal: the ledger daemon refused the migration lease for billing",
    }),
    lesson({
      patternId: "stale-copy",
      title: "The checks pass against the installed copy",
      general: "Run `FROM_SOURCE=1 sh check.sh`.",
      commands: ["sh check.sh"],
    }),
  ],
  /** Each command, with the one thing that it brings. */
  steps: [
    ["sh migrate.sh | tail -5", "note"],
    ["FROM_SOURCE=1 sh check.sh", undefined],
    ["sh check.sh", "warning"],
    ["sh report.sh || true", undefined],
    ["REPORT_DIR=out sh report.sh", "ask"],
  ],
};

const TOLD = {
  note: /matches this failure.{0,80}\[migration-lease\]/gs,
  warning: /about the command that you just ran.{0,80}\[stale-copy\]/gs,
  ask: /now works.{0,200}REPORT_DIR is not set.{0,300}wikiskill_record/gs,
};

/** For each request after the first, which holds the whole conversation so far: what it has that the one before lacked. */
export function newlyToldIn(requests) {
  const times = (text, kind) => text.match(TOLD[kind])?.length ?? 0;
  return requests.slice(1).map(
    (text, before) =>
      Object.keys(TOLD)
        .filter((kind) => times(text, kind) > times(requests[before], kind))
        .join() || undefined,
  );
}
