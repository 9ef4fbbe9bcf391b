import { type Author, type NewCommit, writeCommits } from "../../git/commits.ts";
import { isAncestor, log } from "../../git/history.ts";
import { differences, listFiles, lookUp, type TreeFile } from "../../git/objects.ts";
import { advanceRef, moveRef, pointHead, readRef, remoteRef } from "../../git/refs.ts";
import { git, type Repo } from "../../git/run.ts";
import { idInPath, isEntry, isWorthKeeping } from "../../model/entries.ts";
import { ENTRY_FOLDERS, PATHS } from "../../model/layout.ts";
import { count } from "../../model/text.ts";
import { MANIFEST } from "../../model/version.ts";
import { REFS } from "../records/branches.ts";
import { messageFor } from "../records/entry-commits.ts";
import { readEntries } from "../records/snapshot.ts";

export interface Exchange {
  author: Author;
  purged: ReadonlySet<string>;
  /** On the purge list, approved or not. Such a record is never pushed; until it is approved, it is kept aside. */
  listed: ReadonlySet<string>;
  /** What to do with records that vanished from the remote. By default they are kept aside. */
  vanished?: "restore" | "accept";
}

export interface Rebuilt {
  /** The remote's tip, then whatever it lacks. */
  tip: string | undefined;
  pulled: string[];
  /** What `tip` builds on, and the commits between the two. */
  base: string;
  outgoing: NewCommit[];
  /** The remote no longer has the commit that it was last seen at. */
  wasRewritten: boolean;
}

/** Where the remote's records are. When a repository is split, its knowledge branch starts from those it had. */
export async function knowledgeTip(
  repo: Repo,
  branch: string,
  skillsTip: string,
): Promise<string | undefined> {
  const tip = await readRef(repo, remoteRef(branch));
  if (tip) return tip;
  const [earlier] = await lookUp(repo, [`${skillsTip}:${PATHS.knowledge}`]);
  return earlier && skillsTip;
}

/**
 * Rebuilds the shared branch on the remote's tip. Records are compared by path, which is their id,
 * and never by ancestry, so a rewritten remote or a push whose reply was lost needs no special case.
 */
export async function rebuildShared(
  repo: Repo,
  remoteTip: string | undefined,
  exchange: Exchange,
): Promise<Rebuilt> {
  const synced = await readRef(repo, REFS.synced);
  const base = remoteTip ?? (await writeCommits(repo, undefined, [knowledgeRoot(exchange.author)])) ?? "";
  const mayPush = ({ path }: TreeFile): boolean =>
    !exchange.listed.has(idInPath(path)) && !exchange.purged.has(idInPath(path));
  const lost = synced
    ? (await differences(repo, synced, remoteTip, ENTRY_FOLDERS)).flatMap(({ before }) => before ?? [])
    : [];
  const vanished = await keepVanished(repo, lost, remoteTip, exchange);
  const restoring =
    exchange.vanished === "restore"
      ? [await filesCommit(repo, vanished.filter(mayPush), exchange.author)]
      : [];
  let pulled: string[] = [];
  let outgoing: NewCommit[] = [];

  const tip = await advanceRef(repo, REFS.shared, async (shared) => {
    const differing = await differences(repo, shared, remoteTip, ENTRY_FOLDERS);
    const lacking = new Set(differing.filter(({ after }) => !after).map(({ path }) => path));
    const ownCommits = shared
      ? await log(repo, [shared, ...(synced ? [`^${synced}`] : [])], ENTRY_FOLDERS)
      : [];
    const replayed = ownCommits.map(({ message, author, at, changes }): NewCommit => {
      const files = changes.flatMap(({ after }) => after ?? []);
      return {
        message,
        // A server may refuse an address, so the present one is used.
        author: { name: author.name, email: exchange.author.email },
        at,
        changes: files.filter((file) => mayPush(file) && lacking.delete(file.path)),
      };
    });
    const heldBack = differing.flatMap(({ before, after }) =>
      before && !after && !mayPush(before) ? before : [],
    );
    if (heldBack.length > 0) await keepVanished(repo, heldBack, remoteTip, exchange);
    outgoing = [...replayed, ...restoring];
    pulled = differing.filter(({ before }) => !before).map(({ path }) => path);

    return writeCommits(repo, base, outgoing);
  });
  if (synced !== base) await moveRef(repo, REFS.synced, base, synced);
  return {
    tip,
    pulled,
    base,
    outgoing,
    wasRewritten: synced !== undefined && synced !== base && !(await isAncestor(repo, synced, base)),
  };
}

/** Notes that the remote took this commit, which may have restored vanished records. */
export async function markPushed(repo: Repo, commit: string, exchange: Exchange): Promise<void> {
  await advanceRef(repo, REFS.synced, async () => commit);
  await keepVanished(repo, [], commit, exchange);
}

/** Is told the ids of entries before they move to the local branch, so that it can note why. */
type BeforeMoving = (ids: string[]) => Promise<void>;

async function copyToLocal(
  repo: Repo,
  files: readonly TreeFile[],
  author: Author,
  before: BeforeMoving,
): Promise<void> {
  if (files.length === 0) return;
  await before(files.map(({ path }) => idInPath(path)));
  const commit = await filesCommit(repo, files, author);
  await advanceRef(repo, REFS.local, (tip) => writeCommits(repo, tip, [commit]));
}

/** Moves what the shared branch has not pushed yet to the local one. */
export async function keepUnsentLocal(repo: Repo, author: Author, before: BeforeMoving): Promise<void> {
  const synced = await readRef(repo, REFS.synced);
  if (!synced) return;
  await advanceRef(repo, REFS.shared, async (shared) => {
    const differing = await differences(repo, synced, shared, ENTRY_FOLDERS);
    const unsent = differing.flatMap(({ after }) => after ?? []);
    await copyToLocal(repo, unsent, author, before);
    return synced;
  });
}

/** Moves all of a shared branch to the local one: it was meant for another team. */
export async function keepSharedLocal(repo: Repo, author: Author, before: BeforeMoving): Promise<void> {
  const shared = await readRef(repo, REFS.shared);
  await copyToLocal(repo, await listFiles(repo, shared, ENTRY_FOLDERS), author, before);
  if (shared) await git(repo, ["update-ref", "-d", REFS.shared, shared]);
}

/** Makes all that came from the remote this machine's own, and drops every ref that speaks of it. */
export async function forgetRemote(repo: Repo, author: Author, before: BeforeMoving): Promise<void> {
  const vanished = await listFiles(repo, await readRef(repo, REFS.vanished), ENTRY_FOLDERS);
  await copyToLocal(repo, vanished, author, before);
  await keepSharedLocal(repo, author, before);
  await pointHead(repo, REFS.local);
  const deletions = await git(repo, [
    "for-each-ref",
    "--format=%(refname)",
    REFS.vanished,
    "refs/wikiskill",
    "refs/remotes",
    "refs/pull",
  ]);
  for (const ref of deletions.toString().split("\n").filter(Boolean))
    await git(repo, ["update-ref", "-d", ref]);
}

/** The first commit of a knowledge branch that the remote does not have. */
function knowledgeRoot(author: Author): NewCommit {
  return {
    message: "Start the knowledge branch\n",
    author,
    changes: [{ path: PATHS.manifest, content: MANIFEST }],
  };
}

/** A commit that adds entries which git already holds. */
async function filesCommit(repo: Repo, files: readonly TreeFile[], author: Author): Promise<NewCommit> {
  const entries = [...(await readEntries(repo, files)).values()].filter(isEntry);
  return { message: messageFor(entries), author, changes: files };
}

/** Sets aside the records that the remote dropped or changed, and returns all that are set aside. */
async function keepVanished(
  repo: Repo,
  lost: readonly TreeFile[],
  remoteTip: string | undefined,
  { author, purged, vanished }: Exchange,
): Promise<TreeFile[]> {
  const parsed = await readEntries(repo, lost);
  const lostRecords = lost.filter(({ path }) => isWorthKeeping(parsed.get(path)));
  let kept: TreeFile[] = [];

  await advanceRef(repo, REFS.vanished, async (tip) => {
    const earlier = await listFiles(repo, tip);
    // Of two versions of one record, the first that was seen is the original.
    const all = [...new Map([...lostRecords, ...earlier].map((file) => [file.path, file])).values()];
    const onRemote = remoteTip
      ? await lookUp(
          repo,
          all.map(({ path }) => `${remoteTip}:${path}`),
        )
      : [];
    const isMissing = ({ path, oid }: TreeFile, index: number): boolean =>
      onRemote[index]?.oid !== oid && !purged.has(idInPath(path));
    kept = vanished === "accept" ? [] : all.filter(isMissing);

    const was = new Set(earlier);
    const now = new Set(kept);
    const changes = [
      ...kept.filter((file) => !was.has(file)),
      ...earlier.filter((file) => !now.has(file)).map(({ path }) => ({ path, removed: true as const })),
    ];
    return writeCommits(repo, tip, [
      { message: `Keep ${count(kept.length, "vanished record")}\n`, author, changes },
    ]);
  });
  return kept;
}
