import { delimiter, resolve } from "node:path";
import * as z from "zod";
import { invalidInput, validate, WikiSkillError } from "../../model/errors.ts";
import { projectId } from "../../model/project.ts";
import { parseRemote, repositoryName, withoutCredentials } from "../../model/remote.ts";
import { type Preferences, preferences, type Settings, type Sharing, sharing } from "../../model/settings.ts";
import { parseJson } from "../../model/text.ts";
import { sharingOf } from "../../rules/sharing/project-setting.ts";
import { kindOf } from "../../system/disk.ts";
import { expandPath } from "../../system/environment.ts";
import type { Caller } from "./caller.ts";
import type { Needs } from "./machine.ts";
import { enforceReadOnly } from "./read-only.ts";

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
  machine: Needs<"options" | "settings" | "identity" | "state" | "store">,
  name: string,
  typed?: string,
): ReturnType<typeof getSetting> {
  const key = keyOf(name);
  const value =
    typed === undefined ? undefined : validate(preferences.shape[key], parseTyped(machine, key, typed), key);
  await machine.store.create();
  await machine.state.settings.update(() => ({ [key]: value }));
  if (key === "readOnly") await enforceReadOnly(machine);
  return getSetting(machine, key);
}

/** Reads the sharing of the caller's project, after setting it if a mode is given. */
export async function projectSharing(
  machine: Needs<"settings" | "identity" | "state" | "store">,
  caller: Caller,
  mode?: string,
): Promise<{ ok: true; project: string; name: string; also: string[]; sharing: Sharing }> {
  const project = await machine.identity.project(caller.cwd);
  const { id, name, folder } = project;
  if (mode !== undefined) {
    const entry = { name, folder, sharing: validate(sharing, mode, "sharing") };
    await machine.store.create();
    await machine.state.settings.update(({ projects }) => ({ projects: { ...projects, [id]: entry } }));
  }
  return { ok: true, project: id, name, also: project.also, sharing: sharingOf(machine.settings(), project) };
}

/** Says that the caller's project and another, given as a folder, a remote's URL or an id, are one. Or that they are not. */
export async function joinProjects(
  machine: Needs<"identity" | "state" | "store">,
  caller: Caller,
  other: string,
  areSame: boolean,
): Promise<void> {
  const { id } = await machine.identity.project(caller.cwd);
  const [otherId] = await projectsNamed(machine, caller, other);
  const isThisPair = (group: string[]): boolean => group.includes(id) && group.includes(otherId);
  await machine.store.create();
  await machine.state.settings.update(({ sameProjects = [] }) => ({
    sameProjects: [
      ...sameProjects.filter((group) => !isThisPair(group)),
      ...(areSame ? [[id, otherId]] : []),
    ],
  }));
  if (!areSame) await forgetFormerName(machine, id, otherId);
}

/** The ids of a project that is given as a folder, a remote's URL or an id. Its present one comes first. */
export async function projectsNamed(
  machine: Needs<"identity">,
  { cwd }: Caller,
  name: string,
): Promise<[string, ...string[]]> {
  if (/^[0-9a-f]{12}$/.test(name)) return [name];
  const folder = resolve(cwd, name);
  if ((await kindOf(folder)) === "folder") {
    const { id, also } = await machine.identity.project(folder);
    return [id, ...also];
  }
  const url = /^\w[\w-]*(\.[\w-]+)+\//.test(name) ? `https://${name}` : name;
  if (parseRemote(url).host) return [projectId(repositoryName(url))];
  throw invalidInput(`${name} is no folder, no remote's URL and no project id.`);
}

function forgetFormerName({ state }: Needs<"state">, id: string, former: string): Promise<void> {
  return state.projects.update(({ checkouts = {} }) => {
    const corrected = structuredClone(checkouts);
    for (const checkout of Object.values(corrected))
      if (checkout.id === id) checkout.also = checkout.also.filter((other) => other !== former);
    return { checkouts: corrected };
  });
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

export function requireWriter(machine: Needs<"settings">): void {
  if (machine.settings().readOnly)
    throw new WikiSkillError(
      "refused",
      "This machine only reads from its team. `wikiskill config set readOnly false` changes that.",
    );
}
