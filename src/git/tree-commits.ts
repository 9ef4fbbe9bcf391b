import fs from "node:fs";
import type isomorphicGit from "isomorphic-git";
import type { TreeEntry } from "isomorphic-git";
import { groupBy } from "../model/collections.ts";
import type { SkillFile } from "../rules/skills/files.ts";
import { type Author, safeAuthor } from "./commits.ts";
import type { TreeFile } from "./objects.ts";
import type { Repo } from "./run.ts";

// Commits for people to review are built from git objects with isomorphic-git: no work tree, no index.

/** What a path becomes: a folder of new files, a tree or file that git has, one new file, or nothing. */
export type Replacement =
  { files: readonly SkillFile[] } | { tree: string } | { blob: TreeFile } | { file: Buffer } | undefined;

export interface ProposalCommit {
  /** The first is the base. */
  parents: readonly [string, ...string[]];
  replace: ReadonlyMap<string, Replacement>;
  message: string;
  author: Author;
}

type Node = Omit<TreeEntry, "path">;

interface Engine {
  git: typeof isomorphicGit;
  /** The options that point each call at our repository. */
  at: { fs: typeof fs; gitdir: string };
}

/** Loaded on demand: recording and searching never need it. */
async function engine(repo: Repo): Promise<Engine> {
  const { default: git } = await import("isomorphic-git");
  return { git, at: { fs, gitdir: repo.dir } };
}

export async function writeFolder(repo: Repo, files: readonly SkillFile[]): Promise<string> {
  const { git, at } = await engine(repo);
  const tree: TreeEntry[] = [];
  for (const [name, group] of groupBy(files, ({ path }) => path.replace(/\/.*/s, ""))) {
    const file = group.find(({ path }) => path === name);
    if (file) {
      const oid = await git.writeBlob({ ...at, blob: file.bytes });
      tree.push({ path: name, type: "blob", mode: file.executable ? "100755" : "100644", oid });
    } else {
      const inner = group.map((member) => ({ ...member, path: member.path.slice(name.length + 1) }));
      tree.push({ path: name, ...folderNode(await writeFolder(repo, inner)) });
    }
  }
  return git.writeTree({ ...at, tree });
}

export async function writeProposalCommit(repo: Repo, proposal: ProposalCommit): Promise<string> {
  const { git, at } = await engine(repo);
  const cache = {};

  const nodeOf = async (replacement: Replacement): Promise<Node | undefined> => {
    if (!replacement) return undefined;
    if ("blob" in replacement)
      return { type: "blob", mode: replacement.blob.mode, oid: replacement.blob.oid };
    if ("file" in replacement)
      return { type: "blob", mode: "100644", oid: await git.writeBlob({ ...at, blob: replacement.file }) };
    return folderNode("tree" in replacement ? replacement.tree : await writeFolder(repo, replacement.files));
  };
  const graft = async (
    oid: string | undefined,
    [name = "", ...rest]: string[],
    node?: Node,
  ): Promise<Node | undefined> => {
    const entries = oid ? (await git.readTree({ ...at, oid, cache })).tree : [];
    const folder = entries.find(({ path, type }) => path === name && type === "tree");
    const child = rest.length > 0 ? await graft(folder?.oid, rest, node) : node;
    const tree = [
      ...entries.filter(({ path }) => path !== name),
      ...(child ? [{ ...child, path: name }] : []),
    ];
    return tree.length > 0 ? folderNode(await git.writeTree({ ...at, tree })) : undefined;
  };

  const base = await git.readCommit({ ...at, oid: proposal.parents[0], cache });
  let tree: string | undefined = base.commit.tree;
  for (const [path, replacement] of proposal.replace) {
    const root = await graft(tree, path.split("/"), await nodeOf(replacement));
    tree = root?.oid;
  }
  const author = {
    ...safeAuthor(proposal.author),
    timestamp: Math.floor(Date.now() / 1000),
    timezoneOffset: 0,
  };
  tree ??= await git.writeTree({ ...at, tree: [] });
  return git.writeCommit({
    ...at,
    commit: { tree, parent: [...proposal.parents], message: proposal.message, author, committer: author },
  });
}

function folderNode(oid: string): Node {
  return { type: "tree", mode: "040000", oid };
}
