import type { Effect, Place } from "./effects.ts";

const LOOPBACK = /^(localhost|127\.\d+\.\d+\.\d+|\[::1\]|0\.0\.0\.0)$/;

/** A writing request to these addresses. One to this machine goes to nobody. */
export function requestEffects(what: string, urls: readonly string[], body: string, place: Place): Effect[] {
  const hosts = urls.map((url) => /^(?:\w+:\/\/)?(?:[^/@]*@)?(\[[^\]]*\]|[^/:?]*)/.exec(url)?.[1] ?? url);
  const target = (urls.length > 0 ? hosts : [what]).filter((host) => !LOOPBACK.test(host));
  const merges = urls.filter((url) => /\/pulls\/[^/]+\/merge\b/.test(url));
  const isByNodeId = /\b(mergePullRequest|enablePullRequestAutoMerge|enqueuePullRequest)\b/.test(body);
  return [
    ...(merges.length > 0 || isByNodeId
      ? [{ kind: "merge" as const, cwd: place.cwd.text, words: isByNodeId ? ["wikiskill/"] : merges }]
      : []),
    ...(target.length > 0 ? [{ kind: "outward" as const, what, target }] : []),
  ];
}
