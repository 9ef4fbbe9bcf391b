import type { Effect, Place, Word } from "./effects.ts";

/** Matches the word that ends the folders given to `find` and starts its expression. */
export const FIND_EXPRESSION = /^[-(!]/;
/** Stands in for each file, so that the effects on those files can be told from the others. */
const STAND_IN = "each-listed-file";

/** A command that runs once for each of some files. What it does to them, it does in bulk. */
export function forEachOf(
  scopes: readonly Word[],
  words: readonly Word[],
  placeholder: string | undefined,
  place: Place,
): Effect[] {
  const within = scopes.length > 0 ? [...scopes] : [place.cwd];
  return place
    .run({ words: filled(words, placeholder, { text: `/${STAND_IN}` }) }, place)
    .flatMap((effect): Effect[] => {
      if (!("path" in effect) || !effect.path.text.includes(STAND_IN)) return [effect];
      return effect.kind === "delete"
        ? [{ kind: "bulk", scopes: within }]
        : within.map((path) => ({ kind: "write", path }));
    });
}

export function filled(words: readonly Word[], placeholder: string | undefined, value: Word): Word[] {
  if (!placeholder || !words.some(({ text }) => text.includes(placeholder))) return [...words, value];
  return words.map((word) => ({ ...word, text: word.text.replaceAll(placeholder, value.text) }));
}
