import type { TreeFile } from "./objects.ts";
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
