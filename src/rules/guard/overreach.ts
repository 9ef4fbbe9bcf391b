// What only a person may do to WikiSkill. The lists name what an agent may do, so a new command, or a new
// setting, is a person's until someone has decided that it changes nothing that is shared, spent or protected.

import type { Preferences } from "../../model/settings.ts";
import { type Effect, optionIn, type Place, parseArguments, pathOf, type Word } from "./effects.ts";

/** These read, or do what the tools do, whatever their options. */
const OPEN_COMMANDS = new Set([
  ...["help", "search", "recall", "show", "brief", "list", "status", "audit", "impact", "report", "export"],
  ...["record", "import", "curate", "compile", "playbook", "propose", "release", "skill", "evaluate"],
  ...["purge", "upgrade", "doctor", "guard", "dashboard", "tour", "mcp", "hook"],
]);

/** Of the other commands, an agent may run these forms, spelled with their options last. */
const OPEN_FORMS = [
  /^sync( --restore)?$/,
  /^mine$/,
  /^reviewer( status| off( \w+)*)?$/,
  /^setup( \w+)*$/,
  /^meaning( status| off)?$/,
  /^config( get \S+| project( local| off)?)?$/i,
];

const OPEN_SETTINGS: readonly (keyof Preferences)[] = [
  "topN",
  "maxIndexLines",
  "briefBytes",
  "maxEntries",
  "playbookPath",
  "p2MinCases",
  "p2MinScenes",
  "p2MinRepeat",
  "failThreshold",
  "claimMinutes",
  "syncSeconds",
  "networkTimeoutSeconds",
];

/** An agent may always share less, or spend less. */
const CAUTIOUS_VALUES: Partial<Record<keyof Preferences, string>> = {
  readOnly: "true",
  trackSessions: "false",
  autoRecord: "false",
  reviewEnabled: "false",
  consolidateEnabled: "false",
};

const DEEDS = new Map<string | undefined, string>([
  ["share", "decide what is shared"],
  ["curate", "clear a lesson that was flagged harmful"],
]);

const OWN_SCRIPT = /(^|[\\/])((dsh-)?wikiskill|dist[\\/](cjs[\\/])?cli\.js)$|wikiskill.*cli\.js$/;

export function overreachEffects(name: string, args: readonly Word[], place: Place): Effect[] {
  const { options, operands } = parseArguments(args, /^--(profile|method)$/);
  if (removesPlugin(name, operands)) return [{ kind: "overreach", what: "remove WikiSkill" }];

  const [first] = operands;
  const script = /^(node|bun)$/.test(name) && first && OWN_SCRIPT.test(first.text) ? first : undefined;
  if (!script && !/^(dsh-)?wikiskill$/.test(name)) return [];
  if (optionIn(options, /^(-h|--help|--list|--dry-run)$/)) return [];

  const words = operands.slice(script ? 1 : 0).map(({ text }) => text);
  if (words[0] === "bot") return [{ kind: "outward", what: "wikiskill bot", target: ["wikiskill"] }];
  // Those before a script are Node's own.
  const ownArguments = script ? args.slice(args.indexOf(script)) : args;
  const flags = [...parseArguments(ownArguments).options.keys()].filter((flag) => flag !== "--json");
  if (isOpen(words, flags)) return [];
  // Later words may be values, such as a URL with a password.
  const spelled = [...words.slice(0, words[0] === "config" ? 3 : 1), ...flags];
  const what = DEEDS.get(words[0]) ?? `run \`wikiskill ${spelled.join(" ")}\``;
  return [{ kind: "overreach", what, script: script && pathOf(script, place).text }];
}

function isOpen(words: readonly string[], flags: readonly string[]): boolean {
  const [command = "help", verb, key = "", value = ""] = words;
  if (OPEN_COMMANDS.has(command)) return command !== "curate" || verb !== "clear";
  if (command !== "config" || (verb !== "set" && verb !== "unset"))
    return OPEN_FORMS.some((form) => form.test([...words, ...flags].join(" ")));

  const isKey = (setting: string): boolean => setting.toLowerCase() === key.toLowerCase();
  return (
    OPEN_SETTINGS.some(isKey) ||
    Object.entries(CAUTIOUS_VALUES).some(([setting, cautious]) => isKey(setting) && cautious === value)
  );
}

function removesPlugin(agent: string, operands: readonly Word[]): boolean {
  const [group = "", ...rest] = operands.map(({ text }) => text);
  return (
    /^(dsh|claude|codex|gemini|copilot)$/.test(agent) &&
    /^(mcp|plugins?|extensions?)$/.test(group) &&
    rest.some((text) => /^(remove|rm|uninstall|disable)$/.test(text)) &&
    rest.some((text) => /^(dsh-)?wikiskill(@|$)/.test(text))
  );
}
