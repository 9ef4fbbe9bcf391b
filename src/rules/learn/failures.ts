import { digest } from "../../model/ids.ts";
import { oneLine } from "../../model/text.ts";
import { complaintsIn } from "../search/failures/lines.ts";
import { messageIn } from "../search/failures/signature.ts";

const EXCERPT_CHARS = 160;

/** These say something about one machine's set-up, and nothing that another agent could learn from. */
const NEVER_LEARNED =
  /missing_credential|no api key|api key.*(missing|not set|required)|not (configured|logged in|authenticated)|(missing|no|invalid|bad) credentials|could not read (username|password)|unable to locate credentials|\(publickey|\b401\b.*unauthori[sz]ed|sandbox|command not found|: not found$|is not recognized as|spawn \S+ enoent|未找到命令|不是内部或外部命令/im;

/** The first that matches names the class. Each asks for a phrase, since single words misclassify. */
const CLASSES: readonly [name: string, RegExp, advice: string][] = [
  ["unknown-tool", /unknown[_ ]tool/i, "Call only the tools that the session lists."],
  [
    "output-schema",
    /tool_output_error|invalid_tool_output/i,
    "The tool's result broke its own schema; report that.",
  ],
  [
    "invalid-arguments",
    /invalid_args|missing required|invalid (type|argument)|(unknown|unrecognized|invalid) option/i,
    "Check the arguments against the tool's help.",
  ],
  [
    "concurrent-write",
    /stale version|(changed|modified) since|merge conflict|non-fast-forward|fetch first/i,
    "Read the current state, then apply the change again.",
  ],
  [
    "network",
    /econn(refused|reset)|enotfound|fetch failed|could not (resolve|connect)|connection (refused|reset)|proxy error/i,
    "Check the address, and that the service is up.",
  ],
  ["timeout", /timed out|etimedout/i, "Split the work, or run it in the background."],
  [
    "syntax",
    /syntax ?error|parse error|unexpected token/i,
    "Check generated code with a parser before running it.",
  ],
  ["encoding", /unicode(de|en)codeerror|invalid utf-?8|乱码/i, "Name the encoding when reading and writing."],
  [
    "missing-path",
    /enoent|fs_not_found|no such file|cannot find (module|the path)/i,
    "List the folder before naming a path in it.",
  ],
];

export interface Failure {
  /** The same for each recurrence, whatever names and numbers it holds. */
  signature: string;
  class: string;
  excerpt: string;
}

/** Undefined for a failure that is never learned, or that says too little to be told from others. */
export function classify(action: string, redacted: string): Failure | undefined {
  const terms = NEVER_LEARNED.test(redacted) ? undefined : messageIn(redacted);
  if (!terms) return undefined;
  return {
    signature: digest(`${action}\n${terms}`, 12),
    class: CLASSES.find(([, phrase]) => phrase.test(redacted))?.[0] ?? "other",
    excerpt: oneLine(complaintsIn(redacted)).slice(0, EXCERPT_CHARS),
  };
}

export function adviceFor(failureClass: string): string {
  return CLASSES.find(([name]) => name === failureClass)?.[2] ?? "Find the cause before trying again.";
}
