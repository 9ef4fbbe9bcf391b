import { resolve } from "node:path";
import { fieldsOf } from "../../model/collections.ts";
import { messageOf, WikiSkillError } from "../../model/errors.ts";
import { slugOf } from "../../model/ids.ts";
import { LIMITS } from "../../model/limits.ts";
import { idsOf } from "../../model/project.ts";
import { count, decodeText } from "../../model/text.ts";
import {
  type Clash,
  type Edit,
  editsIn,
  formatPlaybook,
  type Playbook,
  parsePlaybook,
} from "../../rules/learn/playbook.ts";
import { kindOf, readInput, writeDurably } from "../../system/disk.ts";
import { expandPath } from "../../system/environment.ts";
import type { Caller } from "../machine/caller.ts";
import type { Machine, Needs } from "../machine/machine.ts";
import { withBlanksEmptied } from "./corrections.ts";
import { curate } from "./curate.ts";

const DEFAULT_PATH = ".wikiskill/playbook.md";

export interface PlaybookEdits {
  /** False while a clash is left. */
  ok: boolean;
  path: string;
  edits: Edit[];
  clashes: Clash[];
  applied: boolean;
}

/** Writes this project's lessons. It overwrites no edit that is still to be applied, unless forced. */
export async function writePlaybook(
  machine: Needs<"options" | "settings" | "identity" | "knowledge">,
  caller: Caller,
  force = false,
): Promise<{ ok: true; path: string; entries: number; leftOut: number }> {
  const { path, text } = await readPlaybook(machine, caller);
  if (text && !force) {
    const advice = "`wikiskill playbook --force` overwrites it.";
    const { edits, clashes } = await pendingIn(machine, caller, text).catch((error: unknown) => {
      throw new WikiSkillError("refused", `${path}: ${messageOf(error)} ${advice}`);
    });
    const pending = count(edits.length + clashes.length, "edit");
    if (edits.length + clashes.length > 0)
      throw new WikiSkillError(
        "refused",
        `${path} has ${pending} for \`wikiskill playbook apply\`. ${advice}`,
      );
  }
  return replace(machine, caller, path, text);
}

/** Turns a person's edits into records. While anything clashes, the file stays as it is. */
export async function applyPlaybook(
  machine: Machine,
  caller: Caller,
  { dryRun = false, overwrite = false } = {},
): Promise<PlaybookEdits> {
  const { path, text } = await readPlaybook(machine, caller);
  if (!text)
    throw new WikiSkillError("not-found", `${path} is missing or empty. \`wikiskill playbook\` writes it.`);
  const found = await pendingIn(machine, caller, text);
  const edits = [...found.edits, ...found.clashes.flatMap(({ edit }) => (overwrite && edit) || [])];
  const clashes = found.clashes.filter(({ edit }) => !(overwrite && edit));
  const operations = edits.map((edit) => {
    if (edit.action === "retract") return edit;
    const { text: wording, ...named } = edit;
    if (edit.action === "revise") return withBlanksEmptied({ ...named, ...wording });
    return { patternId: slugOf(wording.title ?? ""), kind: "strategy", ...named, ...wording };
  });
  // An edit is a person's judgement, and no sign that a problem came up in an agent session.
  const person = { host: "playbook", cwd: caller.cwd, otherFolders: caller.otherFolders, files: [path] };
  if (edits.length > 0)
    await curate(machine, person, { operations, reason: "Edited in the playbook.", dryRun });
  if (!dryRun && clashes.length === 0) await replace(machine, caller, path, text);
  return { ok: clashes.length === 0, path, edits, clashes, applied: !dryRun };
}

/** What the plugin does by itself once `playbookPath` is set. Returns what the user should know. */
export async function tendPlaybook(machine: Machine, caller: Caller): Promise<string | undefined> {
  const { path, text } = await readPlaybook(machine, caller);
  if (!text)
    return (await ownLessons(machine, caller)).length > 0
      ? void (await writePlaybook(machine, caller))
      : undefined;
  try {
    const { clashes } = await applyPlaybook(machine, caller);
    return clashes.length > 0
      ? `Edits to ${clashes.map(({ patternId }) => patternId).join(", ")} in ${path} clash with newer records; \`wikiskill playbook apply\` shows how.`
      : undefined;
  } catch (error) {
    return `${path}: ${messageOf(error)}`;
  }
}

async function readPlaybook(
  machine: Needs<"options" | "settings">,
  { cwd }: Caller,
): Promise<{ path: string; text: string }> {
  const named = machine.settings().playbookPath || DEFAULT_PATH;
  const path = named.startsWith("~") ? expandPath(named, machine.options.env) : resolve(cwd, named);
  const text = (await kindOf(path)) ? decodeText(await readInput(path, LIMITS.entryBytes), path) : "";
  return { path, text: text.trim() && text };
}

async function pendingIn(
  machine: Needs<"identity" | "knowledge">,
  caller: Caller,
  text: string,
): Promise<ReturnType<typeof editsIn>> {
  const library = await machine.knowledge.libraryFor(caller);
  const playbook = parsePlaybook(text);
  // What was recorded is redacted, so the file must be too before the two are compared.
  const entries = await Promise.all(
    playbook.entries.map((entry) => machine.identity.redactor().fields(entry)),
  );
  const { edits, clashes } = editsIn({ ...playbook, entries }, (id) => library.find(id));
  const isAdded = (edit: Edit): boolean =>
    edit.action === "add" &&
    (library.find(slugOf(edit.text.title ?? ""))?.sightings ?? []).some((seen) =>
      Object.entries(edit.text).every(([field, value]) => (fieldsOf(seen)[field] ?? "") === (value ?? "")),
    );
  return { edits: edits.filter((edit) => !isAdded(edit)), clashes };
}

async function ownLessons(machine: Needs<"identity" | "knowledge">, caller: Caller): Promise<string[]> {
  const ids = idsOf(await machine.identity.project(caller.cwd));
  return (await machine.knowledge.libraryFor(caller)).ranked
    .filter(({ projects }) => projects.some((id) => ids.includes(id)))
    .map(({ id }) => id);
}

async function replace(
  machine: Needs<"options" | "settings" | "identity" | "knowledge">,
  caller: Caller,
  path: string,
  old: string,
): ReturnType<typeof writePlaybook> {
  const library = await machine.knowledge.libraryFor(caller);
  const ids = await ownLessons(machine, caller);
  const patterns = ids.slice(0, machine.settings().maxEntries).flatMap((id) => library.find(id) ?? []);
  const leftOut = ids.length - patterns.length;
  const text = formatPlaybook(patterns, leftOut, introductionOf(old));
  // A person may have saved it in the meantime.
  if (text !== old && (await readPlaybook(machine, caller)).text === old)
    await writeDurably(path, text, 0o666);
  return { ok: true, path, entries: patterns.length, leftOut };
}

function introductionOf(text: string): Playbook["introduction"] | undefined {
  try {
    return parsePlaybook(text).introduction;
  } catch {
    return undefined;
  }
}
