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
  const list = async (prefixes: string[]): Promise<string[][]> =>
    (await git(repo, ["for-each-ref", "--format=%(refname) %(objectname)", ...prefixes]))
      .toString()
      .split("\n")
      .filter(Boolean)
      .map((line) => line.split(" "));
  const own = await list(OWN_BRANCHES);
  const exportFlags = ["--no-data", "--show-original-ids", "--reencode=no"];
  // Our commit messages hold no recorded text, so a line that looks like a command is one.
  const exported = (
    await git(repo, ["fast-export", ...exportFlags, ...own.map(([ref = ""]) => ref)])
  ).toString("latin1");
  const kept = exported.replace(/^M \d+ \w+ (.+)\n/gm, (line, path: string) =>
    isDerived(path) || purged.has(idInPath(path)) ? "" : line,
  );
  const renamed = new Map<string | undefined, string | undefined>();
  if (kept !== exported) {
    const commits = [...kept.matchAll(/^mark (:\d+)\noriginal-oid (\w+)$/gm)];
    const script = [
      kept.replace(/^(commit|reset) refs\/.*/gm, "$1 refs/wikiskill/scratch"),
      ...commits.map(([, mark]) => `get-mark ${mark}\n`),
      "reset refs/wikiskill/scratch\n\ndone\n",
    ].join("");
    const oids = (await git(repo, ["fast-import", "--quiet", "--done"], Buffer.from(script, "latin1")))
      .toString()
      .split("\n");
    for (const [index, [, , old]] of commits.entries()) renamed.set(old, oids[index]);
  }
  const now = (commit = ""): string => renamed.get(commit) ?? commit;
  const transaction = [
    ...own.map(([ref, tip]) => `update ${ref} ${now(tip)} ${tip}\n`),
    ...(await list(BORROWED)).map(([ref]) => `delete ${ref}\n`),
  ];
  if ((await tryGit(repo, ["update-ref", "--stdin"], transaction.join(""))).code !== 0)
    throw new WikiSkillError(
      "busy",
      "A record arrived while purged ones were being erased; the next sync tries again.",
    );
  await localPulls.update(({ pulls = [] }) => ({
    pulls: pulls.map((pull) => ({
      ...pull,
      head: now(pull.head),
      base: now(pull.base),
      mergeCommit: pull.mergeCommit && now(pull.mergeCommit),
    })),
  }));
}
