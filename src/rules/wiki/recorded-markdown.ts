// Recorded text is Markdown only where its writer plainly meant that. `__init__.py`, `src/**/*.py` and `C:\.cache`
// are not, and whoever copies a fix needs every character. The pages and the dashboard both read it this way.

import { Marked, Tokenizer, type Tokens } from "marked";

const OPENS_AFTER = /^$|[\s(—–]|[^\0-\u2e7f]/u;
const CLOSES_BEFORE = /^(?:[.,;:!?)]*(?:\s|$)|['’]s\b|-\p{L}|[—–]|[^\0-\u2e7f])/u;
const STARTS_AS_PROSE = /^[\p{L}\p{N}`"'“‘([*「（]/u;

function isEmphasis({ raw, text }: Tokens.Em | Tokens.Strong, before: string, after: string): boolean {
  // A single word between underscores is more likely a name in a program.
  if (raw.startsWith("_") && !/\s/.test(text)) return false;
  const isPlainlyBold =
    raw.startsWith("**") && /^[^*/]*\s[^*/]*$|[^\0-\u2e7f]/u.test(text) && STARTS_AS_PROSE.test(text);
  return (
    (OPENS_AFTER.test(before) || before === "*") &&
    (isPlainlyBold || (STARTS_AS_PROSE.test(text) && CLOSES_BEFORE.test(after)))
  );
}

/** A tokenizer that returns undefined leaves the characters as text. */
export function recordedMarkdown(): Marked {
  const standard = Tokenizer.prototype;
  return new Marked({
    tokenizer: {
      escape: () => undefined,
      def: () => undefined,
      br(source) {
        return source.startsWith("\\") ? undefined : standard.br.call(this, source);
      },
      emStrong(source, masked, before = "") {
        const token = standard.emStrong.call(this, source, masked, before);
        return token && isEmphasis(token, before, source.slice(token.raw.length, token.raw.length + 8))
          ? token
          : undefined;
      },
      del(source, masked, before) {
        return source.startsWith("~~") ? standard.del.call(this, source, masked, before) : undefined;
      },
      // `handlers[0](event)` leads nowhere.
      link(source) {
        const token = standard.link.call(this, source);
        return token && /^https?:\/\//i.test(token.href) ? token : undefined;
      },
    },
  });
}

/** An imported note is kept whole, with the YAML that it starts with. */
export function splitFrontMatter(note: string): { fields?: string; body: string } {
  const [frontMatter = "", fields] = /^---\r?\n([\s\S]*?)\r?\n---[ \t]*(?:\r?\n|$)/.exec(note) ?? [];
  return { fields, body: note.slice(frontMatter.length) };
}
