import type { Repo } from "../git/run.ts";
import { git, tryGit } from "../git/run.ts";
import { idInPath } from "../model/entries.ts";
import { WikiSkillError } from "../model/errors.ts";
import { isDerived } from "../model/layout.ts";
import { REFS } from "./records/branches.ts";
import type { State } from "./state.ts";

const OWN_BRANCHES = [REFS.local, REFS.vanished, "refs/heads/wikiskill"];
/** Fetched for one look, and fetched again when needed. */
const BORROWED = ["refs/pull", "refs/wikiskill/peek"];

/** Takes purged records, and the pages that may quote them, out of the history that only this machine has. */
export async function rewriteOwnHistory(
  repo: Repo,
  { localPulls }: State,
  purged: ReadonlySet<string>,
): Promise<void> {
  const own = await listRefs(repo, OWN_BRANCHES);
  const exportFlags = ["--no-data", "--show-original-ids", "--reencode=no"];
  const stream = await git(repo, ["fast-export", ...exportFlags, ...own.map(({ ref }) => ref)]);
  const exported = stream.toString("latin1");
  // Our commit messages hold no recorded text, so a line that looks like a command is one.
  const kept = exported.replace(/^M \d+ \w+ (.+)\n/gm, (line, path: string) =>
    isDerived(path) || purged.has(idInPath(path)) ? "" : line,
  );
  const newIds = kept === exported ? undefined : await importHistory(repo, kept);
  const rewritten = (commit = ""): string => newIds?.get(commit) ?? commit;
  const borrowed = await listRefs(repo, BORROWED);
  const transaction = [
    ...own.map(({ ref, tip }) => `update ${ref} ${rewritten(tip)} ${tip}\n`),
    ...borrowed.map(({ ref }) => `delete ${ref}\n`),
  ];
  if ((await tryGit(repo, ["update-ref", "--stdin"], transaction.join(""))).code !== 0)
    throw new WikiSkillError(
      "busy",
      "A record arrived while purged ones were being erased; the next sync tries again.",
    );
  await localPulls.update(({ pulls = [] }) => ({
    pulls: pulls.map((pull) => ({
      ...pull,
      head: rewritten(pull.head),
      base: rewritten(pull.base),
      mergeCommit: pull.mergeCommit && rewritten(pull.mergeCommit),
    })),
  }));
}

async function listRefs(repo: Repo, prefixes: readonly string[]): Promise<{ ref: string; tip: string }[]> {
  const listing = await git(repo, ["for-each-ref", "--format=%(refname) %(objectname)", ...prefixes]);
  const lines = listing.toString().split("\n").filter(Boolean);
  return lines.map((line) => {
    const [ref = "", tip = ""] = line.split(" ");
    return { ref, tip };
  });
}

/** Writes the commits of a fast-export stream without moving a ref. Returns each new id by the old one. */
async function importHistory(repo: Repo, stream: string): Promise<Map<string, string | undefined>> {
  const commits = [...stream.matchAll(/^mark (:\d+)\noriginal-oid (\w+)$/gm)];
  const script = [
    stream.replace(/^(commit|reset) refs\/.*/gm, "$1 refs/wikiskill/scratch"),
    ...commits.map(([, mark]) => `get-mark ${mark}\n`),
    "reset refs/wikiskill/scratch\n\ndone\n",
  ].join("");
  const output = await git(repo, ["fast-import", "--quiet", "--done"], Buffer.from(script, "latin1"));
  const newIds = output.toString().split("\n");
  return new Map(commits.map(([, , oldId = ""], index) => [oldId, newIds[index]]));
}
