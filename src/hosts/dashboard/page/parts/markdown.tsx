import DOMPurify from "dompurify";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { recordedMarkdown } from "../../../../rules/wiki/recorded-markdown.ts";
import { isUnruly } from "../../../../rules/wiki/unruly.ts";

// The only place where recorded text becomes elements. Its HTML and images stay text, so nothing is loaded or hidden.

const marked = recordedMarkdown().use({
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    // `&amp;` in a fix is five characters, and no entity.
    text(token) {
      if (token.type === "text" && token.tokens) return this.parser.parseInline(token.tokens);
      return token.raw.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    },
    image({ raw }) {
      return this.parser.parseInline([{ type: "text", raw, text: raw }]);
    },
    // The page's own headings come first.
    heading({ tokens, depth }) {
      const tag = `h${Math.min(depth + 2, 6)}`;
      return `<${tag}>${this.parser.parseInline(tokens)}</${tag}>`;
    },
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
  },
});

const SPANS = ["strong", "em", "del", "code"];
const BLOCKS = "p br hr a pre blockquote ul ol li h3 h4 h5 h6 table thead tbody tr th td".split(" ");

function elementsOf(html: string, tags: string[]): DocumentFragment {
  const fragment =
    DOMPurify.sanitize(html, {
      ALLOWED_TAGS: tags,
      ALLOWED_ATTR: ["href", "start"],
      ADD_URI_SAFE_ATTR: ["start"],
      ALLOWED_URI_REGEXP: /^https?:\/\//i,
      RETURN_DOM_FRAGMENT: true,
    }) ?? new DocumentFragment();
  for (const link of fragment.querySelectorAll("a")) {
    link.target = "_blank";
    link.rel = "noreferrer";
    link.title = link.href;
  }
  return fragment;
}

export function Markdown({ text }: { text: string }): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    holder.current?.replaceChildren(elementsOf(marked.parse(text, { async: false }), [...SPANS, ...BLOCKS]));
  }, [text]);
  return isUnruly(text) ? <pre>{text}</pre> : <div class="markdown" ref={holder} />;
}

/** One line, with its emphasis and code. */
export function MarkdownLine({ text }: { text: string }): JSX.Element {
  const holder = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    const line = text.replace(/\s+/g, " ");
    holder.current?.replaceChildren(
      isUnruly(line) ? line : elementsOf(marked.parseInline(line, { async: false }), SPANS),
    );
  }, [text]);
  return <span ref={holder} />;
}
