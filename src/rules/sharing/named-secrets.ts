import type { SecretSpan } from "./secret-values.ts";
import { isCode, isJumble, isRandom, isStandIn, isWords } from "./secret-values.ts";
import { valueAt } from "./value-extent.ts";

// Finds a secret by its name and its value together, whatever syntax stands between them.

/** How surely a name says that its value is secret. */
type Telling = "password" | "credential" | "hint";

const NAME =
  /(?<![\w-])(?:(?:API|[Aa]pi|[Aa]ccess|[Ss]ecret|[Ll]icense) [Kk]ey|[\w-]{2,80})(?![\w-])|密码|密钥|口令|令牌/g;
const MAY_TELL = /pass|pw|secret|token|cred|key|auth|sig|sess|sid|salt|pat|密|令/i;
const PASSWORD =
  /(passw(or)?d|passphrase|passcode)s?$|(store|key|ssh|db|root|bind|require)pass$|^(pass|pwd|pw|密码|口令)$/;
const CREDENTIAL = /(secret|token|credentials?|(api|access|secret|private|auth)key)$|^(密钥|令牌)$/;
const HINT = /^(keys?|auth|authorization|sig|signature|session|sessionid|sid|salt|pat|secrets|tokens|creds)$/;
/** Before `key` or `token`, these make it one that grants access. */
const GRANTS =
  /^(api|access|secret|private|master|auth|account|signing|encryption|client|license|app|admin|deploy|bearer|refresh|session|subscription|shared|bot|service)$/;
/** With one of these, the name is about a secret, or means another kind of key or token. */
const ABOUT =
  /^(files?|path|dir|name|url|uri|endpoint|type|kind|length|len|size|count|limit|budget|usage|ttl|timeout|expires|expiry|at|env|var|header|field|policy|prefix|ref|arn|stdin|version|format|method|mode|provider|source|store|error|id|ids)$/;
const OTHER_KIND =
  /^(public|pub|cache|primary|foreign|partition|sort|idempotency|pad|eos|bos|unk|max|next|page|cancellation|unexpected|host|recv|script)$/;

/** Our own mark, and the "--- PASS: TestName" of Go's tests. */
const NOT_A_NAME_AFTER = ["[REDACTED:", "--- "];

const CLOSERS = String.raw`(?:\\*["'\x60]|\*\*|\[?\]){0,3}`;
const OPENERS = String.raw`(?:\*\*[ \t]*|[bru@](?=["']))?`;
/** Syntax that can only mean "has the value". */
const ASSIGNS = new RegExp(
  `${CLOSERS}(?:${[
    String.raw`[ \t]{0,40}:[ \t]*(?:str|string|String|&str)[ \t]*=`,
    String.raw`[ \t]{0,40}(?:=>|[:?]=|=(?![=~])|:(?!:)|：|是|为)`,
    String.raw`>(?=[^<\n]{1,500}</)`,
    String.raw`,?\s{1,40}["']?value["']?[ \t]*[:=]`,
  ].join("|")})[ \t]{0,40}${OPENERS}`,
  "y",
);
/** A password may itself begin with `=`, `~` or `>`. */
const EQUALS = /=(?![=~>]=?["'])/y;
/** Syntax that may: a space, an argument list, a table, a sentence, or the next line. */
const FOLLOWS = new RegExp(
  String.raw`${CLOSERS}(?::?[ \t]*(?:[|>]-?)?\n[ \t]{1,40}|[ \t]{0,40}[,(|][ \t]{0,40}|[ \t]{1,40}(?:(?:is|was|to|of|as):?[ \t]+)?)${OPENERS}`,
  "y",
);
const QUOTED = /(\\*["'`])([^\n]{1,8000}?)(?<!\\)\1/y;
/** `&`, `;` and `,` end a value only where another setting, or nothing, comes next. */
const BARE = /(["'`]?)((?:[^\s"'`&;,<，。]|[&;,](?![\s"'&]|$|[\w .-]{1,40}=)|<(?!\/)){1,8000})/y;

export function findNamedSecrets(text: string): SecretSpan[] {
  const spans: SecretSpan[] = [];
  for (const { 0: name, index } of text.matchAll(NAME)) {
    const telling = MAY_TELL.test(name) && index >= (spans.at(-1)?.end ?? 0) ? tellingOf(name) : undefined;
    const isLabel = NOT_A_NAME_AFTER.some((before) => text.endsWith(before, index));
    if (!telling || isLabel) continue;
    const afterName = index + name.length;
    const span =
      jumbleAfter(text, afterName, name, telling) ??
      [ASSIGNS, FOLLOWS].map((syntax) => secretAfter(text, afterName, syntax, name, telling)).find(Boolean);
    if (span) spans.push(span);
  }
  return spans;
}

function wordsIn(name: string): string[] {
  return name
    .split(/[ _.\d-]+|(?<=[a-z])(?=[A-Z])/)
    .filter(Boolean)
    .map((word) => word.toLowerCase());
}

function tellingOf(name: string): Telling | undefined {
  const words = wordsIn(name);
  const at = words.findLastIndex((word) => [PASSWORD, CREDENTIAL, HINT].some((kind) => kind.test(word)));
  const word = words[at];
  if (word === undefined) return undefined;
  const before = words[at - 1] ?? "";
  if (words.slice(at + 1).some((after) => ABOUT.test(after)) || OTHER_KIND.test(before)) return undefined;
  const isLast = at === words.length - 1;
  const isVariable = name === name.toUpperCase();
  // Tests pass, and a pass has a number: the short word needs company or capitals.
  if (word === "pass")
    return /^(db|smtp|mail|admin|user|root|ftp|auth|redis)$/.test(before) || (isVariable && before)
      ? "password"
      : "hint";
  if (PASSWORD.test(word)) return isLast || isVariable ? "password" : "hint";
  if (word === "key" && GRANTS.test(before)) return isLast || isVariable ? "credential" : "hint";
  if (!CREDENTIAL.test(word))
    return words.length > 1 || !/^(keys?|session|tokens)$/.test(word) ? "hint" : undefined;
  const isQualified =
    isVariable ||
    (isLast && (GRANTS.test(before) || /key$/.test(word) || (word === "secret" && before !== "")));
  return isQualified ? "credential" : "hint";
}

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** The name is enough here, whatever the value may resemble. */
function jumbleAfter(
  text: string,
  afterName: number,
  name: string,
  telling: Telling,
): SecretSpan | undefined {
  if (telling === "hint" && !/(secret|token)$/i.test(name)) return undefined;
  const mayFollow = telling === "password" || name.startsWith("-");
  for (const syntax of [EQUALS, ASSIGNS, ...(mayFollow ? [FOLLOWS] : [])]) {
    const between = matchAt(syntax, text, afterName)?.[0];
    const value = between === undefined ? undefined : valueAt(text, afterName + between.length);
    if (value && isJumble(value.text)) return { kind: "assignment", start: value.start, end: value.end };
  }
  return undefined;
}

function secretAfter(
  text: string,
  afterName: number,
  syntax: RegExp,
  name: string,
  telling: Telling,
): SecretSpan | undefined {
  const between = matchAt(syntax, text, afterName)?.[0];
  if (between === undefined) return undefined;
  const at = afterName + between.length;
  const isFlag = name.startsWith("-");
  const quoted = matchAt(QUOTED, text, at);
  // In `TOKEN=` or "password:", the quote closes the name, and what follows it is prose.
  const isClosing = /^\\*["'`][\s,.;:)]/.test(text.slice(at, at + 4));
  const [, opening = "", whole] = quoted ?? matchAt(BARE, text, at) ?? [];
  if (whole === undefined || isClosing) return undefined;
  const value = quoted ? whole : whole.replace(/(?:[.:)\]}\\]|\*\*){1,6}$/, "");
  if (isStandIn(value) || (!quoted && isCode(whole))) return undefined;

  const isSql = quoted !== null && name === "PASSWORD";
  const isAssigned =
    syntax === ASSIGNS ||
    isFlag ||
    isSql ||
    (name === name.toUpperCase() && name.includes("_") && !isWords(value));
  // `password: required` and `token = next` are prose or code; `password=letmein` and a quoted word are values.
  const isLabelled = between.includes("**") && !/^[A-Z_]+$/.test(value);
  const isLiteral =
    (quoted !== null && (opening !== "`" || isLabelled)) || /^(=|>)$/.test(between) || /\d/.test(value);
  const start = at + opening.length;
  return isSecret(value, telling, { isAssigned, isLiteral })
    ? { kind: "assignment", start, end: start + value.length }
    : undefined;
}

function isSecret(
  value: string,
  telling: Telling,
  { isAssigned, isLiteral }: Record<"isAssigned" | "isLiteral", boolean>,
): boolean {
  if (isRandom(value)) return true;
  const isScrambled =
    value.length >= 8 && /^\S+$/.test(value) && /\d/.test(value) && /[a-z]/i.test(value) && !isWords(value);
  if (!isAssigned) return telling === "password" && isScrambled;
  if (telling === "hint") return isScrambled && value.length >= 10;
  if (value.startsWith("-")) return false;
  if (!isWords(value)) return !/\s/.test(value) || isLiteral;
  // `api_key=api_key` and "OPENAI_API_KEY" name a secret.
  const namesOne = /^[A-Za-z_]+$/.test(value) && wordsIn(value).length > 1 && tellingOf(value) !== undefined;
  return isLiteral && !namesOne && (telling === "password" || !/^\d+$/.test(value));
}
