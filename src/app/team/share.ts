import { entryCommits, writeCommits } from "../../git/commits.ts";
import { advanceRef, REFS } from "../../git/refs.ts";
import { distinct } from "../../model/collections.ts";
import { type Entry, entryPath } from "../../model/entries.ts";
import { validate, WikiSkillError } from "../../model/errors.ts";
import { patternId } from "../../model/fields.ts";
import { ofType } from "../../model/ledger.ts";
import type { KnowledgeRecord } from "../../model/records.ts";
import { count } from "../../model/text.ts";
import { Standing } from "../../rules/skills/skill-ledger.ts";
import { teamOf } from "../approval/connection.ts";
import type { Machine } from "../machine/machine.ts";

export interface Shared {
  ok: true;
  shared: number;
  drafts: number;
  patterns: string[];
  dryRun: boolean;
}

/** Moves local records to the shared branch: all of them, or one pattern's. The next sync pushes them. */
export async function share(machine: Machine, pattern: string | undefined, dryRun: boolean): Promise<Shared> {
  await teamOf(machine);
  const trouble = await machine.committer.commit();
  if (trouble) throw new WikiSkillError("git-failed", trouble);
  const isChosen = await selectionOf(machine, pattern);
  const { records, drafts, entries } = await localEntries(machine, isChosen);

  if (!dryRun) {
    const { repo } = machine.store;
    const author = await machine.author();
    // Add first and remove after: a crash in between leaves a record twice, which counts once.
    await advanceRef(repo, REFS.shared, async (tip) =>
      writeCommits(repo, tip, await entryCommits(repo, tip, [{ author, entries }])),
    );
    const changes = entries.map((entry) => ({ path: entryPath(entry), removed: true as const }));
    const message = `Move ${count(entries.length, "record")} to the shared branch\n`;
    await advanceRef(repo, REFS.local, (tip) => writeCommits(repo, tip, [{ message, author, changes }]));
  }
  return {
    ok: true,
    shared: records.length,
    drafts,
    patterns: distinct(records.map((record) => record.patternId)).sort(),
    dryRun,
  };
}

async function selectionOf(machine: Machine, pattern: string | undefined): Promise<(id: string) => boolean> {
  if (pattern === undefined) return () => true;
  const { id, aliases } = (await machine.library("all")).require(
    validate(patternId, pattern, "The pattern id"),
  );
  return (candidate) => candidate === id || aliases.includes(candidate);
}

/** What became of local proposals is this machine's business alone, so it stays. */
async function localEntries(
  machine: Machine,
  isChosen: (patternId: string) => boolean,
): Promise<{ records: KnowledgeRecord[]; drafts: number; entries: Entry[] }> {
  const { ledger, localIds } = await machine.ledger();
  const { requested } = await machine.store.purges.read();
  const isLocal = ({ id }: Entry): boolean => localIds.has(id) && !requested.includes(id);
  const records = (await machine.records("local")).filter(
    ({ id, patternId: named }) => isChosen(named) && !requested.includes(id),
  );
  const drafts = new Standing(ledger).waitingDrafts.filter(
    (draft) => isLocal(draft) && isChosen(draft.patternId ?? ""),
  );
  const requests = ofType(ledger, "publish").filter(
    (request) => isLocal(request) && drafts.some(({ id }) => id === request.draft),
  );
  const remarks = [...ofType(ledger, "pin"), ...ofType(ledger, "verdict")].filter(
    (entry) => isLocal(entry) && drafts.some(({ skill }) => skill === entry.skill),
  );
  return { records, drafts: drafts.length, entries: [...records, ...drafts, ...requests, ...remarks] };
}
