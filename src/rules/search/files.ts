import picomatch from "picomatch";
import { fileOrGlob } from "../../model/paths.ts";

const EXTENSION =
  "[cm]?[jt]sx?|py|rb|go|rs|java|kt|swift|cs|c|h|cc|cpp|hpp|php|exs?|sh|ps1|psm1|sql|proto|tf|vue|svelte|s?css|html|json|jsonc|ya?ml|toml|ini|cfg|conf|xml|gradle|lock|mdc?|txt|env";
const WORD_WITH_PATH = /(?<![\w./\\@*~:$}>-])[\w.@*-][\w./@*+[\]-]{2,200}/g;
const LINK_TO_NOTE = /\[[^\]\n]{0,200}\]\([^)\s]{1,300}\.md(#[\w-]*)?\)/g;
const FILE = new RegExp(`[\\w*\\]]\\.(${EXTENSION})$|(^|/)(Dockerfile|Makefile|Gemfile|Jenkinsfile)$`);
/** These are products, however much they look like files. */
const PRODUCT = /^(node|next|nuxt|vue|react|three|express|chart|d3|nest)\.js$/i;
/** A glob with many wildcards could take a very long time to match. */
const MOST_WILDCARDS = 8;

/** The files and folders that a text names, from its project's root. Links to other notes do not count. */
export function filesNamedIn(text: string): string[] {
  const files = new Set<string>();
  const unlinked = text.replace(LINK_TO_NOTE, " ");
  for (const { 0: word, index } of unlinked.matchAll(WORD_WITH_PATH)) {
    if (!/[./]|file$/.test(word)) continue;
    const isCode = unlinked[index - 1] === "`";
    const path = fileOrGlob((isCode ? word : word.replace(/^\*+|\*+$/g, "")).replace(/\.+$/, ""));
    if (path === undefined || PRODUCT.test(path) || /^[\w-]+\.(com|org|io|net|dev)\//.test(path)) continue;
    const isFolder = isCode && /^[\w.@-]+\/[\w./@-]*(\/|\/\*\*)$/.test(path);
    if (isFolder || (FILE.test(path) && !path.startsWith("*"))) files.add(path);
  }
  return [...files];
}

/** Whether a lesson's entry, which may be a file, a folder, a bare name or a glob, covers a path from the project's root. */
export function covers(entry: string, path: string): boolean {
  if (path === entry || path.startsWith(entry.endsWith("/") ? entry : `${entry}/`)) return true;
  if (!isGlob(entry)) return !entry.includes("/") && path.endsWith(`/${entry}`);
  if (entry.split(/[*{]/).length - 1 > MOST_WILDCARDS) return false;
  return picomatch.isMatch(path, entry, {
    dot: true,
    noextglob: true,
    nonegate: true,
    basename: !entry.includes("/"),
  });
}

export function isGlob(entry: string): boolean {
  return /[*?{]/.test(entry);
}
