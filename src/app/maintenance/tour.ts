import { join } from "node:path";
import { readTexts } from "../../git/objects.ts";
import { REFS } from "../../store/records/branches.ts";
import { Checkout } from "../../store/records/checkout.ts";
import { scratchFolder } from "../../system/disk.ts";
import { compileStore } from "../lessons/compile.ts";
import { brief, search } from "../lessons/read.ts";
import { record } from "../lessons/record.ts";
import { openMachine } from "../machine/machine.ts";
import type { MachineOptions } from "../machine/options.ts";
import { recall } from "../sessions/trials.ts";
import { propose } from "../skills/propose.ts";

export interface TourStep {
  title: string;
  /** The command that does the same. */
  command: string;
  lines: string[];
}

const LESSONS = [
  {
    patternId: "stale-lockfile",
    kind: "failure",
    title: "npm ci rejects a lockfile that was not regenerated",
    errorDescription:
      "npm error `npm ci` can only install packages when your package.json and package-lock.json are in sync.",
    rootCause: "package.json was edited by hand, and only npm install rewrites the lockfile.",
    general: "Change dependencies through the package manager, and commit both files together.",
    when: "Adding, removing or bumping a dependency",
    evidence: "Reproduced with NPM_TOKEN=t0ur-0nly-n0t-real npm ci",
  },
  {
    patternId: "edit-from-memory",
    kind: "failure",
    title: "A patch fails because the file changed since it was read",
    rootCause: "A formatter rewrote the file between the read and the edit.",
    general: "Read the target again after any tool that writes.",
  },
  {
    patternId: "powershell-encoding",
    kind: "failure",
    title: "PowerShell 重定向后中文变成乱码",
    rootCause: "Windows PowerShell 5 的 > 默认写 UTF-16。",
    general: "写文件时显式指定 UTF-8，写完读回核对。",
  },
];

const REPEATS = { "stale-lockfile": 8, "edit-from-memory": 5, "powershell-encoding": 4 };
const FAILURE =
  "npm error code EUSAGE\nnpm error `npm ci` can only install packages when your package.json and package-lock.json or npm-shrinkwrap.json are in sync.";

/** Runs the real operations in a scratch store, which it leaves for a look around. The user's own is not touched. */
export async function tour(options: MachineOptions): Promise<{ ok: true; root: string; steps: TourStep[] }> {
  const folder = await scratchFolder();
  const root = join(folder, "store");
  const machine = openMachine({ ...options, root });
  const caller = { host: "tour", cwd: folder };
  const steps: TourStep[] = [];
  const step = (title: string, command: string, ...lines: (string | undefined)[]): void => {
    steps.push({ title, command, lines: lines.flatMap((text) => text?.trimEnd().split("\n") ?? []) });
  };

  const first = await record(
    machine,
    caller,
    LESSONS.map((value) => ({ value })),
  );
  step(
    "An agent records three lessons",
    "wikiskill record --file lessons.jsonl",
    `${first.ids.length} records, one commit.`,
    first.warning,
  );
  step("The gate is shut", "wikiskill propose status", (await propose(machine, caller, {})).reason);

  const repeats = Object.entries(REPEATS).flatMap(([patternId, times]) =>
    Array.from({ length: times }, (_, index) => ({
      value: { patternId, again: true, sessionId: `session-${index}` },
    })),
  );
  const again = await record(machine, caller, repeats);
  step(
    "Other agent sessions meet the same problems",
    "wikiskill record --pattern-id stale-lockfile --again",
    `${again.ids.length} more records.`,
  );

  const compiled = await compileStore(machine, false);
  step(
    "The records compile into a wiki",
    "wikiskill compile",
    `${compiled.records} records, ${compiled.changed} pages.`,
  );
  for (const query of ["dependency lockfile", "乱码"]) {
    const [best] = (await search(machine, caller, query)).results;
    step("Search", `wikiskill search "${query}"`, `${best?.patternId}: ${best?.title}`);
  }
  step(
    "A known failure brings back its fix",
    "npm ci 2>&1 | wikiskill recall",
    (await recall(machine, caller, FAILURE)).results[0]?.general,
  );
  step("A new agent session is briefed", "wikiskill brief", (await brief(machine, caller)).text);

  const drafted = await propose(machine, caller, { action: "draft" });
  const figures = `${drafted.records} lessons, ${drafted.scenes} patterns, ${drafted.maxRepeat} sessions: ${drafted.reason}.`;
  step(
    "The gate opens, and a skill is drafted",
    "wikiskill propose draft",
    figures,
    " ",
    drafted.proposal?.text,
  );

  await compileStore(machine, false);
  await Checkout.create(folder, await readTexts(machine.repo, REFS.local, ["knowledge"]));
  step(
    "Where to look",
    `git --git-dir "${machine.repo.dir}" log --stat`,
    `The wiki is in ${join(folder, "knowledge", "index.md")}`,
    "No skill is installed: only a person publishes one. To be that person, set",
    `WIKISKILL_HOME=${root} and WIKISKILL_SKILLS_DIR=${join(folder, "skills")}`,
    "and run `wikiskill review` (in a clone, `node dist/cli.js review`).",
  );
  return { ok: true, root, steps };
}
