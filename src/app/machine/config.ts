import { delimiter } from "node:path";
import * as z from "zod";
import { invalidInput, validate, WikiSkillError } from "../../model/errors.ts";
import { withoutCredentials } from "../../model/remote.ts";
import { type Preferences, preferences, type Settings, type Sharing, sharing } from "../../model/settings.ts";
import { parseJson } from "../../model/text.ts";
import { sharingOf } from "../../rules/sharing/project-setting.ts";
import { expandPath } from "../../system/environment.ts";
import type { Caller } from "./caller.ts";
import type { Needs } from "./machine.ts";

type Key = keyof Preferences;

export const SETTING_HELP: readonly [key: string, meaning: string][] = Object.entries(preferences.shape).map(
  ([key, schema]) => [key, schema.description ?? ""],
);

export async function readConfig(
  machine: Needs<"settings" | "state">,
): Promise<{ ok: true; file: string; settings: Settings }> {
  const settings = machine.settings();
  const remote = settings.remote && withoutCredentials(settings.remote);
  return { ok: true, file: machine.state.settings.path, settings: { ...settings, remote } };
}

export async function getSetting(
  machine: Needs<"settings" | "state">,
  name: string,
): Promise<{ ok: true; key: string; value: unknown }> {
  const { settings } = await readConfig(machine);
  const key =
    Object.keys(settings).find((known) => known.toLowerCase() === name.toLowerCase()) ?? keyOf(name);
  return { ok: true, key, value: settings[key] ?? null };
}

/** Sets a value as typed on a command line, or with none goes back to the default. */
export async function setSetting(
  machine: Needs<"options" | "settings" | "state" | "store">,
  name: string,
  typed?: string,
): ReturnType<typeof getSetting> {
  const key = keyOf(name);
  const value =
    typed === undefined ? undefined : validate(preferences.shape[key], parseTyped(machine, key, typed), key);
  await machine.store.create();
  await machine.state.settings.update(() => ({ [key]: value }));
  return getSetting(machine, key);
}

/** Reads the sharing of the caller's project, after setting it if a mode is given. */
export async function projectSharing(
  machine: Needs<"settings" | "identity" | "state" | "store">,
  caller: Caller,
  mode?: string,
): Promise<{ ok: true; project: string; name: string; sharing: Sharing }> {
  const project = await machine.identity.project(caller.cwd);
  const { id, name, folder } = project;
  if (mode !== undefined) {
    const entry = { name, folder, sharing: validate(sharing, mode, "sharing") };
    await machine.store.create();
    await machine.state.settings.update(({ projects }) => ({ projects: { ...projects, [id]: entry } }));
  }
  return { ok: true, project: id, name, sharing: sharingOf(machine.settings(), project) };
}

function keyOf(name: string): Key {
  const keys = preferences.keyof().options;
  const key = keys.find((known) => known.toLowerCase() === name.toLowerCase());
  if (key) return key;
  if (name === "remote")
    throw new WikiSkillError("refused", "Join a repository with `wikiskill init --remote URL`.");
  throw invalidInput(`There is no setting ${name}. The settings are ${keys.join(", ")}.`);
}

function parseTyped(machine: Needs<"options">, key: Key, typed: string): unknown {
  const usual = preferences.parse({})[key];
  if (typeof usual === "boolean") return validate(z.stringbool(), typed, key);
  if (typeof usual === "number") return /^\s*-?\d*\.?\d+\s*$/.test(typed) ? Number(typed) : typed;
  if (!Array.isArray(usual)) return typed;
  const folders = typed.startsWith("[")
    ? validate(z.array(z.string()), parseJson(typed, key), key)
    : typed.split(delimiter);
  return folders.filter(Boolean).map((folder) => expandPath(folder, machine.options.env));
}
