import assert from "node:assert/strict";

export const idsIn = (paths) => paths.flatMap((path) => path.match(/\d{8}-[0-9a-f]{20}/) ?? []).sort();

/** Each acknowledged record is on the branch, and exactly one commit ever added it. */
export async function assertHolds(git, branch, acknowledged) {
  const present = new Set(
    idsIn((await git("ls-tree", "-r", "--name-only", branch, "knowledge/raw")).split("\n")),
  );
  assert.deepEqual(
    acknowledged.filter((id) => !present.has(id)),
    [],
    "acknowledged records are missing",
  );
  const added = await git(
    "log",
    "--format=",
    "--name-only",
    "--no-renames",
    "--diff-filter=A",
    branch,
    "--",
    "knowledge/raw",
  );
  assert.deepEqual(idsIn(added.split("\n")), [...present].sort(), "a record was added twice");
  await git("fsck", "--strict", "--no-dangling");
  return present.size;
}
