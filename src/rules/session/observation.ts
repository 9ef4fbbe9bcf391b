// What one tool call shows, whichever host reported it or transcript holds it.

import { distinct } from "../../model/collections.ts";
import type { Symptom } from "../../model/session.ts";
import type { ToolCall } from "../../model/session-events.ts";
import { complaintsIn, LONGEST_LINE, linesOf } from "../search/failures/lines.ts";
import type { SimpleCommand } from "./commands.ts";
import { changesFiles, commandsIn, filesReadBy, runsSomething } from "./commands.ts";
import { symptomOf, symptomsIn } from "./symptoms.ts";

const CHECKS_STYLE =
  /lint|fmt\b|(?<![\w-])(format|style|clippy|vet|prettier|ruff|flake8|rubocop|biome|pre-commit)\b/i;
/** Git repeats a commit's subject after its hash, and a subject may name any error. */
const COMMIT_SUBJECT = /^(\[\S+ (\S+ )?|HEAD is now at |[* ] \S+ +)?(?=[a-f]*\d)[\da-f]{7,40}\]? .*$/gm;
/** As in `make > log 2>&1 || true`: neither the output nor the exit code is left to see. */
const HIDES_ITS_RESULT = /\s&?>>? ?[\w./~-]+( 2>&1)? ?(;|\|\|) ?(true|echo [\w "'.]*)$/;

export interface Observation {
  /** The parts of a shell command. */
  commands: SimpleCommand[];
  /** The output in which to look for known failures. Empty if the call only read something. */
  searched: string;
  symptoms: Symptom[];
  /** A command has run to its end, and shows no failure. */
  hasPassed: boolean;
  isEdit: boolean;
  /** The files that it read or changed. */
  files: string[];
}

export function observe({ command, outcome, output, files = [], isEdit = false }: ToolCall): Observation {
  const hasFailed = outcome === "failed";
  if (command === undefined) {
    const symptoms = hasFailed ? [symptomOf(complaintsIn(output).slice(0, LONGEST_LINE))] : [];
    return {
      commands: [],
      searched: hasFailed ? output : "",
      symptoms,
      hasPassed: false,
      isEdit: isEdit && !hasFailed,
      files: hasFailed ? [] : [...files],
    };
  }

  const commands = commandsIn(command);
  const runs = commands.filter(runsSomething);
  const onlyReads = runs.length === 0 && commands.length > 0;
  const printed =
    runs.length > 0 && commands.some(({ program }) => program === "git")
      ? output.replace(COMMIT_SUBJECT, "")
      : output;
  const searched =
    outcome === "started" ? "" : onlyReads ? complaintsOf(commands, output, hasFailed) : printed;
  const isUndecided =
    runs.length > 0 && (runs.every(({ isInBackground }) => isInBackground) || HIDES_ITS_RESULT.test(command));
  const checksStyle =
    runs.length > 0 &&
    runs.every(({ program, args }) => CHECKS_STYLE.test([program, ...args.slice(0, 2)].join(" ")));
  // `grep` fails when it finds nothing, and then has nothing to say.
  const symptoms = onlyReads
    ? symptomsIn(searched, searched !== "").map(asReadersOwn)
    : symptomsIn(searched, hasFailed, checksStyle);
  return {
    commands,
    searched,
    symptoms,
    hasPassed: outcome === "succeeded" && symptoms.length === 0 && !isUndecided,
    isEdit: commands.some(changesFiles),
    files: hasFailed ? [] : distinct([...files, ...filesReadBy(commands)]),
  };
}

/** What the readers or the shell say of themselves, apart from the text that is being read. */
function complaintsOf(readers: readonly SimpleCommand[], output: string, hasFailed: boolean): string {
  if (!hasFailed) return "";
  const speakers = [...readers.map(({ program }) => program), "bash", "sh", "zsh", "(eval)", "fatal"];
  const speakerOf = (line: string): string =>
    line
      .slice(0, line.indexOf(":"))
      .trimEnd()
      .replace(/^\S*\//, "");
  return linesOf(output)
    .filter((line) => speakers.includes(speakerOf(line)))
    .join("\n");
}

/** A reader fails over a mistyped path, unless it is another build than the agent expected, such as BSD's `sed`. */
function asReadersOwn(symptom: Symptom): Symptom {
  return symptom.source === "unknown" ? { ...symptom, source: "slip" } : symptom;
}
