import type { Author, NewCommit } from "../../git/commits.ts";
import { lookUp } from "../../git/objects.ts";
import type { Repo } from "../../git/run.ts";
import { distinct } from "../../model/collections.ts";
import type { Entry } from "../../model/entries.ts";
import { entryPath } from "../../model/entries.ts";
import { count, formatJson } from "../../model/text.ts";

/** A commit for each batch, of the entries that `tip` lacks. Messages hold ids only, never recorded text. */
export async function entryCommits(
  repo: Repo,
  tip: string | undefined,
  batches: readonly { author: Author; entries: readonly Entry[] }[],
): Promise<NewCommit[]> {
  const paths = batches.flatMap(({ entries }) => entries.map(entryPath));
  const stored = await lookUp(repo, tip ? paths.map((path) => `${tip}:${path}`) : []);
  const lacking = new Set(paths.filter((_, index) => !stored[index]));
  const commits: NewCommit[] = [];
  for (const { author, entries } of batches) {
    const added: Entry[] = [];
    for (const entry of entries) {
      const path = entryPath(entry);
      if (lacking.has(path)) added.push(entry);
      // An entry that comes up again is committed only the first time.
      lacking.delete(path);
    }
    const changes = added.map((entry) => ({ path: entryPath(entry), content: formatJson(entry) }));
    commits.push({ message: messageFor(added), author, changes });
  }
  return commits;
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
