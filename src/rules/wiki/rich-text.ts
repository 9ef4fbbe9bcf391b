import { Lexer, type MarkedToken, parse, type Token, type Tokens } from "marked";
import { oneLine, printable } from "../../model/text.ts";
import { atLineStart, fenced, flattened, inline, table, uninline } from "./markdown.ts";
import { recordedMarkdown } from "./recorded-markdown.ts";
import { isNestedTooDeeply, isUnruly } from "./unruly.ts";

// Recorded Markdown, written again from its parse. Lists, emphasis, tables and code stay what they are.
// Whatever could load something, hide something or leave its place comes out as plain text.

const recorded = recordedMarkdown();

const MAY_HOLD_MARKUP = /[\n*_`[<~\\]|^[-+#>\d]/;

/** marked types its tokens loosely to allow for extensions, and none is in use. */
function known(tokens: readonly Token[] = []): MarkedToken[] {
  return tokens as MarkedToken[];
}

/** The blocks of a text, with what is inside each left unparsed. */
export function blockTokensOf(markdown: string): MarkedToken[] {
  return isNestedTooDeeply(markdown)
    ? [{ type: "code", raw: markdown, text: markdown }]
    : known(new Lexer().blockTokens(markdown, []));
}

export function languageOf({ lang = "" }: Tokens.Code): string {
  const [language = ""] = /^[\w+#-]{1,20}/.exec(lang.toLowerCase()) ?? [];
  // A forge runs a renderer on these.
  return /^(mermaid|math|geojson|topojson|stl|plantuml)$/.test(language) ? "text" : language;
}

/** Recorded text as blocks of Markdown. */
export function rich(text: string): string {
  if (!MAY_HOLD_MARKUP.test(text)) return inline(text);
  return isUnruly(text) ? fenced(text) : blocks(recorded.lexer(text));
}

/** Recorded text as one line of Markdown, with its emphasis and code. */
export function richLine(text: string): string {
  if (!MAY_HOLD_MARKUP.test(text) || isUnruly(text)) return inline(text);
  return line(Lexer.lexInline(flattened(text), recorded.defaults));
}

/** Recorded text as one item of a list. */
export function richItem(text: string, marker = "- "): string {
  return item(marker, rich(text));
}

/** One line without emphasis or links. Code keeps its backticks. */
export function plainText(markdown: string): string {
  const textOf = (token: MarkedToken): string => {
    return "tokens" in token && token.tokens ? known(token.tokens).map(textOf).join("") : token.raw;
  };
  return isUnruly(markdown)
    ? oneLine(markdown)
    : known(Lexer.lexInline(oneLine(markdown), recorded.defaults))
        .map(textOf)
        .join("");
}

function blocks(tokens: readonly Token[], gap = "\n\n"): string {
  return known(tokens).map(block).filter(Boolean).join(gap);
}

function block(token: MarkedToken): string {
  switch (token.type) {
    case "space":
    case "hr":
    case "checkbox":
      return "";
    case "code":
      return fenced(token.text, languageOf(token) || "text");
    case "heading":
      // The page's own headings must stay the only ones.
      return token.text && `**${inline(plainText(token.text))}**`;
    case "blockquote":
      return blocks(token.tokens).replace(/^/gm, "> ");
    case "list":
      return list(token);
    case "table": {
      const cells = (row: Tokens.TableCell[]): string[] =>
        row.map((cell) => line(cell.tokens).replace(/(?<!\\)\|/g, "\\|"));
      return table(cells(token.header), token.rows.map(cells));
    }
    case "paragraph":
    case "text":
      // A command that goes on over lines breaks if they are joined.
      if (/\\\n/.test(token.raw)) return fenced(token.raw);
      return token.tokens ? line(token.tokens) : inline(token.raw);
    default:
      return inline(token.raw);
  }
}

function list({ items, ordered, start }: Tokens.List): string {
  return items
    .map(({ tokens, task, checked }, index) => {
      const hasParagraphs =
        known(tokens).filter(({ type }) => type !== "list" && type !== "space" && type !== "checkbox")
          .length > 1;
      const box = checked ? "☑ " : "☐ ";
      return item(
        ordered ? `${Number(start) + index}. ` : "- ",
        (task ? box : "") + blocks(tokens, hasParagraphs ? "\n\n" : "\n"),
      );
    })
    .join("\n");
}

function item(marker: string, content: string): string {
  return marker + content.replace(/\n(?=.)/g, `\n${" ".repeat(marker.length)}`);
}

function line(tokens: readonly Token[]): string {
  return atLineStart(spans(tokens).trim());
}

function spans(tokens: readonly Token[]): string {
  return known(tokens).map(span).join("");
}

function span(token: MarkedToken): string {
  switch (token.type) {
    case "strong":
      return `**${spans(token.tokens)}**`;
    case "em":
      return `*${spans(token.tokens)}*`;
    case "del":
      return `~~${spans(token.tokens)}~~`;
    case "codespan":
      return oneLine(token.raw);
    case "link":
    case "image":
      // The reader sees where it leads, and nothing is loaded.
      return token.raw === token.text
        ? escaped(token.raw)
        : `${escaped(token.text)} (${escaped(token.href)})`;
    case "br":
      return " ";
    default:
      return escaped(token.raw);
  }
}

function escaped(text: string): string {
  return printable(text.replace(/\s+/g, " ")).replace(
    /[\\`*[\]<|~$]|&(?=#?\w+;|$)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu,
    "\\$&",
  );
}

const ESCAPES = [/\\([[\]])/g, /\\(_)/g, /\\(~)/g, /\\(\*)/g, /\\([|$&])/g, /\\(<)/g, /\\(\\)/g];
const CODE = /(?<![\\`])(`+)(?!`)[\s\S]*?(?<!`)\1(?!`)/g;

/**
 * For a text that is read as source, such as a skill. An escape goes wherever its block renders the same without it.
 * A block that needs one becomes code, so that what an agent copies from it is what was recorded.
 */
export function withFewerEscapes(markdown: string): string {
  if (isUnruly(markdown)) return markdown;
  const html = (source: string): string => parse(source, { async: false });
  const leaner = (block: string, escaped: RegExp): string => {
    const bare = block.replace(escaped, "$1");
    return bare === block || html(bare) === html(block) ? bare : block;
  };
  const exact = ({ type, raw }: MarkedToken): string => {
    const lean = ESCAPES.reduce(leaner, raw);
    if (!/\\[\\*_~[\]<]/.test(lean.replace(CODE, ""))) return lean;
    if (type === "heading")
      return raw.replace(/(?<= )[^\s`]*\\[^\s`]+(?!\S)/g, (word) =>
        raw.includes("`") ? word : `\`${uninline(word)}\``,
      );
    const [end] = /\s*$/.exec(raw) ?? [""];
    const canBeCode = type === "paragraph" || (type === "list" && !raw.includes("```"));
    return canBeCode ? fenced(uninline(raw)) + end : lean;
  };
  return blockTokensOf(markdown).map(exact).join("");
}
