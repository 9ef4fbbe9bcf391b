import { fieldsOf, sum } from "../../model/collections.ts";
import { invalidInput, messageOf, validate, WikiSkillError } from "../../model/errors.ts";
import { patternId, withoutBlanks } from "../../model/fields.ts";
import { digest } from "../../model/ids.ts";
import { count } from "../../model/text.ts";
import { curateInput } from "../../model/tool-inputs.ts";
import type { Change } from "../../rules/corrections/changes.ts";
import type { Duplicate, Twins } from "../../rules/learn/duplicates.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";
import { Batch, scratchLibrary } from "./batch.ts";
import type { CurationStatus } from "./curation-status.ts";
import { curationStatus } from "./curation-status.ts";
import { singleOperations } from "./operations.ts";
import { findTwins } from "./twins.ts";
import { castVote } from "./votes.ts";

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
  /** For a dry run: every text that it takes out or puts in. */
  changes?: Change[];
  /** For a dry run: given back with the real one, it has that refused if it would do anything else. */
  basis?: string;
  /** All of it goes to the team. */
  shared?: boolean;
  /** For `status`. */
  items?: CurationStatus["items"];
  note: string;
  redacted: string[];
}

/** One operation or a batch, all or nothing. Each is one more record: nothing that was recorded is ever changed. */
export async function curate(
  machine: Needs<"options" | "settings" | "identity" | "sharing" | "knowledge" | "repo" | "state">,
  caller: Caller,
  request: unknown,
): Promise<Curated> {
  const { operations, dryRun = false, basis, ...single } = validate(curateInput, withoutBlanks(request));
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
  const outlook = dryRun || basis !== undefined ? await outlookOf(batch) : undefined;
  if (!dryRun && basis !== outlook?.basis)
    throw new WikiSkillError(
      "outdated",
      "It has changed since the preview, so nothing was done. Preview it again, and see what it would do now.",
    );
  if (!dryRun) await machine.sharing.writeAll(batch.writes);
  const ids = dryRun ? [] : batch.writes.map(({ entry }) => entry.id);
  return {
    ok: true,
    id: ids.at(-1),
    ids,
    dryRun,
    ...batch.twins(),
    ...(dryRun && outlook),
    shared: batch.isShared,
    note: [dryRun && "A dry run, so nothing was changed:", ...batch.notes].filter(Boolean).join(" "),
    redacted: batch.redactor.kinds,
  };
}

async function outlookOf(batch: Batch): Promise<Pick<Curated, "preview" | "changes" | "basis">> {
  const shown = { preview: await batch.preview(), changes: batch.changes() };
  return { ...shown, basis: digest(JSON.stringify([shown, batch.notes, batch.isShared]), 12) };
}

function refuseKeys(request: object, known: readonly string[]): void {
  const unknown = Object.entries(request).filter(
    ([key, value]) => value !== undefined && !known.includes(key),
  );
  if (unknown.length > 0)
    throw invalidInput(`${unknown.map(([key]) => key).join(", ")}: not taken here. Nothing was changed.`);
}
