import { cp, mkdir, readFile, rm, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { readFiles } from "../git/objects.ts";
import { createRepo, withScratchRepo } from "../git/repository.ts";
import { complaintIn, git, type Repo, tryGit } from "../git/run.ts";
import { fetchBranches, type Remote } from "../git/transport.ts";
import { HOUR_MS } from "../model/durations.ts";
import { type Entry, toEntry } from "../model/entries.ts";
import { LIMITS } from "../model/limits.ts";
import { formatJson } from "../model/text.ts";
import { kindOf, move, namesIn, walk } from "../system/disk.ts";
import { REFS } from "./records/branches.ts";

const ABANDONED_MS = HOUR_MS;

/** What git finds wrong with a repository, if anything. */
export async function damageIn(repo: Repo): Promise<string | undefined> {
  const { code, stderr, stdout } = await tryGit(repo, ["fsck", "--no-dangling", "--no-progress"]);
  return code === 0 ? undefined : complaintIn(`${stdout}\n${stderr}`);
}

/** Nothing damaged is deleted: it goes where a person can still look at it. */
export async function setAside(root: string, path: string, how: "move" | "copy" = "move"): Promise<string> {
  const kept = join(root, "damaged", `${Date.now()}-${basename(path)}`);
  await mkdir(join(root, "damaged"), { recursive: true });
  await (how === "move" ? move(path, kept) : cp(path, kept, { recursive: true }));
  return kept;
}

/** Removes what killed processes left half written, and says how many. */
export async function sweep(root: string): Promise<number> {
  let removed = 0;
  for (const dir of [root, join(root, "journal")]) {
    for (const name of await namesIn(dir)) {
      if (!(await isScratch(join(dir, name)))) continue;
      if (Date.now() - (await stat(join(dir, name))).mtimeMs < ABANDONED_MS) continue;
      await rm(join(dir, name), { recursive: true, force: true });
      removed++;
    }
  }
  return removed;
}

/** The store may lie in a folder that holds files of the user's too, so a likely name is not enough. */
async function isScratch(path: string): Promise<boolean> {
  if (!/^new-\w{6}$/.test(basename(path))) return /^[0-9a-f]{16}\.tmp$/.test(basename(path));
  const isOfGit = (name: string): boolean =>
    /^(HEAD|config|objects|refs|info|hooks|packed-refs)(\.lock)?$/.test(name);
  return (await kindOf(path)) === "folder" && (await namesIn(path)).every(isOfGit);
}

/** Replaces bad objects with good ones from the remote and from `spares`. Returns the refs that stay broken, now removed. */
export async function mendRepo(repo: Repo, spares: readonly Entry[], remote?: Remote): Promise<string[]> {
  for (const file of ["HEAD", "config"]) await rm(join(repo.dir, file), { force: true });
  await createRepo(repo);
  await dropBadObjects(repo);
  if (remote) {
    // A fetch into the damaged repository would take its refs as proof that it has their objects.
    await withScratchRepo(repo.env, async (scratch) => {
      await fetchBranches(scratch, remote);
      await cp(join(scratch.dir, "objects"), join(repo.dir, "objects"), { recursive: true, force: false });
    });
  }
  const blobs = spares.map(formatJson).map((text) => `blob\ndata ${Buffer.byteLength(text)}\n${text}\n`);
  await git(repo, ["fast-import", "--quiet"], blobs.join(""));
  return dropBrokenRefs(repo);
}

/** Every entry that git can still read, whether or not a branch leads to it. */
export async function salvageEntries(repo: Repo): Promise<Entry[]> {
  const listing = (await git(repo, ["cat-file", "--batch-all-objects", "--batch-check"])).toString();
  const blobs = [...listing.matchAll(/^(\w+) blob /gm)].map(([, oid = ""]) => ({
    path: oid,
    oid,
    mode: "100644",
  }));
  const entries: Entry[] = [];
  for await (const batch of readFiles(repo, blobs, LIMITS.entryBytes)) {
    for (const file of batch) {
      try {
        if ("bytes" in file) entries.push(toEntry(JSON.parse(Buffer.from(file.bytes).toString())));
      } catch {
        // A page, a skill or a policy.
      }
    }
  }
  return entries;
}

async function dropBadObjects(repo: Repo): Promise<void> {
  const packs = join(repo.dir, "objects", "pack");
  await rm(join(repo.dir, "objects", "info"), { recursive: true, force: true });
  for (const pack of (await namesIn(packs)).filter((name) => name.endsWith(".pack"))) {
    if ((await tryGit(repo, ["verify-pack", join(packs, pack)])).code === 0) continue;
    const index = await readFile(join(packs, pack.replace(/pack$/, "idx"))).catch(() => undefined);
    const listing = index ? (await tryGit(repo, ["show-index"], index)).stdout.toString() : "";
    const rescued = await readablePacks(repo, listing.match(/[0-9a-f]{40}/g) ?? []);
    const bytes = await readFile(join(packs, pack));
    for (const name of await namesIn(packs))
      if (name.startsWith(pack.replace(/pack$/, ""))) await rm(join(packs, name), { force: true });
    // With its index gone too, all that is left is to read the pack from the start.
    for (const part of rescued.length > 0 ? rescued : [bytes])
      await tryGit(repo, ["unpack-objects", "-r", "-q"], part);
  }
  const { stderr } = await tryGit(repo, ["fsck", "--no-dangling", "--no-progress"]);
  for (const [, folder = "", name = ""] of stderr.matchAll(/objects\/([0-9a-f]{2})\/([0-9a-f]{38})/g))
    await rm(join(repo.dir, "objects", folder, name), { force: true });
}

/** Halves a list of objects until only the unreadable ones are left out. */
async function readablePacks(repo: Repo, oids: readonly string[]): Promise<Buffer[]> {
  if (oids.length === 0) return [];
  const { code, stdout } = await tryGit(
    repo,
    ["pack-objects", "--stdout", "--no-reuse-object", "-q"],
    `${oids.join("\n")}\n`,
  );
  if (code === 0) return [stdout];
  if (oids.length === 1) return [];
  const half = Math.floor(oids.length / 2);
  const first = await readablePacks(repo, oids.slice(0, half));
  const second = await readablePacks(repo, oids.slice(half));
  return [...first, ...second];
}

async function dropBrokenRefs(repo: Repo): Promise<string[]> {
  const packed = await readFile(join(repo.dir, "packed-refs"), "utf8").catch(() => "");
  const refs = new Set([...(await walk(repo.dir, "refs")).files, ...(packed.match(/refs\/\S+/g) ?? [])]);
  const broken: string[] = [];
  for (const ref of refs)
    if ((await tryGit(repo, ["rev-list", "--objects", "--quiet", ref, "--"])).code !== 0) broken.push(ref);
  // The two only make sense together.
  if (broken.includes(REFS.shared) || broken.includes(REFS.synced)) broken.push(REFS.shared, REFS.synced);
  for (const ref of new Set(broken)) {
    await rm(join(repo.dir, ref), { force: true });
    await tryGit(repo, ["update-ref", "-d", ref]);
  }
  return broken;
}
