import { parseDate } from "../model/dates.ts";
import { messageOf } from "../model/errors.ts";
import { contentId, slugOf, UNDATED } from "../model/ids.ts";
import type { ImportResult } from "./imported.ts";

const DOCUMENT = /^\s*---\s*\n([\s\S]*?)\n---\s*\n([\s\S]*)$/;
const ERROR = /(?:失败|失败信息)[:：]\s*(.+)/;
const HISTORY = ["trials", "successes", "pinned", "merged_from", "updated_at"];

export function isToolMetaLesson(text: string): boolean {
  const fields = frontMatterOf(text);
  if (!fields.get("name")?.startsWith("learn-")) return false;
  return ["related_tool", "trials", "successes"].every((key) => fields.has(key));
}

/** Reads one `learn-*` skill of dsh-tool-meta, in the old, the converted or the 0.6 form. */
export function readToolMetaLesson(path: string, text: string): ImportResult {
  const fields = frontMatterOf(text);
  const body = (DOCUMENT.exec(text)?.[2] ?? "").trim();
  const name = fields.get("name") ?? "";
  const description = fields.get("description") ?? "";
  const created = fields.get("created_at");
  // The text before the first heading is kept under the empty heading.
  const sections = new Map(
    body
      .split(/^##\s*/m)
      .map((section, index) => [index > 0 ? section.split("\n", 1)[0]?.trim() : "", section]),
  );
  const bullets = (heading: string): string[] => sections.get(heading)?.match(/(?<=^[-*] +).*\S/gm) ?? [];
  const methods = sections.has("对策")
    ? bullets("对策")
    : bullets("").filter((bullet) => !ERROR.test(bullet));
  const history = HISTORY.flatMap((key) => (fields.has(key) ? `${key}=${fields.get(key)}` : []));
  try {
    const at = created ? parseDate(created) : UNDATED;
    return {
      path,
      archived: /(^|\/)\.archive\//.test(path) ? "Archived in dsh-tool-meta." : undefined,
      lesson: {
        id: contentId(at, `${name} ${body.replace(/\s+/g, " ")}`),
        at,
        patternId: slugOf(name),
        kind: "failure",
        title: /^# (.*\S)/m.exec(body)?.[1] ?? (description.split("。")[0] || name),
        errorDescription: ERROR.exec([...bullets("症状"), ...bullets("")].join("\n"))?.[1],
        rootCause: bullets("根因").join("\n") || undefined,
        general: methods.join("\n") || undefined,
        when: /何时看[:：](.+?)。/.exec(description)?.[1],
        transfer: "conditional",
        details: `${body}\n\n${description}\n\nHistory in dsh-tool-meta: ${history.join(" ")}`,
        source: name,
        wikiInjected: false,
      },
    };
  } catch (error) {
    return { path, reason: messageOf(error) };
  }
}

/** Line by line, since version 0.6 writes a description that is not valid YAML. */
function frontMatterOf(text: string): Map<string, string> {
  const lines = (DOCUMENT.exec(text)?.[1] ?? "").matchAll(/^(\w+):[ \t]*(.*?)[ \t]*$/gm);
  return new Map(
    [...lines].map(([, key = "", value = ""]) => [key.toLowerCase(), value.replace(/^"(.*)"$/, "$1")]),
  );
}
