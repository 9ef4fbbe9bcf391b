import matter from "gray-matter";
import { invalidInput, messageOf } from "../../model/errors.ts";

export interface Document {
  data: Record<string, unknown>;
  body: string;
}

export function parseDocument(text: string): Document {
  // gray-matter would execute front matter that opens with `---js`.
  const language = /^---(?!-)([^\n]*)/.exec(text)?.[1]?.trim();
  if (language && !/^ya?ml$/.test(language)) {
    throw invalidInput("its front matter is not YAML; only YAML is read");
  }
  try {
    // Given no options at all, gray-matter caches a failed parse and returns {} the next time.
    const { data, content } = matter(text, { language: "yaml" });
    return { data: typeof data === "object" && !Array.isArray(data) ? data : {}, body: content };
  } catch (cause) {
    const [detail] = messageOf(cause).split(/:?\n/);
    throw invalidInput(`its front matter is not valid YAML (${detail})`, { cause });
  }
}

/** Values are written as JSON, which every YAML reader takes as it is. */
export function formatDocument({ data, body }: Document): string {
  // One skill loader splits the file at any `---`.
  const quote = (value: unknown): string => JSON.stringify(value).replace(/-(?=--)/g, "\\u002d");
  const keyOf = (key: string): string => (/^\w+(-\w+)*$/.test(key) ? key : quote(key));
  const lines = Object.entries(data).flatMap(([key, value]) =>
    value?.constructor === Object
      ? [
          `${keyOf(key)}:`,
          ...Object.entries(value).map(([inner, item]) => `  ${keyOf(inner)}: ${quote(item)}`),
        ]
      : `${keyOf(key)}: ${key === "name" && /^[a-z]+(-[a-z0-9]+)+$/.test(String(value)) ? value : quote(value)}`,
  );
  return `---\n${lines.join("\n")}\n---\n\n${body.trim()}\n`;
}
