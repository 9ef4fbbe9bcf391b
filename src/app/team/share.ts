import { writeCommits } from "../../git/commits.ts";
import { listFiles } from "../../git/objects.ts";
import { advanceRef, readRef } from "../../git/refs.ts";
import { distinct, groupBy } from "../../model/collections.ts";
import { type Entry, entryPath } from "../../model/entries.ts";
import { validate, WikiSkillError } from "../../model/errors.ts";
import { patternId } from "../../model/fields.ts";
import { ENTRY_FOLDERS } from "../../model/layout.ts";
import { type Draft, ofType } from "../../model/ledger.ts";
import type { KnowledgeRecord } from "../../model/records.ts";
import { compareText, count } from "../../model/text.ts";
import { type Hold, holdsAmong } from "../../rules/sharing/held-back.ts";
import { SkillLedger } from "../../rules/skills/skill-ledger.ts";
import { mergeFamily } from "../../rules/wiki/aliases.ts";
import { REFS } from "../../store/records/branches.ts";
import { messageFor } from "../../store/records/entry-commits.ts";
import { teamOf } from "../approval/connection.ts";
import { requireWriter } from "../machine/config.ts";
import type { Machine, Needs } from "../machine/machine.ts";
import { candidatesFrom } from "./why-local.ts";

/** What stays on this machine until it is named. */
export interface Held {
  /** A pattern's id, or the name of a skill that has no pattern. */
  name: string;
  title?: string;
  reason: Hold;
  entries: number;
}

export interface Shared {
  ok: true;
  shared: number;
  drafts: number;
  patterns: string[];
  held: Held[];
  dryRun: boolean;
}

type Shareable = KnowledgeRecord | Draft;

/**
 * Moves local records to the shared branch: those of the named patterns and skills, or else all that only waited for a
 * team. `takesUnexplained` adds what an earlier release kept here with no known reason. The next sync pushes them.
 */
export async function share(
  machine: Machine,
  names: string | readonly string[] | undefined,
  dryRun: boolean,
  takesUnexplained = false,
): Promise<Shared> {
  await teamOf(machine);
  requireWriter(machine);
  const trouble = await machine.store.committer.commit();
  if (trouble) throw new WikiSkillError("git-failed", trouble);

  const { ledger, localIds } = await machine.knowledge.ledger();
  const { requested } = await machine.state.purges.read();
  const mayGo = ({ id }: Entry): boolean => !requested.includes(id);
  const localLedger = ledger.filter((entry) => localIds.has(entry.id) && mayGo(entry));
  const localRecords = (await machine.knowledge.records("local")).filter(mayGo);
  const waiting = new SkillLedger(ledger).waitingDrafts.filter((draft) => localLedger.includes(draft));
  const offered: Shareable[] = [...localRecords, ...waiting];

  const holds =
    names === undefined
      ? await holdsOn(machine, [...localRecords, ...ofType(localLedger, "draft")], takesUnexplained)
      : new Map<string, Hold>();
  const chosen =
    names === undefined
      ? offered.filter(({ id }) => !holds.has(id))
      : await named(machine, offered, [names].flat());
  const records = chosen.filter((entry) => entry.type !== "draft");
  const drafts = chosen.filter((entry) => entry.type === "draft");
  // What became of local proposals is this machine's business alone, so it stays.
  const requests = ofType(localLedger, "publish").filter(({ draft }) =>
    drafts.some(({ id }) => id === draft),
  );
  const remarks = [...ofType(localLedger, "pin"), ...ofType(localLedger, "verdict")].filter((entry) =>
    drafts.some(({ skill }) => skill === entry.skill),
  );

  if (!dryRun) await moveToShared(machine, [...chosen, ...requests, ...remarks]);
  return {
    ok: true,
    shared: records.length,
    drafts: drafts.length,
    patterns: distinct(records.map((record) => record.patternId)).sort(),
    held: heldAmong(offered, holds),
    dryRun,
  };
}

async function holdsOn(
  machine: Needs<"options" | "settings" | "identity" | "knowledge" | "repo" | "state" | "store">,
  entries: readonly Shareable[],
  takesUnexplained: boolean,
): Promise<Map<string, Hold>> {
  const library = await machine.knowledge.library("all");
  const candidates = (await candidatesFrom(machine, entries)).map((candidate) =>
    takesUnexplained && candidate.hold === "unknown" ? { ...candidate, hold: undefined } : candidate,
  );
  const holds = holdsAmong(candidates, {
    teamHas: (id) => library.isShared(id),
    familyOf: (id) => mergeFamily([id], library.catalog.retractionsAndMerges),
  });
  return new Map([...holds].filter(([, hold]) => !takesUnexplained || hold !== "unknown"));
}

/** Naming a pattern or a skill is a person's word that all of it may go. */
async function named(
  machine: Needs<"knowledge">,
  offered: readonly Shareable[],
  typed: readonly string[],
): Promise<Shareable[]> {
  const library = await machine.knowledge.library("all");
  const present = new Set(offered.map(nameOf));
  const names = typed.flatMap((each) => {
    const name = validate(patternId, each, "The pattern id");
    if (present.has(name) && !library.find(name)) return [name];
    const { id, aliases } = library.require(name);
    return [id, ...aliases];
  });
  return offered.filter((entry) => names.includes(nameOf(entry)));
}

function nameOf(entry: Shareable): string {
  return entry.type === "draft" ? (entry.patternId ?? entry.skill) : entry.patternId;
}

function heldAmong(offered: readonly Shareable[], holds: ReadonlyMap<string, Hold>): Held[] {
  const held = offered.flatMap((entry) => {
    const reason = holds.get(entry.id);
    const title = entry.type === "lesson" ? entry.title : undefined;
    return reason ? [{ name: nameOf(entry), title, reason }] : [];
  });
  return [...groupBy(held, ({ name, reason }) => `${reason} ${name}`).values()]
    .map((group) => ({ ...group[0], entries: group.length }))
    .sort((a, b) => compareText(a.name, b.name));
}

async function moveToShared(machine: Needs<"identity" | "repo">, entries: readonly Entry[]): Promise<void> {
  const { repo } = machine;
  const author = await machine.identity.author();
  // Add first and remove after: a crash in between leaves a record twice, which counts once.
  // The files themselves move, so that keys which only a newer WikiSkill knows move with them.
  const paths = new Set(entries.map(entryPath));
  const local = await listFiles(repo, await readRef(repo, REFS.local), ENTRY_FOLDERS);
  const files = local.filter(({ path }) => paths.has(path));
  await advanceRef(repo, REFS.shared, (tip) =>
    writeCommits(repo, tip, [{ message: messageFor(entries), author, changes: files }]),
  );
  const changes = [...paths].map((path) => ({ path, removed: true as const }));
  const message = `Move ${count(entries.length, "record")} to the shared branch\n`;
  await advanceRef(repo, REFS.local, (tip) => writeCommits(repo, tip, [{ message, author, changes }]));
}
