import { distinct, itemsOf } from "../../model/collections.ts";
import { codeOf } from "../../model/errors.ts";
import { patternId } from "../../model/fields.ts";
import type { KnowledgeRecord } from "../../model/records.ts";
import { isSighting, parseRecordInput } from "../../model/records.ts";
import { type Change, changesBetween } from "../../rules/corrections/changes.ts";
import { recordsJudgedBy, rewordsLocalText } from "../../rules/corrections/local-text.ts";
import { groupTwins, twinsOf } from "../../rules/learn/duplicates.ts";
import { hasExpired } from "../../rules/learn/freshness.ts";
import { summaryLine } from "../../rules/session/notes.ts";
import { placementNote } from "../../rules/sharing/placement.ts";
import type { Redactor } from "../../rules/sharing/redact.ts";
import { mergeFamily } from "../../rules/wiki/aliases.ts";
import type { Pattern } from "../../rules/wiki/fold.ts";
import { scopeFor } from "../../rules/wiki/visibility.ts";
import { flaggedIn } from "../../rules/wiki/votes.ts";
import { Catalog } from "../../store/catalog/catalog.ts";
import { Library } from "../../store/catalog/library.ts";
import { today } from "../../system/clock.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";
import type { Write } from "../machine/sharing.ts";
import { originOf } from "../machine/sharing.ts";
import { patternsNamedBy, toCorrections } from "./corrections.ts";
import { toRecord } from "./record.ts";

type Parts = Needs<"options" | "identity" | "sharing" | "knowledge" | "state">;

const PREVIEWED = 5;

/** A copy of the patterns that a batch names, in which each operation can see the ones before it. */
export async function scratchLibrary(
  machine: Needs<"identity">,
  caller: Caller,
  { catalog }: Library,
  requests: readonly Record<string, unknown>[],
): Promise<Library> {
  const named = requests.flatMap((request) =>
    [request.patternId, request.into, ...itemsOf(request.from)].map((id) => patternId.safeParse(id).data),
  );
  const scratch = new Catalog();
  for (const id of mergeFamily(distinct(named), catalog.retractionsAndMerges)) {
    const { entries, localIds } = catalog.recordsOf(id);
    for (const record of entries) scratch.add(record, localIds.includes(record.id));
  }
  return new Library(scratch, scopeFor(await machine.identity.project(caller.cwd)));
}

/** Operations that have been worked out, and not stored yet. */
export class Batch {
  readonly writes: (Write & { entry: KnowledgeRecord })[] = [];
  readonly notes: string[] = [];
  readonly redactor: Redactor;
  isShared = true;
  readonly #machine: Parts;
  readonly #caller: Caller;
  readonly #whole: Library;
  readonly #scratch: Library;

  constructor(machine: Parts, caller: Caller, whole: Library, scratch: Library) {
    this.redactor = machine.identity.redactor();
    this.#machine = machine;
    this.#caller = caller;
    this.#whole = whole;
    this.#scratch = scratch;
  }

  async add(request: Record<string, unknown>): Promise<void> {
    const { records, note } = await this.#recordsFor(request).catch((error: unknown) => {
      // Only the whole wiki can say which ids are similar.
      const id = String(request.patternId);
      if (codeOf(error) === "not-found" && !this.#scratch.find(id)) this.#whole.require(id);
      throw error;
    });
    const named = records.flatMap((record) => (isSighting(record) ? [] : patternsNamedBy(record)));
    const namesLocal = !named.every((id) => this.#scratch.isShared(id));
    const placed: string[] = [];
    for (const record of records) {
      const origin = {
        ...originOf(this.#caller),
        buildsOnLocal: namesLocal || this.#rewordsLocalText(record) || this.#judgesOnlyLocal(record),
      };
      const placement = await this.#machine.sharing.requirePlacement(origin);
      this.#scratch.catalog.add(record, placement.branch === "local");
      this.writes.push({ entry: record, origin });
      // No other machine has the text that this one repeats, so none needs it.
      if (record.type === "revise" && record.restates) continue;
      this.isShared &&= placement.branch === "shared";
      placed.push(placementNote(placement) ?? "");
    }
    this.notes.push([note, ...distinct(placed)].filter(Boolean).join(" "));
  }

  /** What an agent would then be told of the first patterns that it changes. */
  async preview(): Promise<string[]> {
    const flagged = flaggedIn(this.#scratch, await this.#machine.knowledge.votes());
    return distinct(this.#touched().map((id) => this.#scratch.canonical(id)))
      .slice(0, PREVIEWED)
      .flatMap((id) => this.#scratch.find(id) ?? [])
      .filter((pattern) => pattern.advises && !flagged.has(pattern.id) && !hasExpired(pattern, today()))
      .map(summaryLine);
  }

  changes(): Change[] {
    const ownIn = (library: Library, id: string): Pattern | undefined =>
      [library.find(id)].find((pattern) => pattern?.id === id);
    return this.#touched().flatMap((id) =>
      changesBetween(id, ownIn(this.#whole, id), ownIn(this.#scratch, id)),
    );
  }

  /** The likely twins of what was added or revised, leaving out those that the batch has dealt with. */
  twins(): ReturnType<typeof groupTwins> {
    const scratch = this.#scratch;
    const reworded = this.writes
      .map(({ entry }) => entry)
      .filter((entry) => entry.type === "lesson" || (entry.type === "revise" && !entry.restates));
    const patterns = distinct(reworded.map(({ patternId }) => patternId)).flatMap(
      (id) => scratch.find(id) ?? [],
    );
    const isLeft = ({ id }: Pattern): boolean => scratch.canonical(id) === id && !scratch.isRetracted(id);
    const suspects = patterns.flatMap((pattern) => {
      const twins = twinsOf(pattern, this.#whole).filter(isLeft);
      return twins.length > 0 ? [pattern, ...twins] : [];
    });
    return groupTwins(suspects);
  }

  #touched(): string[] {
    const ids = this.writes.map(({ entry }) => entry.patternId);
    return distinct(ids.flatMap((id) => [this.#scratch.canonical(id), this.#whole.canonical(id), id]));
  }

  #judgesOnlyLocal(record: KnowledgeRecord): boolean {
    const { catalog } = this.#scratch;
    const family = [...mergeFamily([record.patternId], catalog.retractionsAndMerges)];
    const localIds = family.flatMap((id) => catalog.recordsOf(id).localIds);
    const judged = recordsJudgedBy(record);
    return judged.length > 0 && judged.every((id) => localIds.includes(id));
  }

  #rewordsLocalText(record: KnowledgeRecord): boolean {
    const pattern = this.#scratch.find(record.patternId);
    if (record.type !== "revise" || !pattern) return false;
    const teams = [pattern.id, ...pattern.aliases].flatMap((id) => {
      const { entries, localIds } = this.#scratch.catalog.recordsOf(id);
      return entries.filter((each) => !localIds.includes(each.id));
    });
    return rewordsLocalText(record, pattern, teams);
  }

  async #recordsFor(request: Record<string, unknown>): Promise<{ records: KnowledgeRecord[]; note: string }> {
    const { action, reason: _, ...lesson } = request;
    if (String(action).trim().toLowerCase() !== "add")
      return toCorrections(this.#machine, this.#caller, this.#scratch, request, this.redactor);
    const input = parseRecordInput({ ...lesson, again: false });
    const record = await toRecord(this.#machine, this.#caller, input, this.#caller.cwd, this.redactor);
    return { records: [record], note: `Added to ${record.patternId}.` };
  }
}
