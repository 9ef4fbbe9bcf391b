import { setImmediate as breathe } from "node:timers/promises";
import type { SourceFile } from "../model/entries.ts";
import { WikiSkillError } from "../model/errors.ts";
import { LIMITS, overLimit } from "../model/limits.ts";
import { unixLines } from "../model/text.ts";
import { git, type Repo } from "./run.ts";

/** git knows this tree without storing it, so "no commit yet" needs no special case. */
export const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

const SLICE_FILES = 32;
const BATCH_BYTES = 8 * 1024 * 1024;

export interface TreeFile {
  path: string;
  mode: string;
  oid: string;
}

/** A path that differs between two commits. A side is absent where the path is. */
export interface Difference {
  path: string;
  before?: TreeFile;
  after?: TreeFile;
}

export interface ObjectInfo {
  oid: string;
  type: string;
  size: number;
}

/** Looks up names such as `refs/heads/main` or `<commit>:<path>`, all in one process. */
export async function lookUp(repo: Repo, names: readonly string[]): Promise<(ObjectInfo | undefined)[]> {
  if (names.length === 0) return [];
  const output = await git(repo, ["cat-file", "--batch-check", "--buffer"], `${names.join("\n")}\n`);
  return output
    .toString()
    .split("\n", names.length)
    .map((line) => {
      const [, oid, type = "", size] = /^([0-9a-f]{40}) (\w+) (\d+)$/.exec(line) ?? [];
      return oid === undefined ? undefined : { oid, type, size: Number(size) };
    });
}

export async function objectAt(
  repo: Repo,
  commit: string | undefined,
  path: string,
): Promise<string | undefined> {
  return commit && (await lookUp(repo, [`${commit}:${path}`]))[0]?.oid;
}

/** Its cost follows the size of the change, since git skips trees that are equal. */
export async function differences(
  repo: Repo,
  from: string | undefined,
  to: string | undefined,
  paths: readonly string[],
): Promise<Difference[]> {
  if (from === to) return [];
  const args = [
    "diff-tree",
    "-r",
    "-z",
    "--no-renames",
    from ?? EMPTY_TREE,
    to ?? EMPTY_TREE,
    "--",
    ...paths,
  ];
  return parseDifferences((await git(repo, args)).toString());
}

export function parseDifferences(raw: string): Difference[] {
  const side = (path: string, mode = "", oid = ""): TreeFile | undefined =>
    mode === "000000" ? undefined : { path, mode, oid };
  return [...raw.matchAll(/:(\d{6}) (\d{6}) (\w{40}) (\w{40}) \w\0([^\0]*)\0/g)].map(
    ([, oldMode, newMode, oldOid, newOid, path = ""]) => ({
      path,
      before: side(path, oldMode, oldOid),
      after: side(path, newMode, newOid),
    }),
  );
}

export async function listFiles(
  repo: Repo,
  treeish: string | undefined,
  paths: readonly string[] = [],
): Promise<TreeFile[]> {
  return (await differences(repo, undefined, treeish, paths)).flatMap(({ after }) => after ?? []);
}

function isRegular({ mode }: TreeFile): boolean {
  return mode.startsWith("100");
}

/** Reads files in batches. A link, a submodule or an oversized file is named and never read. */
export async function* readFiles(
  repo: Repo,
  files: readonly TreeFile[],
  limit: number,
): AsyncGenerator<SourceFile[]> {
  const infos = await lookUp(
    repo,
    files.map(({ oid }) => oid),
  );
  const unread: SourceFile[] = [];
  const batches: (TreeFile & ObjectInfo)[][] = [];
  let room = 0;
  for (const [index, file] of files.entries()) {
    const { path } = file;
    const info = infos[index];
    if (!isRegular(file)) unread.push({ path, reason: "is a link or a submodule, not a file" });
    else if (!info) throw lostContents(repo, path);
    else if (info.size > limit) unread.push({ path, reason: overLimit(info.size, "bytes", limit) });
    else {
      if (info.size >= room) {
        batches.push([]);
        room = BATCH_BYTES;
      }
      batches.at(-1)?.push({ ...file, ...info });
      room -= info.size;
    }
  }
  yield unread;
  // git reads the next batch while the caller works on this one.
  let reading: Promise<SourceFile[]> = Promise.resolve([]);
  for (const batch of batches) {
    const previous = await reading;
    reading = readBatch(repo, batch);
    // A failure is thrown where the batch is awaited. Until then it must not count as unhandled.
    reading.catch(() => {});
    yield* inSlices(previous);
  }
  yield* inSlices(await reading);
}

/** Between two slices the event loop runs, which also empties the pipe that git is writing to. */
async function* inSlices(files: readonly SourceFile[]): AsyncGenerator<SourceFile[]> {
  for (let start = 0; start < files.length; start += SLICE_FILES) {
    if (start > 0) await breathe();
    yield files.slice(start, start + SLICE_FILES);
  }
}

function lostContents(repo: Repo, path: string): WikiSkillError {
  return new WikiSkillError(
    "store-unreadable",
    `${repo.dir} has lost the contents of ${path}. Run \`wikiskill doctor --repair\`.`,
  );
}

async function readBatch(repo: Repo, batch: readonly (TreeFile & ObjectInfo)[]): Promise<SourceFile[]> {
  const output = await git(
    repo,
    ["cat-file", "--batch", "--buffer"],
    `${batch.map(({ oid }) => oid).join("\n")}\n`,
  );
  let offset = 0;
  return batch.map(({ path, size }) => {
    const start = output.indexOf("\n", offset) + 1;
    offset = start + size + 1;
    return { path, bytes: output.subarray(start, start + size) };
  });
}

/** Small text files of a commit, by path. One that is absent, oversized or not a file is left out. */
export async function readTexts(
  repo: Repo,
  commit: string | undefined,
  paths: readonly string[],
): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  for await (const batch of readFiles(repo, await listFiles(repo, commit, paths), LIMITS.documentBytes)) {
    for (const file of batch)
      if ("bytes" in file) texts.set(file.path, unixLines(new TextDecoder().decode(file.bytes)));
  }
  return texts;
}
