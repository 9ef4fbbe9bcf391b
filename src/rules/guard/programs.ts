import { codeEffects } from "./code.ts";
import { type Effect, type Invocation, inner, type Place, pathOf, type Word } from "./effects.ts";
import { fileEffects } from "./files.ts";
import { filled, forEachOf } from "./listings.ts";
import { outwardEffects } from "./outward.ts";
import { overreachEffects } from "./overreach.ts";

/** Programs that run the rest of their arguments: the options that take a value, and how many operands come first. */
const WRAPPERS: Record<string, [valued: RegExp, skipped?: number]> = {
  sudo: [/^-[ugphCDRTU]$|^--(user|group)$/],
  doas: [/^-[uC]$/],
  env: [/^-[uC]$|^--(unset|chdir)$/],
  command: [/^$/],
  builtin: [/^$/],
  exec: [/^-a$/],
  nohup: [/^$/],
  setsid: [/^$/],
  time: [/^-[fo]$/],
  nice: [/^-n$/],
  ionice: [/^-[cn]$/],
  stdbuf: [/^-[ioe]$/],
  timeout: [/^-[ks]$/, 1],
  flock: [/^-[wE]$/, 1],
  busybox: [/^$/],
  unbuffer: [/^$/],
  npx: [/^-p$|^--package$/],
  bunx: [/^$/],
  xargs: [/^-[InPLsdEa]$/],
  parallel: [/^-[jnI]$/],
  wsl: [/^-[du]$/],
  call: [/^$/],
};

/** The option after which an interpreter takes its program. */
const INTERPRETERS: readonly [name: RegExp, option: RegExp][] = [
  [/^(python[\d.]*|py|pypy3?)$/, /^-\w*c$/],
  [/^(node|nodejs|bun|deno|tsx)$/, /^(-e|-p|-pe|--eval|--print|eval)$/],
  [/^(perl|ruby|php)$/, /^-\w*[eEr]$/],
];

export function nameOf(word: Word | undefined): string {
  return (word?.text ?? "")
    .replace(/^.*[\\/]/, "")
    .replace(/\.(exe|cmd|bat|ps1)$|(?<=.)@.*$/i, "")
    .toLowerCase();
}

/** What one simple command would do. Only the program that runs counts, never a word that merely appears. */
export function effectsOf(invocation: Invocation, place: Place): Effect[] {
  const [first, ...args] = invocation.words;
  const name = nameOf(first);
  if (Object.hasOwn(WRAPPERS, name)) return unwrap(name, invocation, place);
  if (runsAnotherProgram(name, args[0]?.text)) return unwrap("npx", { ...invocation, words: args }, place);
  return (
    scriptEffects(name, args, invocation.input, place) ?? [
      ...overreachEffects(name, args, place),
      ...fileEffects(name, args, invocation, place),
      ...outwardEffects(name, args, invocation, place),
    ]
  );
}

/** `npm run` is left out, since it names a script and not a program. */
function runsAnotherProgram(manager: string, verb: string | undefined): boolean {
  if (verb === "run") return /^(uv|poetry)$/.test(manager);
  return (verb === "exec" || verb === "dlx") && /^(npm|pnpm|yarn|uv|poetry)$/.test(manager);
}

function unwrap(name: string, invocation: Invocation, place: Place): Effect[] {
  const [valued = /^$/, skipped = 0] = WRAPPERS[name] ?? [];
  const words = invocation.words.slice(1);
  const own = inner(place);
  let placeholder = name === "parallel" ? "{}" : undefined;
  for (let word = words[0]; word && /^-|^\w+=/.test(word.text); word = words[0]) {
    words.shift();
    const value = valued.test(word.text) ? words.shift() : undefined;
    const [, variable, assigned = ""] = /^(\w+)=(.*)$/s.exec(word.text) ?? [];
    if (variable) own.variables.set(variable, [{ ...word, text: assigned }]);
    if (name === "command" && /^-v$/i.test(word.text)) return [];
    const [changesFolder, attached = ""] = /^(?:-C|--chdir=?)(.*)$/s.exec(word.text) ?? [];
    if (name === "env" && changesFolder) own.cwd = pathOf(value ?? { ...word, text: attached }, place);
    if (name === "env" && word.text === "-S")
      return own.read(words.map(({ text }) => text).join(" "), "sh", own);
    if (/^-I/.test(word.text)) placeholder = value?.text ?? word.text.slice(2);
  }
  words.splice(0, skipped);
  if (name !== "xargs" && name !== "parallel") return effectsOf({ ...invocation, words }, own);

  const { input, listed = [] } = invocation;
  if (typeof input !== "string") return forEachOf(listed, words, placeholder, own);
  return input
    .split(/\s+/)
    .filter(Boolean)
    .flatMap((text) => effectsOf({ words: filled(words, placeholder, { text }) }, own));
}

/** Undefined if the program is not one that runs a script, or if the script is a file. */
function scriptEffects(
  name: string,
  args: readonly Word[],
  input: Invocation["input"],
  place: Place,
): Effect[] | undefined {
  const own = inner(place);
  const texts = args.map(({ text }) => text);
  const after = (option: RegExp): string[] | undefined => {
    const at = texts.findIndex((text) => option.test(text));
    return at < 0 ? undefined : texts.slice(at + 1);
  };
  const piped = typeof input === "string" && texts.every((text) => text.startsWith("-")) ? input : undefined;
  const sh = (script: string | undefined): Effect[] | undefined =>
    script === undefined ? undefined : own.read(script, "sh", own);

  if (/^((ba|z|da|k|a)?sh|su|script|runuser)$/.test(name)) {
    // The word after the script is `$0`, which is not a parameter.
    const [script = piped, , ...parameters] = after(/^-\w*c$|^--command$/) ?? [];
    own.variables.set(
      "@",
      parameters.map((text) => ({ text })),
    );
    for (const [index, text] of parameters.entries()) own.variables.set(String(index + 1), [{ text }]);
    return sh(script);
  }
  if (name === "eval") return sh(texts.join(" "));
  if (name === "watch") return sh(texts.filter((text) => !/^-n|^[\d.]+$/.test(text)).join(" "));
  if (name === "trap") return sh(texts[0]);
  if (name === "at" || name === "batch") return sh(typeof input === "string" ? input : undefined);
  if (name === "crontab") return sh(piped?.replace(/^\s*(@\w+|(\S+[ \t]+){5})/gm, ""));
  if (name === "cmd" || name === "schtasks") {
    const words = after(/^\/\/?([ck]|tr)$/i);
    return words && own.read((name === "cmd" ? words : words.slice(0, 1)).join(" "), "cmd", own);
  }
  if (name === "pwsh" || name === "powershell") {
    const [encoded] = after(/^-(e|ec|enc|encodedcommand)$/i) ?? [];
    const script = encoded
      ? Buffer.from(encoded, "base64").toString("utf16le")
      : (after(/^-c(ommand)?$/i) ?? texts.filter((text) => !/^-no/i.test(text))).join(" ");
    return own.read(piped ?? script, "powershell", own);
  }
  const option = INTERPRETERS.find(([names]) => names.test(name))?.[1];
  if (!option) return undefined;
  const code = after(option)?.[0] ?? piped;
  const isInPlace = name === "perl" && texts.some((text) => /^-\w*i/.test(text));
  return code !== undefined && !isInPlace ? codeEffects(code, own) : undefined;
}
