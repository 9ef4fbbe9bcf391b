import type { SecretSpan } from "./secret-rules.ts";

/** A match is group 1, which stays, then group 2, the secret. */
const RULES: readonly {
  kind: string;
  pattern: RegExp;
  isSecret?: (value: string, lead: string) => boolean;
}[] = [
  {
    kind: "private-key",
    pattern:
      /()(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\n)+[\w+/=:,\s\\-]{40,}?(?:-----END [A-Z ]+-----|$|(?=[^\w+/=:,\s\\-])))/g,
  },
  { kind: "url-password", pattern: /(:\/\/[^\s/:@[]{0,200}:)([^\s/]{1,500})(?=@)/g, isSecret: isLiteral },
  { kind: "url-password", pattern: /(https?:\/\/)([\w-]{20,500})(?=@)/g },
  {
    kind: "url-password",
    pattern: /(\bcurl\b[^\n]{0,200}?\s(?:-u|--user)[ =]["']?[^\s:"']+:)([^\s"']+)/g,
    isSecret: isLiteral,
  },
  { kind: "assignment", pattern: /(\bcookie:[^\n]{0,200}?\b\w*(?:session|sid|auth)\w*=)([\w%.+/=-]{16,})/gi },
  {
    kind: "bearer-token",
    pattern: /(\bbearer\s+|\bauthorization["']?\s*[:=]\s*["']?(?:basic|token)\s+)([\w.~+/=-]{8,})/gi,
    isSecret: (value) => isLiteral(value) && !isWords(value),
  },
  { kind: "jwt", pattern: /()(\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})/g },
  {
    kind: "api-key",
    pattern:
      /()(\bsk-(?:[A-Za-z0-9]{24,}|(?:proj|ant|svcacct)-[\w-]{24,})|\bpypi-AgE[\w-]{50,}|\b[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|\bAIza[\w-]{35})/g,
  },
  {
    kind: "assignment",
    pattern:
      /((?:passw(?:or)?d|passphrase|[_-]pwd|[_-]pass|secret|token|credentials?|(?:api|access|secret|private|auth|account|signing|encryption)[_-]?key|密码|密钥|口令)(?:\\?["'])?(?:[ \t]*(?:=>|:=|=(?!=)|:(?!:)|：)[ \t]*)|--(?:password|token|api-key|secret)[ \t]+)("[^"\n]+"|'[^'\n]+'|\\"[^"\n]+"|[^\s"'`,;&，。]+)/gi,
    isSecret: isAssignedSecret,
  },
];

/** Not a variable, a template, or a stand-in such as `<token>`, `***` or `YOUR_KEY`. */
function isLiteral(value: string): boolean {
  return !/^(\$[{(A-Za-z_]|\{|%\w+%|<|\[|\*+$|x{3,}$|\.\.\.|…|your[_-])/i.test(value);
}

function isWords(value: string): boolean {
  return /^(?:[A-Z]?[a-z]{1,15}(?:[-_ ][a-z]{1,15})*|[A-Z]{1,15}(?:_[A-Z]{1,15})*|\p{Script=Han}.*)[.:!?)]*$/u.test(
    value,
  );
}

function isAssignedSecret(assigned: string, lead: string): boolean {
  const value = assigned.replace(/^\\?["']|\\?["']$/g, "");
  if (value.length < 4 || !isLiteral(value) || /^(true|false|null|none|undefined)\b/i.test(value))
    return false;
  if (value !== assigned) return true;
  const isCode = /^[a-z_]+(\.[a-z_]+)*[([]|^(process\.env|os\.environ|env|secrets|config|this|self)\./i.test(
    value,
  );
  // `password=letmein` sets a value; `password: required` and `token = next` are prose or code.
  return !isCode && (/\S=$/.test(lead) || !isWords(value));
}

// Matches only where a path begins, so that a URL's /home/page stays.
const HOME_FOLDER =
  /(?:(?<=file:\/\/)|(?<![\w./~-]))(?:\/(?:home|Users)\/|\/?[A-Za-z]:(?:\\{1,2}|\/)Users(?:\\{1,2}|\/))[\p{L}\p{N}_.-]*[\p{L}\p{N}]/gu;

function shortenHomes(text: string, home: string): string {
  const spellings = [home, home.replaceAll("\\", "/"), home.replaceAll("\\", "\\\\")];
  const own = spellings.map((path) => path.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
  const ownHome = new RegExp(`(?:(?<=file://)|(?<![\\w./~-]))(?:${own})(?![\\w-])`, "g");
  return (home.length > 3 ? text.replace(ownHome, "~") : text).replace(HOME_FOLDER, "~");
}

let secretRules: Promise<typeof import("./secret-rules.ts")> | undefined;

/** The rules are loaded on demand, since reading never needs them. */
async function knownSecretsIn(text: string): Promise<SecretSpan[]> {
  secretRules ??= import("./secret-rules.ts");
  return (await secretRules).findKnownSecrets(text);
}

/** Removes secrets from text and writes home folders as `~`, remembering the kinds of thing it removed. */
export class Redactor {
  readonly #home: string;
  readonly #kinds = new Set<string>();

  constructor(home: string) {
    this.#home = home;
  }

  get kinds(): string[] {
    return [...this.#kinds].sort();
  }

  async text(original: string): Promise<string> {
    return this.#without(await knownSecretsIn(original), original);
  }

  #without(known: readonly SecretSpan[], original: string): string {
    let text = original;
    for (const { kind, start, end } of known.toReversed())
      text = text.slice(0, start) + this.#mark(kind) + text.slice(end);
    for (const { kind, pattern, isSecret } of RULES) {
      text = text.replace(pattern, (match, lead: string, value: string) =>
        isSecret?.(value, lead) === false ? match : lead + this.#mark(kind),
      );
    }
    return shortenHomes(text, this.#home);
  }

  /** Redacts every string field of a flat object. */
  async fields<Fields extends object>(fields: Fields): Promise<Fields> {
    const redacted = { ...fields };
    const texts = Object.entries(fields).filter(([, value]) => typeof value === "string");
    // A scan costs much the same whatever its length, and nearly every lesson is clean.
    const isClean = (await knownSecretsIn(texts.map(([, value]) => value).join("\n\n"))).length === 0;
    for (const [key, value] of texts)
      Object.assign(redacted, { [key]: isClean ? this.#without([], value) : await this.text(value) });
    return redacted;
  }

  #mark(kind: string): string {
    this.#kinds.add(kind);
    return `[REDACTED:${kind}]`;
  }
}
