import { type Author, type Change, writeCommits } from "../../git/commits.ts";
import { lastCommitTitled } from "../../git/history.ts";
import { readTexts } from "../../git/objects.ts";
import { advanceRef } from "../../git/refs.ts";
import type { Repo } from "../../git/run.ts";
import { HOUR_MS } from "../../model/durations.ts";
import { collect, idInPath, type Skipped } from "../../model/entries.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { PATHS } from "../../model/layout.ts";
import { parsePurged } from "../../rules/approval/rules-in-force.ts";
import { compileWiki } from "../../rules/pages/compile.ts";
import { REFS } from "../../store/records/branches.ts";
import { Checkout } from "../../store/records/checkout.ts";
import { derivedChanges } from "../../store/records/derived.ts";
import { Snapshot } from "../../store/records/snapshot.ts";
import { kindOf } from "../../system/disk.ts";
import type { Needs } from "../machine/machine.ts";

export const COMPILE_SUBJECT = "Compile the wiki";
const SMALL_WIKI_RECORDS = 500;
const COMPILE_EVERY_MS = HOUR_MS;

export interface Compiled {
  /** False when only checking, and something is out of date. */
  ok: boolean;
  changed: number;
  files: string[];
  records: number;
  skipped: Skipped[];
}

export interface Compilation {
  changes: Change[];
  records: number;
  skipped: Skipped[];
}

/** What compiling a commit would change. */
export async function planCompile(
  repo: Repo,
  snapshot: Snapshot,
  commit: string | undefined,
  purged: ReadonlySet<string>,
): Promise<Compilation> {
  const contents = collect(await snapshot.at(commit), purged);
  const manifest = (await readTexts(repo, commit, [PATHS.manifest])).get(PATHS.manifest);
  const changes = await derivedChanges(repo, commit, compileWiki(contents, manifest));
  const removals = snapshot.paths
    .filter((path) => purged.has(idInPath(path)))
    .map((path) => ({ path, removed: true as const }));
  return { changes: [...changes, ...removals], records: contents.records.length, skipped: contents.skipped };
}

/** A compile reads every record, and only people read its pages. So a large wiki is not compiled at every sync. */
export async function isCompileDue(machine: Needs<"knowledge" | "repo">, tip: string): Promise<boolean> {
  if ((await machine.knowledge.read()).catalog.statistics.totals.records <= SMALL_WIKI_RECORDS) return true;
  const last = await lastCommitTitled(machine.repo, tip, COMPILE_SUBJECT);
  return !last || (last.oid !== tip && Math.abs(Date.now() - last.time) > COMPILE_EVERY_MS);
}

/** Returns `parent` itself if no byte changes. */
export function commitCompiled(
  repo: Repo,
  parent: string | undefined,
  { changes }: Compilation,
  author: Author,
): Promise<string | undefined> {
  return writeCommits(repo, parent, [{ message: `${COMPILE_SUBJECT}\n`, author, changes }]);
}

/** Compiles the store's knowledge branch. Once joined, that leaves out what stays on this machine. */
export async function compileStore(
  machine: Needs<"settings" | "identity" | "knowledge" | "repo" | "store" | "progress">,
  check: boolean,
): Promise<Compiled> {
  const { repo } = machine;
  const snapshot = new Snapshot(repo);
  const purged = await machine.knowledge.purged();
  const branch = machine.settings().remote ? "shared" : "local";
  let compilation: Compilation = { changes: [], records: 0, skipped: [] };
  await machine.store.committer.commit();
  machine.progress("Compiling");
  await advanceRef(repo, REFS[branch], async (tip) => {
    if (!tip)
      throw new WikiSkillError(
        "not-joined",
        "The team's lessons have not been fetched yet. Run `wikiskill sync`.",
      );
    compilation = await planCompile(repo, snapshot, tip, purged);
    return check ? tip : commitCompiled(repo, tip, compilation, await machine.identity.author());
  });
  return report(compilation, check);
}

export async function compileCheckout(dir: string, check: boolean): Promise<Compiled> {
  const checkout = await Checkout.open(dir);
  if (!(await kindOf(`${dir}/${PATHS.knowledge}`))) {
    throw new WikiSkillError(
      "not-found",
      `${dir} has no knowledge/ folder. Give the top of an experience repository.`,
    );
  }
  const contents = collect(
    await checkout.entries(),
    new Set(parsePurged((await checkout.text(PATHS.purged)) ?? "")),
  );
  const changes = await checkout.derivedChanges(compileWiki(contents, await checkout.text(PATHS.manifest)));
  if (!check) await checkout.apply(changes);
  return report({ changes, records: contents.records.length, skipped: contents.skipped }, check);
}

function report({ changes, records, skipped }: Compilation, check: boolean): Compiled {
  const files = changes.map(({ path }) => path).sort();
  return { ok: !check || files.length === 0, changed: files.length, files, records, skipped };
}
