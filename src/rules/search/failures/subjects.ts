import { distinct } from "../../../model/collections.ts";
import type { Pattern } from "../../wiki/fold.ts";
import type { Signature } from "./signature.ts";
import { isOrdinary } from "./vocabulary.ts";

type Wording = Pick<Pattern, "id" | "title" | "rootCause" | "general" | "when">;

/**
 * The names and numbers of an error that its lesson is about, in lower case. A lesson about 429 is not about 500, while
 * one that never mentions the module in its error is about any missing module.
 */
export function subjectsOf(
  { statement, lines }: Signature,
  { id, title, rootCause = "", general = "", when = "" }: Wording,
): string[] {
  const headline = `${title}\n${id}`.toLowerCase();
  const code = [rootCause, general, when]
    .flatMap((text) => text.match(/`[^`]+`|(?<!\w)'[^']+'|"[^"]+"/g) ?? [])
    .join("\n")
    .toLowerCase();
  const prose = [rootCause, general, when].map((text) => text.toLowerCase());

  const isSubject = (name: string): boolean => {
    if (name.length < 2 || isOrdinary(name)) return false;
    if (hasWhole(headline, name)) return true;
    // An everyday word may turn up in a sentence by chance.
    const mentions = prose.filter((text) => hasWhole(text, name)).length;
    return name.length >= 3 && (hasWhole(code, name) || mentions >= (/^[a-z]+$/.test(name) ? 2 : 1));
  };
  const candidates = (statement.length > 0 ? statement : lines).flatMap(({ names, message }) => [
    ...names.flatMap(spellingsOf),
    ...message.filter(({ kind }) => kind === "word").map(({ text }) => text),
  ]);
  return distinct(candidates.filter(isSubject));
}

/** A lesson names a file without its folder, a module without its member, and a port without its host. A place in a file is no subject. */
function spellingsOf(name: string): string[] {
  const lowerCase = name.toLowerCase();
  if (/\.[a-z]+[:(]\d+/.test(lowerCase)) return [];
  return distinct([lowerCase, /[^\\/:]+$/.exec(lowerCase)?.[0], /^\w+(?=\.)/.exec(lowerCase)?.[0]]);
}

/** Whether `text` holds `name`, and not merely as a part of a longer word. */
export function hasWhole(text: string, name: string): boolean {
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
    if (!/\w/.test(text.charAt(at - 1) + text.charAt(at + name.length))) return true;
  }
  return false;
}
