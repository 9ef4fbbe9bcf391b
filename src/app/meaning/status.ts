import { distinct } from "../../model/collections.ts";
import { figure } from "../../model/text.ts";
import { MeaningFolder } from "../../store/meaning/folder.ts";
import { readVectors } from "../../store/meaning/vector-file.ts";
import { fingerprintOf } from "../../system/disk.ts";
import { isLocked } from "../../system/lock.ts";
import type { Needs } from "../machine/machine.ts";
import { askService, hasJustDied, isServiceAlive, PATIENCE_MS } from "./ask.ts";

export interface MeaningStatus {
  ok: boolean;
  /** `asleep`: the service has ended for want of questions, and starts with the next session or search. */
  state: "off" | "broken" | "asleep" | "loading" | "indexing" | "ready";
  /** The same, in a sentence. */
  summary: string;
  model?: string;
  revision?: string;
  lessons?: number;
  indexed?: number;
}

export const SWITCH_LOCK = "meaning";
export const MEND_ADVICE = "Run `wikiskill meaning on`, which fetches only what is damaged.";

/** It starts nothing. */
export async function meaningStatus(machine: Needs<"knowledge" | "state">): Promise<MeaningStatus> {
  const folder = MeaningFolder.in(machine.state.root);
  if (!folder.isOn) return { ok: true, state: "off", summary: whyOff(machine.state.root, folder) };
  const problem = (await folder.damage()) ?? folder.trouble()?.reason;
  if (problem)
    return { ok: false, state: "broken", summary: `The model cannot be used, so words answer. ${problem}` };

  const { model, revision } = folder.installed() ?? {};
  const answer = await askService(folder, { kind: "progress" }, PATIENCE_MS.search);
  const { lessons, indexed } = answer ?? (await savedProgress(machine, folder));
  const stateWithNoAnswer = isServiceAlive(machine) && !(await hasJustDied(machine)) ? "loading" : "asleep";
  const stateWithAnswer = indexed < lessons ? "indexing" : "ready";
  const state = answer ? stateWithAnswer : stateWithNoAnswer;
  const progress = `Lessons indexed: ${figure(indexed)} of ${figure(lessons)}.`;
  const summary = {
    asleep: `Search by meaning is on, with ${model}, which loads at the next session or search. ${progress}`,
    loading: `${model} is loading, and words answer until it has. ${progress}`,
    indexing: `${model} is indexing, and words answer for what it has yet to read. ${progress}`,
    ready: `Search by meaning is on, with ${model}. ${progress}`,
  }[state];
  return { ok: true, state, summary, model, revision, lessons, indexed };
}

function whyOff(root: string, { staged }: MeaningFolder): string {
  if (isLocked(root, SWITCH_LOCK))
    return "Search by meaning is off until a running `wikiskill meaning` has finished.";
  return fingerprintOf(staged.path)
    ? "Search by meaning is off, since `wikiskill meaning on` did not finish. Run it again to go on, or `wikiskill meaning off` to delete what it fetched."
    : "Search by meaning is off. `wikiskill meaning on` switches it on.";
}

async function savedProgress(
  { knowledge }: Needs<"knowledge">,
  folder: MeaningFolder,
): Promise<{ lessons: number; indexed: number }> {
  const keys = distinct((await knowledge.read()).catalog.cards.map((card) => card?.gist));
  const saved = await readVectors(folder.vectorsFile);
  const indexed = new Set(saved?.vectors.map(([key]) => key));
  return { lessons: keys.length, indexed: keys.filter((key) => indexed.has(key)).length };
}
