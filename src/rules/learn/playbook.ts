import { fieldsOf } from "../../model/collections.ts";
import { invalidInput, type WikiSkillError } from "../../model/errors.ts";
import { digest } from "../../model/ids.ts";
import { count, oneLine } from "../../model/text.ts";
import type { Pattern } from "../wiki/fold.ts";
import { withoutHostTags } from "../wiki/host-tags.ts";
import { inline, paragraphs, uninline } from "../wiki/markdown.ts";

// The file ends in a comment that holds a hash of each field as it was written. With those, an edit can be told
// from a newer record on any machine that has the file.

const FIELDS = ["title", "when", "rootCause", "general"] as const;
const LABELS = { id: "Pattern", when: "When", rootCause: "Cause", general: "Fix" } as const;
const LABELLED = /^(?:[-*+]\s+)?\**(pattern|when|cause|fix)\**\s*[:：]\**\s*(.*)$/i;
const FOOTER = /^<!-- wikiskill:.*\n([^>]*)-->/m;

const INTRODUCTION = `# Playbook

Edit a lesson, delete one, or add one (a heading, a cause and a fix), then run \`wikiskill playbook apply\`.`;

type Field = (typeof FIELDS)[number];
export type Wording = Partial<Record<Field, string>>;

export interface Playbook {
  /** All before the first lesson. It is the person's, and is kept. */
  introduction: string;
  entries: (Wording & { id?: string; line: number })[];
  /** For each pattern that was written: the hash of each field, then of its records. */
  written: Map<string, string[]>;
}

export type Edit =
  | { action: "add"; text: Wording }
  | { action: "revise"; patternId: string; text: Wording }
  | { action: "retract"; patternId: string };

export interface Clash {
  patternId: string;
  reason: string;
  /** What the file asks for, if that can still be done. */
  edit?: Edit;
}

export function formatPlaybook(
  patterns: readonly Pattern[],
  leftOut: number,
  introduction = INTRODUCTION,
): string {
  const entries = patterns.map((pattern) => {
    const fields = (["when", "rootCause", "general"] as const).map((field) =>
      `- ${LABELS[field]}: ${marked(pattern[field])}`.trimEnd(),
    );
    return [`## ${marked(oneLine(pattern.title))}\n`, `- ${LABELS.id}: \`${pattern.id}\``, ...fields].join(
      "\n",
    );
  });
  const hashes = patterns.map((pattern) => `${pattern.id} ${hashesOf(pattern).join(" ")}\n`);
  return paragraphs(
    introduction,
    ...entries,
    `<!-- wikiskill: keep this comment; it tells your edits from newer records.\n${hashes.join("")}-->`,
    leftOut > 0 &&
      `*Left out, as the least evidenced: ${count(leftOut, "lesson")}. Raise maxEntries to see more.*`,
  );
}

export function parsePlaybook(text: string): Playbook {
  const footer = FOOTER.exec(text);
  if (!footer) throw refusal("it lacks WikiSkill's closing comment, so edits cannot be told from the rest");
  const rows = (footer[1] ?? "").split("\n").map((row) => row.trim().split(/\s+/));
  const written = new Map(rows.flatMap(([id, ...hashes]) => (id ? [[id, hashes] as const] : [])));
  const lines = text
    .replace(FOOTER, (comment) => comment.replace(/.+/g, ""))
    .replace(/^\*Left out, .*/m, "")
    .split("\n");

  const introduction: string[] = [];
  const entries: Playbook["entries"] = [];
  let field: keyof typeof LABELS | undefined;
  let isCode = false;
  for (const [index, line] of lines.entries()) {
    const entry = entries.at(-1);
    const heading = isCode ? undefined : /^\s*#{2,3}\s+(.+)/.exec(line)?.[1];
    const [, label, rest = ""] =
      (!isCode && !(field && line.startsWith("  ")) && LABELLED.exec(line.trim())) || [];
    if (/^\s*```[^`]*$/.test(line)) isCode = !isCode;
    if (heading) {
      entries.push({ title: uninline(heading.trim()), line: index + 1 });
      field = undefined;
    } else if (!entry) introduction.push(line);
    else if (label) {
      field = (["id", "when", "rootCause", "general"] as const).find(
        (key) => LABELS[key].toLowerCase() === label.toLowerCase(),
      );
      if (field && entry[field] !== undefined)
        throw refusal(`line ${index + 1} is a second "${label}" of one lesson`);
      if (field) entry[field] = field === "id" ? rest.replaceAll("`", "").toLowerCase() : uninline(rest);
    } else if (field && field !== "id") {
      entry[field] += `\n${(isCode ? line : uninline(line)).replace(/^ {1,2}/, "")}`;
    } else if (line.trim()) throw refusal(`line ${index + 1} belongs to none of When, Cause and Fix`);
  }
  for (const entry of entries) for (const key of FIELDS) entry[key] &&= entry[key].trim();
  const twice = entries.find(({ id }, index) => id && entries.findIndex((other) => other.id === id) < index);
  if (twice)
    throw refusal(
      `${twice.id} is there twice. For a new lesson (line ${twice.line}), leave out the Pattern line`,
    );
  return { introduction: introduction.join("\n").trim(), entries, written };
}

/** A three-way comparison of the file, what was written, and the wiki now. An edit that is already made is none. */
export function editsIn(
  { entries, written }: Playbook,
  find: (id: string) => Pattern | undefined,
): { edits: Edit[]; clashes: Clash[] } {
  const edits: Edit[] = [];
  const clashes: Clash[] = [];
  for (const { id: patternId, line, ...wording } of entries) {
    const base = written.get(patternId ?? "");
    const pattern = find(patternId ?? "");
    if (!patternId) {
      if (!wording.rootCause || !wording.general)
        throw refusal(`the new lesson on line ${line} needs a Cause and a Fix`);
      edits.push({ action: "add", text: wording });
      continue;
    }
    if (!base)
      throw refusal(
        `${patternId} was not written to it. For a new lesson (line ${line}), leave out the Pattern line`,
      );
    const now = pattern && hashesOf(pattern);
    const edited = FIELDS.filter(
      (field, index) => ![base[index], now?.[index]].includes(hashOf(wording[field])),
    );
    const emptied = edited.find((field) => field !== "when" && !wording[field]);
    if (emptied)
      throw refusal(
        `${patternId} has lost its ${fieldsOf(LABELS)[emptied]}. To retract the lesson, delete all of it`,
      );
    if (edited.length === 0) continue;
    const text = Object.fromEntries(edited.map((field) => [field, wording[field] ?? ""]));
    const overtaken = edited.find((field) => now?.[FIELDS.indexOf(field)] !== base[FIELDS.indexOf(field)]);
    const edit: Edit = { action: "revise", patternId, text };
    if (!pattern) clashes.push({ patternId, reason: "it has been retracted since" });
    else if (overtaken)
      clashes.push({
        patternId,
        edit,
        reason: `a newer record made its ${overtaken}: ${oneLine(pattern[overtaken] ?? "")}`,
      });
    else edits.push(edit);
  }
  for (const [patternId, base] of written) {
    const pattern = entries.some(({ id }) => id === patternId) ? undefined : find(patternId);
    const edit: Edit = { action: "retract", patternId };
    if (pattern && hashesOf(pattern).at(-1) === base.at(-1)) edits.push(edit);
    else if (pattern) clashes.push({ patternId, edit, reason: "it was deleted here, but has newer records" });
  }
  return { edits, clashes };
}

/** Further lines are indented, so that they stay lines and cannot pass for a label. */
function marked(text = ""): string {
  const lines = text.split("\n").map((line) => line.trim() && line.replace(/\S.*/s, inline));
  return withoutHostTags(lines.join("\n  "));
}

/** Of each field as the file will give it back, so that one which nobody touched never looks edited. */
function hashesOf(pattern: Pattern): string[] {
  const records = [...pattern.sightings, ...pattern.corrections].map(({ id }) => id).join();
  return [...FIELDS.map((field) => marked(pattern[field]).split("\n").map(uninline).join("\n")), records].map(
    hashOf,
  );
}

function hashOf(text = ""): string {
  return digest(oneLine(text), 6);
}

function refusal(cause: string): WikiSkillError {
  return invalidInput(`The playbook cannot be read: ${cause}.`);
}
