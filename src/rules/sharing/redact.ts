import { stripVTControlCharacters } from "node:util";
import { unixLines } from "../../model/text.ts";
import { findCommandSecrets } from "./command-secrets.ts";
import { ownHomePattern, shortenHomes } from "./homes.ts";
import { findNamedSecrets } from "./named-secrets.ts";
import { isExample, type SecretSpan } from "./secret-values.ts";
import { findShapedSecrets } from "./shaped-secrets.ts";

/** The rules are loaded on demand, since reading never needs them. */
async function knownSecretsIn(text: string): Promise<SecretSpan[]> {
  secretRules ??= import("./secret-rules.ts");
  return (await secretRules).findKnownSecrets(text);
}
let secretRules: Promise<typeof import("./secret-rules.ts")> | undefined;

/** Colour codes and control characters would stand between a name and its value, or inside either. */
function plain(text: string): string {
  if (!/[^\P{Cc}\n\t]/u.test(text)) return text;
  return unixLines(stripVTControlCharacters(text)).replace(/[^\P{Cc}\n\t]/gu, "");
}

/** In order, and never overlapping. Of two that overlap, the more specific finder names the kind. */
function secretsIn(text: string, known: readonly SecretSpan[]): SecretSpan[] {
  const all = [...known, ...findShapedSecrets(text), ...findCommandSecrets(text), ...findNamedSecrets(text)];
  const merged: (SecretSpan & { rank: number })[] = [];
  for (const span of all.map((each, rank) => ({ ...each, rank })).sort((a, b) => a.start - b.start)) {
    const previous = merged.at(-1);
    if (!previous || span.start >= previous.end) {
      merged.push(span);
      continue;
    }
    previous.end = Math.max(previous.end, span.end);
    if (span.rank < previous.rank) Object.assign(previous, { kind: span.kind, rank: span.rank });
  }
  return merged;
}

/** A skill teaches by example, and its examples have dummy values. */
async function secretsInSkill(text: string): Promise<SecretSpan[]> {
  const found = secretsIn(text, await knownSecretsIn(text));
  return found.filter(({ start, end }) => !isExample(text.slice(start, end)));
}

/** Removes secrets from text and writes home folders as `~`, remembering the kinds of thing it removed. */
export class Redactor {
  readonly #ownHome: RegExp;
  readonly #kinds = new Set<string>();

  constructor(home: string) {
    this.#ownHome = ownHomePattern(home);
  }

  get kinds(): string[] {
    return [...this.#kinds].sort();
  }

  async text(original: string): Promise<string> {
    const text = plain(original);
    return this.#without(secretsIn(text, await knownSecretsIn(text)), text);
  }

  async skillText(original: string): Promise<string> {
    const text = plain(original);
    return this.#without(await secretsInSkill(text), text);
  }

  /** Redacts every string of a flat object, those in its lists included. */
  async fields<Fields extends object>(fields: Fields): Promise<Fields> {
    const texts = Object.values(fields)
      .flat()
      .filter((value) => typeof value === "string");
    // A scan costs much the same whatever its length, and nearly every lesson is clean.
    const isClean = (await knownSecretsIn(plain(texts.join("\n\n")))).length === 0;
    const redact = async (value: unknown): Promise<unknown> => {
      if (Array.isArray(value)) return Promise.all(value.map(redact));
      if (typeof value !== "string") return value;
      if (!isClean) return this.text(value);
      const text = plain(value);
      return this.#without(secretsIn(text, []), text);
    };
    const redacted = { ...fields };
    for (const [key, value] of Object.entries(fields))
      Object.assign(redacted, { [key]: await redact(value) });
    return redacted;
  }

  /** For text that must not be rewritten: what in it may not be stored, and on which line. */
  async objections(text: string): Promise<{ line: number; what: string }[]> {
    const secrets = (await secretsInSkill(text)).map(({ start, kind }) => ({
      start,
      what: `a secret (${kind})`,
    }));
    const homes = [...text.matchAll(this.#ownHome)].map(({ index }) => ({
      start: index,
      what: "your home folder",
    }));
    return [...secrets, ...homes].map(({ start, what }) => ({
      line: text.slice(0, start).split("\n").length,
      what,
    }));
  }

  #without(secrets: readonly SecretSpan[], text: string): string {
    let kept = "";
    let from = 0;
    for (const { kind, start, end } of secrets) {
      this.#kinds.add(kind);
      kept += `${text.slice(from, start)}[REDACTED:${kind}]`;
      from = end;
    }
    return shortenHomes(kept + text.slice(from), this.#ownHome);
  }
}
