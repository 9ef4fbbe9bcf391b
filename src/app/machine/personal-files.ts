// Which files are one person's own, by whatever path they are reached.

import { basename, dirname, join, relative, sep } from "node:path";
import { agentHome } from "../../agents/all.ts";
import { ignoredAmong } from "../../git/checkout-files.ts";
import { workTreeAround } from "../../git/work-trees.ts";
import { isPersonalName, RULE_FILES } from "../../importers/notes/places.ts";
import { HOOKED_AGENTS } from "../../model/agents.ts";
import { distinct, groupBy } from "../../model/collections.ts";
import { namesIn } from "../../system/disk.ts";
import { homeOf } from "../../system/environment.ts";
import { isWithin, spellingsOf, whereItLeads } from "../../system/links.ts";

/** The notes among these files that belong to a person: by their name, by their place, or because git ignores them. */
export async function personalAmong(env: NodeJS.ProcessEnv, files: readonly string[]): Promise<Set<string>> {
  const homes = spellingsOf(homeOf(env));
  const places = (await personalPlaces(env, files)).flatMap(spellingsOf);
  const isPersonal = (path: string): boolean =>
    isPersonalName(path.replaceAll("\\", "/")) ||
    // The hidden folders of a home hold one person's own settings and memories.
    homes.some((home) => path.startsWith(`${home}${sep}.`)) ||
    places.some((place) => isWithin(path, place));
  const ignored = await ignoredByAnyName(env, files);
  return new Set(files.filter((file) => ignored.has(file) || spellingsOf(file).some(isPersonal)));
}

/** The files that a repository ignores: each is asked of the one that holds it, or that holds a link on the way to it. */
export async function ignoredByAnyName(
  env: NodeJS.ProcessEnv,
  files: readonly string[],
): Promise<Set<string>> {
  const names = files.flatMap((file) =>
    distinct(spellingsOf(file).map(asGitSeesIt)).map((path) => ({ file, path })),
  );
  const ignored = new Set<string>();
  for (const [top, held] of groupBy(names, ({ path }) => workTreeAround(dirname(path))?.top)) {
    if (top === undefined) continue;
    const inTree = (path: string): string => relative(top, path).replaceAll("\\", "/");
    const found = await ignoredAmong(
      env,
      top,
      held.map(({ path }) => inTree(path)),
    );
    for (const { file, path } of held) if (found.has(inTree(path))) ignored.add(file);
  }
  return ignored;
}

/** git knows a link, but refuses to be asked about anything beyond it. */
function asGitSeesIt(path: string): string {
  const parent = dirname(path);
  const real = whereItLeads(parent);
  return real.toLowerCase() === parent.toLowerCase() ? join(real, basename(path)) : asGitSeesIt(parent);
}

/** Where agents keep a person's own rules and memories. Each may be a link to a folder of dotfiles, or to a synced one. */
async function personalPlaces(env: NodeJS.ProcessEnv, files: readonly string[]): Promise<string[]> {
  const agentHomes = HOOKED_AGENTS.map((agent) => agentHome(agent, env));
  const ownNames = [...Object.keys(RULE_FILES), "rules", "memories"];
  const projects = join(agentHome("claude", env), "projects");
  const memories = (await namesIn(projects)).map((name) => join(projects, name, "memory"));
  const checkouts = distinct(distinct(files.map(dirname)).map((folder) => workTreeAround(folder)?.top));
  return [
    ...agentHomes,
    ...agentHomes.flatMap((home) => ownNames.map((name) => join(home, name))),
    ...memories,
    ...checkouts.map((top) => join(top, "CLAUDE.local.md")),
  ];
}
