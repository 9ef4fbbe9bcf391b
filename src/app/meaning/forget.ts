import { distinct } from "../../model/collections.ts";
import { MeaningFolder } from "../../store/meaning/folder.ts";
import { keepOnlyVectors } from "../../store/meaning/vector-file.ts";
import type { Needs } from "../machine/machine.ts";

/** A vector tells much of its text, so a purge takes it too. It needs no model, and no running service. */
export async function forgetPurgedVectors({ knowledge, state }: Needs<"knowledge" | "state">): Promise<void> {
  const { cards } = (await knowledge.read()).catalog;
  await keepOnlyVectors(
    MeaningFolder.in(state.root).vectorsFile,
    new Set(distinct(cards.map((card) => card?.gist))),
  );
}
