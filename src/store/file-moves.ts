import { join } from "node:path";
import * as z from "zod";
import { movesIn } from "../git/checkout-files.ts";
import { workTreeAround } from "../git/work-trees.ts";
import { distinct } from "../model/collections.ts";
import { digest } from "../model/ids.ts";
import type { ProcessKind } from "../model/process-kind.ts";
import type { Moves } from "../rules/learn/freshness.ts";
import { fingerprintOf, writeDurably } from "../system/disk.ts";
import { StateFile } from "../system/state-file.ts";

/** A hook has under a second for everything. It gets the latest moves, and a later command the rest. */
const HURRIED_MS = 300;
const PATIENT_MS = 3000;

const saved = z.object({
  /** The state of the checkout's history that they were read at. */
  version: z.string().default(""),
  isWhole: z.boolean().default(false),
  moves: z.array(z.array(z.string())).default([]),
});

/** The renames and deletions of a checkout, staged ones too. Its history is read again only when that has changed. */
export async function fileMovesOf(
  root: string,
  folder: string,
  { env, kind }: { env: NodeJS.ProcessEnv; kind?: ProcessKind },
): Promise<Moves> {
  const tree = workTreeAround(folder);
  if (!tree) return new Map();
  const isHurried = kind === "hook";
  const timeoutMs = isHurried ? HURRIED_MS : PATIENT_MS;
  const file = new StateFile(join(root, "checkouts", `${digest(folder, 12)}.json`), saved);
  const version = fingerprintOf(join(tree.ownGitDir, "logs", "HEAD"));

  const readHistory = async (): Promise<z.output<typeof saved>> => {
    const kept = await file.read().catch(() => saved.parse({}));
    if (version !== "" && kept.version === version && (kept.isWhole || isHurried)) return kept;
    const { moves, isWhole } = await movesIn(env, folder, "history", timeoutMs);
    const history = { version, isWhole, moves: moves.map((move) => distinct(move)) };
    await writeDurably(file.path, JSON.stringify(history)).catch(() => {});
    return history;
  };
  const [staged, history] = await Promise.all([movesIn(env, folder, "index", timeoutMs), readHistory()]);
  const oldestFirst = [...staged.moves, ...history.moves].reverse();
  return new Map(oldestFirst.map(([from = "", to]) => [from, to]));
}
