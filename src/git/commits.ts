import { distinct } from "../model/collections.ts";
import { type Entry, entryPath } from "../model/entries.ts";
import { count, formatJson } from "../model/text.ts";
import { lookUp, type TreeFile } from "./objects.ts";
import { git, type Repo } from "./run.ts";

export interface Author {
  name: string;
  email: string;
}

export type Change = { path: string; content: string } | TreeFile | { path: string; removed: true };

export interface NewCommit {
  message: string;
  author: Author;
  /** Now, unless a commit is being replayed. */
  at?: string;
  changes: readonly Change[];
}

/** Writes a chain of commits, flushed to disk, and returns the last. It moves no ref. */
export async function writeCommits(
  repo: Repo,
  parent: string | undefined,
  commits: readonly NewCommit[],
): Promise<string | undefined> {
  const needed = commits.filter(({ changes }) => changes.length > 0);
  if (needed.length === 0) return parent;
  const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const script = needed.flatMap(({ message, author, at, changes }, index) => {
    const { name, email } = safeAuthor(author);
    const seconds = Math.floor((at ? Date.parse(at) : Date.now()) / 1000);
    return [
      `commit refs/wikiskill/scratch\nmark :1\ncommitter ${name} <${email}> ${seconds} +0000\n${data(message)}`,
      index === 0 && parent ? `from ${parent}\n` : "",
      ...changes.map((change) => {
        const path = `"${change.path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
        if ("removed" in change) return `D ${path}\n`;
        return "oid" in change
          ? `M ${change.mode} ${change.oid} ${path}\n`
          : `M 100644 inline ${path}\n${data(change.content)}`;
      }),
    ];
  });
  // Resetting the scratch branch keeps fast-import from creating it; `done` refuses a stream that was cut short.
  script.push("\nget-mark :1\nreset refs/wikiskill/scratch\n\ndone\n");
  const input = Buffer.concat(script.map((part) => Buffer.from(part)));
  return (await git(repo, ["fast-import", "--quiet", "--done"], input)).toString().trim();
}

export function safeAuthor({ name, email }: Author): Author {
  const clean = (text: string): string => text.replace(/[<>\p{Cc}]/gu, "").trim();
  return { name: clean(name) || "WikiSkill", email: clean(email) };
}

/** A commit for each batch, of the entries that `tip` lacks. Messages hold ids only, never recorded text. */
export async function entryCommits(
  repo: Repo,
  tip: string | undefined,
  batches: readonly { author: Author; entries: readonly Entry[] }[],
): Promise<NewCommit[]> {
  const paths = batches.flatMap(({ entries }) => entries.map(entryPath));
  const found = tip
    ? await lookUp(
        repo,
        paths.map((path) => `${tip}:${path}`),
      )
    : [];
  const lacking = new Set(paths.filter((_, index) => !found[index]));
  return batches.map(({ author, entries }) => {
    const added = entries.filter((entry) => lacking.delete(entryPath(entry)));
    const changes = added.map((entry) => ({ path: entryPath(entry), content: formatJson(entry) }));
    return { message: messageFor(added), author, changes };
  });
}

export function messageFor(entries: readonly Entry[]): string {
  const [only] = entries;
  const trailers = distinct(
    entries.flatMap((entry) => [
      `Record: ${entry.id}`,
      "patternId" in entry && entry.patternId ? `Pattern: ${entry.patternId}` : undefined,
      "skill" in entry ? `Skill: ${entry.skill}` : undefined,
    ]),
  );
  const subject = only && entries.length === 1 ? subjectFor(only) : `Add ${count(entries.length, "record")}`;
  return `${subject}\n\n${trailers.join("\n")}\n`;
}

function subjectFor(entry: Entry): string {
  switch (entry.type) {
    case "lesson":
      return `Record ${entry.patternId}`;
    case "again":
      return `Record ${entry.patternId} again`;
    case "revise":
    case "retract":
    case "restore":
    case "merge":
      return `Correct ${entry.patternId}: ${entry.type}`;
    case "draft":
      return `Draft ${entry.skill}`;
    case "publish":
    case "rollback":
      return `Ask to ${entry.type === "publish" ? "publish" : "roll back"} ${entry.skill}`;
    case "outcome":
      return `Note that the proposal for ${entry.skill} was ${entry.event}`;
    case "pin":
      return `${entry.pinned ? "Pin" : "Unpin"} ${entry.skill}`;
    case "verdict":
      return `Note that the evaluation of ${entry.skill} was ${entry.result.decision}`;
    case "checkup":
      return "Check how the skills are used";
    case "reset":
      return "Discard waiting drafts";
    case "usage":
      return "Add a day's usage";
  }
}
