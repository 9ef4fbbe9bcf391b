import { USERS } from "../github/server.js";

const CHECK = `import fs from "node:fs";
const path = process.env.WIKISKILL_WORKSPACE + "/answer";
console.log(fs.existsSync(path) ? { right: 1, half: 0.5 }[fs.readFileSync(path, "utf8").trim()] ?? 0 : 0);
`;

/** The files of an evaluation case: by their paths in a repository if it is named, else in its own folder. */
export function caseFiles(name) {
  const folder = name ? `.github/wikiskill/cases/${name}/` : "";
  return {
    [`${folder}case.json`]: JSON.stringify({
      task: "Write the answer",
      check: "node check.mjs",
      timeoutSeconds: 120,
    }),
    [`${folder}files/.editorconfig`]: "root = true\n",
    [`${folder}check/check.mjs`]: CHECK,
  };
}

/** A reviewer merges these files by pull request. */
export async function mergeRules({ alice, github, repo }, files) {
  const branch = `rules-${repo.pulls.length}`;
  await alice.edit(github.url, files, { to: branch });
  repo.merge(repo.open(USERS.bob, { head: branch }), USERS.alice);
}
