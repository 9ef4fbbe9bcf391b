import { writeCommits } from "../../git/commits.ts";
import { listFiles } from "../../git/objects.ts";
import { advanceRef, readRef } from "../../git/refs.ts";
import { distinct } from "../../model/collections.ts";
import { type Entry, entryPath } from "../../model/entries.ts";
import { validate, WikiSkillError } from "../../model/errors.ts";
import { patternId } from "../../model/fields.ts";
import { ENTRY_FOLDERS } from "../../model/layout.ts";
import { ofType } from "../../model/ledger.ts";
import type { KnowledgeRecord } from "../../model/records.ts";
import { count } from "../../model/text.ts";
import { SkillLedger } from "../../rules/skills/skill-ledger.ts";
import { REFS } from "../../store/records/branches.ts";
import { messageFor } from "../../store/records/entry-commits.ts";
import { teamOf } from "../approval/connection.ts";
import { requireWriter } from "../machine/config.ts";
import type { Machine, Needs } from "../machine/machine.ts";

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
  requireWriter(machine);
  const trouble = await machine.store.committer.commit();
  if (trouble) throw new WikiSkillError("git-failed", trouble);
  const isChosen = await selectionOf(machine, pattern);
  const { records, drafts, entries } = await localEntries(machine, isChosen);

  if (!dryRun) {
    const { repo } = machine;
    const author = await machine.identity.author();
    // Add first and remove after: a crash in between leaves a record twice, which counts once.
    // The files themselves move, so that keys which only a newer WikiSkill knows move with them.
    const paths = new Set(entries.map(entryPath));
    const files = (await listFiles(repo, await readRef(repo, REFS.local), ENTRY_FOLDERS)).filter(({ path }) =>
      paths.has(path),
    );
    await advanceRef(repo, REFS.shared, (tip) =>
      writeCommits(repo, tip, [{ message: messageFor(entries), author, changes: files }]),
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

async function selectionOf(
  machine: Needs<"knowledge">,
  pattern: string | undefined,
): Promise<(id: string) => boolean> {
  if (pattern === undefined) return () => true;
  const { id, aliases } = (await machine.knowledge.library("all")).require(
    validate(patternId, pattern, "The pattern id"),
  );
  return (candidate) => candidate === id || aliases.includes(candidate);
}

/** What became of local proposals is this machine's business alone, so it stays. */
async function localEntries(
  machine: Needs<"knowledge" | "state">,
  isChosen: (patternId: string) => boolean,
): Promise<{ records: KnowledgeRecord[]; drafts: number; entries: Entry[] }> {
  const { ledger, localIds } = await machine.knowledge.ledger();
  const { requested } = await machine.state.purges.read();
  const isLocal = ({ id }: Entry): boolean => localIds.has(id) && !requested.includes(id);
  const records = (await machine.knowledge.records("local")).filter(
    ({ id, patternId: named }) => isChosen(named) && !requested.includes(id),
  );
  const drafts = new SkillLedger(ledger).waitingDrafts.filter(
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
