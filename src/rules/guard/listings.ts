import type { Effect, Place, Word } from "./effects.ts";

/** A command that runs once for each of some files. What it does to them, it does in bulk. */
export function forEachOf(
  scopes: readonly Word[],
  words: readonly Word[],
  placeholder: string | undefined,
  place: Place,
): Effect[] {
  const each = "/each-listed-file";
  const within = scopes.length > 0 ? [...scopes] : [place.cwd];
  return place
    .run({ words: filled(words, placeholder, { text: each }) }, place)
    .flatMap((effect): Effect[] => {
      if (!("path" in effect) || !effect.path.text.includes(each.slice(1))) return [effect];
      return effect.kind === "delete"
        ? [{ kind: "bulk", scopes: within }]
        : within.map((path) => ({ kind: "write", path }));
    });
}

export function filled(words: readonly Word[], placeholder: string | undefined, value: Word): Word[] {
  if (!placeholder || !words.some(({ text }) => text.includes(placeholder))) return [...words, value];
  return words.map((word) => ({ ...word, text: word.text.replaceAll(placeholder, value.text) }));
}
