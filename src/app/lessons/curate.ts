import { setImmediate as breathe } from "node:timers/promises";
import { distinct, fieldsOf } from "../../model/collections.ts";
import { codeOf, invalidInput, messageOf, validate, WikiSkillError } from "../../model/errors.ts";
import { patternId, withoutBlanks } from "../../model/fields.ts";
import { ofType } from "../../model/ledger.ts";
import type { RevisedText } from "../../model/records.ts";
import { type KnowledgeRecord, parseRecordInput, revisedText } from "../../model/records.ts";
import { compareText, count } from "../../model/text.ts";
import { curateInput } from "../../model/tool-inputs.ts";
import { type Duplicate, ranked, twinsOf } from "../../rules/learn/duplicates.ts";
import { placementNote } from "../../rules/sharing/placement.ts";
import type { Redactor } from "../../rules/sharing/redact.ts";
import { mergeFamily } from "../../rules/wiki/aliases.ts";
import { scopeFor } from "../../rules/wiki/visibility.ts";
import { Catalog } from "../../store/catalog/catalog.ts";
import { Library } from "../../store/catalog/library.ts";
import type { Caller } from "../machine/caller.ts";
import type { Machine, Needs } from "../machine/machine.ts";
import type { Write } from "../machine/sharing.ts";
import { originOf } from "../machine/sharing.ts";
import { toCorrection } from "./corrections.ts";
import { toRecord } from "./record.ts";
import { castVote } from "./votes.ts";

/** `duplicates` compares the patterns last seen with all the others. */
const RECENT_PATTERNS = 2000;
const DUPLICATES_OFFERED = 20;

export interface Curated {
  ok: true;
  /** The last of `ids`. */
  id?: string;
  ids: string[];
  dryRun: boolean;
  duplicates: Duplicate[];
  note: string;
  redacted: string[];
}

/** One operation or a batch, all or nothing. Each is one more record: nothing that was recorded is ever changed. */
export async function curate(machine: Machine, caller: Caller, request: unknown): Promise<Curated> {
  const { operations, dryRun = false, ...single } = validate(curateInput, withoutBlanks(request));
  const library = await machine.knowledge.libraryFor(caller);
  const nothing = { ok: true as const, ids: [], dryRun, duplicates: [], redacted: [] };
  if (operations && single.action) throw invalidInput("Give either action or operations.");
  // A correction or a lesson is checked key by key further on. These would pass over a key that they do not know.
  if (operations || /^(helpful|harmful|duplicates)$/.test(single.action ?? ""))
    refuseKeys(single, Object.keys(curateInput.shape));
  if (single.action === "duplicates") {
    const recent = library.cards.sort((a, b) => compareText(b.lastAt, a.lastAt)).slice(0, RECENT_PATTERNS);
    const pairs: Duplicate[] = [];
    for (const { id } of recent) {
      pairs.push(...twinsOf(library.require(id), library));
      await breathe();
    }
    const found = ranked(pairs);
    return {
      ...nothing,
      duplicates: found.slice(0, DUPLICATES_OFFERED),
      note: `${count(found.length, "likely duplicate")}.`,
    };
  }
  if (single.action === "helpful" || single.action === "harmful") {
    const { id, textId } = library.require(validate(patternId, single.patternId, "patternId"));
    if (!dryRun) await castVote(machine, caller, { patternId: id, vote: single.action, on: textId });
    return { ...nothing, note: `Noted that ${id} was ${single.action}.` };
  }

  const requests = operations?.map((operation) => ({
    reason: single.reason,
    ...fieldsOf(withoutBlanks(operation)),
  })) ?? [single];
  const batch = new Batch(machine, caller, library, await scratchLibrary(machine, caller, library, requests));
  for (const [index, operation] of requests.entries()) {
    await batch.add(operation).catch((error: unknown) => {
      if (!operations || !(error instanceof WikiSkillError)) throw error;
      throw new WikiSkillError(
        error.code,
        `Operation ${index + 1}: ${messageOf(error)} Nothing was changed.`,
      );
    });
  }
  if (!dryRun) await machine.sharing.writeAll(batch.writes);
  const ids = dryRun ? [] : batch.ids;
  return {
    ok: true,
    id: ids.at(-1),
    ids,
    dryRun,
    duplicates: batch.duplicates(),
    note: [dryRun && "A dry run, so nothing was changed:", ...batch.notes].filter(Boolean).join(" "),
    redacted: batch.redactor.kinds,
  };
}

function refuseKeys(request: object, known: readonly string[]): void {
  const unknown = Object.entries(request).filter(
    ([key, value]) => value !== undefined && !known.includes(key),
  );
  if (unknown.length > 0)
    throw invalidInput(`${unknown.map(([key]) => key).join(", ")}: not taken here. Nothing was changed.`);
}

/** A copy of the patterns that a batch names, in which each operation can see the ones before it. */
async function scratchLibrary(
  machine: Needs<"identity">,
  caller: Caller,
  { catalog }: Library,
  requests: readonly Record<string, unknown>[],
): Promise<Library> {
  const named = requests.flatMap((request) =>
    [request.patternId, request.into].map((id) => patternId.safeParse(id).data),
  );
  const scratch = new Catalog();
  for (const id of mergeFamily(distinct(named), catalog.rulings)) {
    const { entries, localIds } = catalog.recordsOf(id);
    for (const record of entries) scratch.add(record, localIds.includes(record.id));
  }
  return new Library(scratch, scopeFor(await machine.identity.project(caller.cwd)));
}

class Batch {
  readonly writes: (Write & { entry: KnowledgeRecord })[] = [];
  readonly ids: string[] = [];
  readonly notes: string[] = [];
  readonly redactor: Redactor;
  readonly #machine: Machine;
  readonly #caller: Caller;
  readonly #whole: Library;
  readonly #scratch: Library;

  constructor(machine: Machine, caller: Caller, whole: Library, scratch: Library) {
    this.redactor = machine.identity.redactor();
    this.#machine = machine;
    this.#caller = caller;
    this.#whole = whole;
    this.#scratch = scratch;
  }

  async add(request: Record<string, unknown>): Promise<void> {
    const { record, note } = await this.#recordFor(request).catch((error: unknown) => {
      // Only the whole wiki can say which ids are similar.
      const id = String(request.patternId);
      if (codeOf(error) === "not-found" && !this.#scratch.find(id)) this.#whole.require(id);
      throw error;
    });
    const named =
      record.type === "lesson" ? [] : [record.patternId, ...(record.type === "merge" ? [record.into] : [])];
    const buildsOnLocal = !named.every((id) => this.#scratch.isShared(id)) || this.#rewordsLocalText(record);
    const origin = { ...originOf(this.#caller), buildsOnLocal };
    const placement = await this.#machine.sharing.requirePlacement(origin);

    this.#scratch.catalog.add(record, placement.branch === "local");
    this.writes.push({ entry: record, origin });
    this.ids.push(record.id);
    this.notes.push([note, placementNote(placement)].filter(Boolean).join(" "));
  }

  /** The likely twins of what was added or revised, leaving out those that the batch has dealt with. */
  duplicates(): Duplicate[] {
    const scratch = this.#scratch;
    const reworded = this.writes
      .map(({ entry }) => entry)
      .filter(({ type }) => type === "lesson" || type === "revise");
    return ranked(
      reworded
        .flatMap((record) => scratch.find(record.patternId) ?? [])
        .flatMap((pattern) => twinsOf(pattern, this.#whole)),
    )
      .filter((pair) =>
        [pair.patternId, pair.into].every((id) => scratch.canonical(id) === id && !scratch.isRetracted(id)),
      )
      .slice(0, DUPLICATES_OFFERED);
  }

  /** New text is usually the old with a few words changed, so it is as private as the old. */
  #rewordsLocalText(record: KnowledgeRecord): boolean {
    if (record.type !== "revise") return false;
    const pattern = this.#scratch.find(record.patternId);
    if (!pattern) return false;
    const teamTexts = [pattern.id, ...pattern.aliases].flatMap((id): RevisedText[] => {
      const { entries, localIds } = this.#scratch.catalog.recordsOf(id);
      const teams = entries.filter((each) => !localIds.includes(each.id));
      return [...ofType(teams, "lesson"), ...ofType(teams, "revise").map(({ text }) => text)];
    });
    const { title, rootCause, general, when, errors } = pattern;
    const current: RevisedText = { title, rootCause, general, when, errorDescription: errors[0] };
    const isLocalText = (field: keyof RevisedText): boolean =>
      current[field] !== undefined && teamTexts.every((text) => text[field] !== current[field]);
    return revisedText.keyof().options.some((field) => field in record.text && isLocalText(field));
  }

  async #recordFor(request: Record<string, unknown>): Promise<{ record: KnowledgeRecord; note: string }> {
    const { action, reason: _, ...lesson } = request;
    if (String(action).trim().toLowerCase() !== "add")
      return toCorrection(this.#machine, this.#caller, this.#scratch, request, this.redactor);
    const input = parseRecordInput({ ...lesson, again: false });
    const record = await toRecord(this.#machine, this.#caller, input, this.#caller.cwd, this.redactor);
    return { record, note: `Added to ${record.patternId}.` };
  }
}
