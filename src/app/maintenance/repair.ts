import { listFiles } from "../../git/objects.ts";
import { pointHead, readRef } from "../../git/refs.ts";
import { type Entry, idInPath } from "../../model/entries.ts";
import { count } from "../../model/text.ts";
import type { Catalog } from "../../store/catalog/catalog.ts";
import { REFS, startLocalBranch } from "../../store/records/branches.ts";
import { damageIn, mendRepo, salvageEntries, setAside, sweep } from "../../store/repair.ts";
import { kindOf } from "../../system/disk.ts";
import type { Machine, Needs } from "../machine/machine.ts";
import { originInStore } from "../machine/sharing.ts";
import { sync } from "../team/sync.ts";

/** Mends what can be mended, and says what it did. Settings are a person's, so they are never touched. */
export async function repair(machine: Machine): Promise<string[]> {
  const { store } = machine;
  await store.create();
  const done: string[] = [];
  await machine.state.withLock("sync", async () => {
    for (const file of machine.state.replaceableFiles) {
      await file.read().catch(async () => {
        const copy = await setAside(store.root, file.path);
        done.push(`${file.path} was unreadable, and starts afresh. It is kept as ${copy}.`);
      });
    }
    for (const { path } of store.journal.read().damaged) {
      const copy = await setAside(store.root, path);
      done.push(`A journal file cannot be read. Record again what you can make out in ${copy}.`);
    }
    if ((await damageIn(store.repo)) || !(await readRef(store.repo, REFS.local)))
      done.push(...(await rebuild(machine)));
    const swept = await sweep(store.root);
    if (swept > 0) done.push(`Removed ${count(swept, "half-written file")}.`);
  });
  if (done.length > 0) await sync(machine);
  return done;
}

async function rebuild(
  machine: Needs<"settings" | "sharing" | "knowledge" | "state" | "store" | "progress">,
): Promise<string[]> {
  const { store } = machine;
  const { repo } = store;
  const { remote: url, networkTimeoutSeconds: timeoutSeconds } = machine.settings();
  machine.progress("Mending the store");
  const copy = await setAside(store.root, repo.dir, "copy");
  const done = [`The damaged repository is kept as ${copy}.`];
  const cached = entriesIn(await store.reader.saved());
  const broken = await mendRepo(
    repo,
    [...cached.local, ...cached.shared],
    url ? { url, timeoutSeconds } : undefined,
  );
  const hasLocal = (await readRef(repo, REFS.local)) !== undefined;
  if (!hasLocal) {
    await startLocalBranch(repo);
    if (await kindOf(machine.state.localPulls.path))
      await setAside(store.root, machine.state.localPulls.path);
    done.push(
      "The local branch starts afresh, so skills that were approved on this machine need review again.",
    );
  }
  await pointHead(repo, url ? REFS.shared : REFS.local);
  if (hasLocal && broken.length === 0) return [...done, "Every damaged object was replaced."];

  const purged = await machine.knowledge.purged();
  const vanished = new Set(
    (await listFiles(repo, await readRef(repo, REFS.vanished))).map(({ path }) => idInPath(path)),
  );
  const salvaged = (await salvageEntries(repo)).filter(({ id }) => !purged.has(id) && !vanished.has(id));
  // A record stays on this machine unless the cache shows that it was meant for the team.
  const sharedIds = new Set(broken.includes(REFS.vanished) ? [] : cached.shared.map(({ id }) => id));
  await machine.sharing.writeAll(
    salvaged.map((entry) => ({ entry, origin: originInStore(!sharedIds.has(entry.id)) })),
  );
  await machine.store.committer.settled();
  const advice = url ? " `wikiskill share --all --dry-run` lists those that now stay on this machine." : "";
  return [
    ...done,
    `Saved ${count(salvaged.length, "record")}, all that could still be read. One that was in no cache and on no remote may be lost with the damaged bytes.${advice}`,
  ];
}

function entriesIn(catalog: Catalog | undefined): Record<"local" | "shared", Entry[]> {
  const drawers = catalog ? [...catalog.allRecords(), catalog.ledger, ...catalog.usage()] : [];
  const local = new Set(drawers.flatMap(({ localIds }) => localIds));
  const entries = drawers.flatMap((drawer): Entry[] => drawer.entries);
  return {
    local: entries.filter(({ id }) => local.has(id)),
    shared: entries.filter(({ id }) => !local.has(id)),
  };
}
