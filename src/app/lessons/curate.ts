import { distinct, fieldsOf, itemsOf, sum } from "../../model/collections.ts";
import { codeOf, invalidInput, messageOf, validate, WikiSkillError } from "../../model/errors.ts";
import { patternId, withoutBlanks } from "../../model/fields.ts";
import { ofType } from "../../model/ledger.ts";
import type { RevisedText } from "../../model/records.ts";
import { type KnowledgeRecord, parseRecordInput, revisedText } from "../../model/records.ts";
import { count } from "../../model/text.ts";
import { curateInput } from "../../model/tool-inputs.ts";
import type { Twins } from "../../rules/learn/duplicates.ts";
import { type Duplicate, groupTwins, twinsOf } from "../../rules/learn/duplicates.ts";
import { summaryLine } from "../../rules/session/notes.ts";
import { placementNote } from "../../rules/sharing/placement.ts";
import type { Redactor } from "../../rules/sharing/redact.ts";
import { mergeFamily } from "../../rules/wiki/aliases.ts";
import type { Pattern } from "../../rules/wiki/fold.ts";
import { scopeFor } from "../../rules/wiki/visibility.ts";
import { Catalog } from "../../store/catalog/catalog.ts";
import { Library } from "../../store/catalog/library.ts";
import type { Caller } from "../machine/caller.ts";
import type { Machine, Needs } from "../machine/machine.ts";
import type { Write } from "../machine/sharing.ts";
import { originOf } from "../machine/sharing.ts";
import { toCorrection } from "./corrections.ts";
import type { CurationStatus } from "./curation-status.ts";
import { curationStatus } from "./curation-status.ts";
import { singleOperations } from "./operations.ts";
import { toRecord } from "./record.ts";
import { findTwins } from "./twins.ts";
import { castVote } from "./votes.ts";

const PREVIEWED = 5;

export interface Curated {
  ok: true;
  /** The last of `ids`. */
  id?: string;
  ids: string[];
  dryRun: boolean;
  duplicates: Duplicate[];
  /** The same twins by group, with those whose fixes differ. */
  groups: Twins[];
  /** For a dry run: what an agent would then be told of the first patterns that it changes. */
  preview?: string[];
  /** All of it goes to the team. */
  shared?: boolean;
  /** For `status`. */
  items?: CurationStatus["items"];
  note: string;
  redacted: string[];
}

/** One operation or a batch, all or nothing. Each is one more record: nothing that was recorded is ever changed. */
export async function curate(machine: Machine, caller: Caller, request: unknown): Promise<Curated> {
  const { operations, dryRun = false, ...single } = validate(curateInput, withoutBlanks(request));
  const library = await machine.knowledge.libraryFor(caller);
  const nothing = { ok: true as const, ids: [], dryRun, duplicates: [], groups: [], redacted: [] };
  if (operations && single.action) throw invalidInput("Give either action or operations.");
  // A correction or a lesson is checked key by key further on. These would pass over a key that they do not know.
  if (operations || /^(helpful|harmful|duplicates|status)$/.test(single.action ?? ""))
    refuseKeys(single, Object.keys(curateInput.shape));
  if (single.action === "duplicates") {
    const { duplicates, groups } = await findTwins(library);
    const disputes = sum(groups, ({ disputed }) => disputed.length);
    const note = `${count(duplicates.length, "likely duplicate")}${disputes > 0 ? `, and ${count(disputes, "possible dispute")}` : ""}.`;
    return { ...nothing, duplicates, groups, note };
  }
  if (single.action === "status") return { ...nothing, ...(await curationStatus(machine, caller, library)) };
  if (single.action === "helpful" || single.action === "harmful") {
    const { id, textId } = library.require(validate(patternId, single.patternId, "patternId"));
    if (!dryRun) await castVote(machine, caller, { patternId: id, vote: single.action, on: textId });
    return { ...nothing, note: `Noted that ${id} was ${single.action}.` };
  }

  const requests = operations?.map((operation) => ({
    reason: single.reason,
    ...fieldsOf(withoutBlanks(operation)),
  })) ?? [single];
  const inTurn = async <Result>(index: number, work: () => Result | Promise<Result>): Promise<Result> => {
    try {
      return await work();
    } catch (error) {
      if (!operations || !(error instanceof WikiSkillError)) throw error;
      throw new WikiSkillError(
        error.code,
        `Operation ${index + 1}: ${messageOf(error)} Nothing was changed.`,
      );
    }
  };
  const steps: Record<string, unknown>[][] = [];
  for (const [index, operation] of requests.entries())
    steps.push(await inTurn(index, () => singleOperations(operation, library)));
  const batch = new Batch(
    machine,
    caller,
    library,
    await scratchLibrary(machine, caller, library, steps.flat()),
  );
  for (const [index, singles] of steps.entries())
    for (const step of singles) await inTurn(index, () => batch.add(step));
  if (!dryRun) await machine.sharing.writeAll(batch.writes);
  const ids = dryRun ? [] : batch.ids;
  return {
    ok: true,
    id: ids.at(-1),
    ids,
    dryRun,
    ...batch.twins(),
    preview: dryRun ? batch.preview() : undefined,
    shared: batch.isShared,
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
    [request.patternId, request.into, ...itemsOf(request.from)].map((id) => patternId.safeParse(id).data),
  );
  const scratch = new Catalog();
  for (const id of mergeFamily(distinct(named), catalog.rulings)) {
    const { entries, localIds } = catalog.recordsOf(id);
    for (const record of entries) scratch.add(record, localIds.includes(record.id));
  }
  return new Library(scratch, scopeFor(await machine.identity.project(caller.cwd)));
}

/** The existing patterns whose ids a record would give away. */
function patternsNamedBy(record: KnowledgeRecord): string[] {
  if (record.type === "lesson") return [];
  if (record.type === "merge") return [record.patternId, record.into];
  return record.type === "revise" ? [record.patternId, ...(record.apart ?? [])] : [record.patternId];
}

class Batch {
  readonly writes: (Write & { entry: KnowledgeRecord })[] = [];
  readonly ids: string[] = [];
  readonly notes: string[] = [];
  readonly redactor: Redactor;
  isShared = true;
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
    const buildsOnLocal =
      !patternsNamedBy(record).every((id) => this.#scratch.isShared(id)) || this.#rewordsLocalText(record);
    const origin = { ...originOf(this.#caller), buildsOnLocal };
    const placement = await this.#machine.sharing.requirePlacement(origin);

    this.#scratch.catalog.add(record, placement.branch === "local");
    this.writes.push({ entry: record, origin });
    this.ids.push(record.id);
    this.isShared &&= placement.branch === "shared";
    this.notes.push([note, placementNote(placement)].filter(Boolean).join(" "));
  }

  preview(): string[] {
    const ids = distinct(this.writes.map(({ entry }) => this.#scratch.canonical(entry.patternId)));
    return ids
      .slice(0, PREVIEWED)
      .flatMap((id) => this.#scratch.find(id) ?? [])
      .map(summaryLine);
  }

  /** The likely twins of what was added or revised, leaving out those that the batch has dealt with. */
  twins(): ReturnType<typeof groupTwins> {
    const scratch = this.#scratch;
    const reworded = this.writes
      .map(({ entry }) => entry)
      .filter(({ type }) => type === "lesson" || type === "revise");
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
