import type { Effect, Place } from "./effects.ts";

const LOOPBACK = /^(localhost|127\.\d+\.\d+\.\d+|\[::1\]|0\.0\.0\.0)$/;

/** What a writing request to these addresses does. One to this machine reaches no other person. */
export function requestEffects(what: string, urls: readonly string[], body: string, place: Place): Effect[] {
  const hosts = urls.map((url) => /^(?:\w+:\/\/)?(?:[^/@]*@)?(\[[^\]]*\]|[^/:?]*)/.exec(url)?.[1] ?? url);
  const target = (urls.length > 0 ? hosts : [what]).filter((host) => !LOOPBACK.test(host));
  const merges = urls.filter((url) => /\/pulls\/[^/]+\/merge\b/.test(url));
  const isByNodeId = /\b(mergePullRequest|enablePullRequestAutoMerge|enqueuePullRequest)\b/.test(body);
  const effects: Effect[] = [];
  // A node id does not say which pull request it is, so it counts as one of WikiSkill's.
  if (isByNodeId) effects.push({ kind: "merge", cwd: place.cwd.text, words: ["wikiskill/"] });
  else if (merges.length > 0) effects.push({ kind: "merge", cwd: place.cwd.text, words: merges });
  if (target.length > 0) effects.push({ kind: "outward", what, target });
  return effects;
}
