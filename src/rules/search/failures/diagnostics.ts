// Compilers and linters print a place, a message and the name of the rule that was broken. The rule says which
// failure it is better than the message does, since one rule has many messages, and they quote the code.

/** `a.go:3:9:`, `a.ts(3,9):`, or under a file's heading, `3:9  error`. A line that starts with a code gives it later. */
const PLACE =
  /\.\w+(?::\d+(?::\d+)?|\(\d+, ?\d+\)):? (?:- )?|^\s*\d+:\d+\s+(?=error|warn)|^(?=[A-Z]{1,4}\d{3,4} (?:\[\*\] )?[A-Z`])/;
const SEVERITY = /^\s*(?:(?:error|warning|warn|note|info|[A-Z]):?\s+)?(?:\[\w+\] )?/;
/** `(errcheck)`, `[-Wshadow]`, or in a column of its own, `no-undef`. An exception's class is no rule. */
const TAG = /(?: [([]([-@]?[a-z][\w@/.,=+-]+)[)\]]|\s{2}(@?[a-z][\w/-]+))(?<!(?:Error|Exception)\)?)\s*$/i;
const PATH_AT_END = /\/[\w-]*\.\w+[)\]]?\s*$/;
/** `F401`, `TS2322:`, `Style/GuardClause:` or `lint/style/useConst`. */
const CODE = /^([A-Z]{1,4}\d{3,5})\b|^([A-Z]\w+\/[A-Z]\w+):|^(lint\/\w+\/\w+)/;
/** Where a tool has many checks and tags them all with its own name, the check comes first. */
const CHECK = /^([\w-]+): /;

/** The names of the rule that a line reports, in lower case. Empty if it is no diagnostic, or names none. */
export function ruleOf(line: string): string[] {
  const place = PLACE.exec(line);
  if (!place) return [];
  const message = line.slice(place.index + place[0].length).replace(SEVERITY, "");
  const tag = PATH_AT_END.test(message) ? undefined : captured(TAG, message);
  const check = captured(CODE, message) ?? (tag && captured(CHECK, message));
  return [check, tag].flatMap((name) => (name ? [name.toLowerCase()] : []));
}

function captured(pattern: RegExp, text: string): string | undefined {
  return pattern.exec(text)?.slice(1).find(Boolean);
}
