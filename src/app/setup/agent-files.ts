import { isAbsolute, join, sep } from "node:path";
import type { HookedAgent, SetupAgent } from "../../model/agents.ts";
import { HOOKED_AGENTS } from "../../model/agents.ts";
import { distinct, isObject } from "../../model/collections.ts";
import { codeOf, invalidInput, messageOf } from "../../model/errors.ts";
import type { Addition } from "../../model/setup.ts";
import { setupReceipt } from "../../model/setup.ts";
import type { FileEdit } from "../../rules/setup/additions.ts";
import { edited } from "../../rules/setup/additions.ts";
import { additionsFor } from "../../rules/setup/wiring.ts";
import { SkillDir } from "../../store/skills/installed-skills.ts";
import { realPath } from "../../system/disk.ts";
import { agentHome, agentSkillDir, homeOf } from "../../system/environment.ts";
import { StateFile } from "../../system/state-file.ts";
import {
  findProgram,
  missingAlong,
  readUserFile,
  removeEmpty,
  writeUserFile,
} from "../../system/user-files.ts";
import { readText } from "../lessons/submissions.ts";
import type { Needs } from "../machine/machine.ts";
import { skillDirs } from "../machine/skill-dirs.ts";

export interface Connected {
  /** The files that were changed, or would be. */
  files: string[];
  notes: string[];
}

export interface SetupFlags {
  remove?: boolean;
  dryRun?: boolean;
}

const TEACHING_SKILLS = ["recording-lessons", "curating-lessons"];

export function receiptOf({ state }: Needs<"state">, agent: SetupAgent): StateFile<typeof setupReceipt> {
  return new StateFile(state.connections.receiptPath(agent), setupReceipt);
}

/** Adds WikiSkill to one agent's files, or takes it out. If one of them cannot be parsed, none is changed. */
export async function editAgentFiles(
  machine: Needs<"options" | "settings" | "state">,
  agent: HookedAgent,
  { remove, dryRun }: SetupFlags,
): Promise<Connected> {
  const { connections } = machine.state;
  const receipt = await receiptOf(machine, agent).read();
  const others = await Promise.all(
    HOOKED_AGENTS.filter((other) => other !== agent).map((other) => receiptOf(machine, other).read()),
  );
  const othersAdditions = others.flatMap(({ additions }) => additions);
  const additions = await additionsOf(machine, agent);
  // If the store has been deleted, and its receipt with it, our own entries are still known by their text.
  const earlier = remove && !connections.isSetUp(agent) ? await recognised(additions) : receipt.additions;
  const wanted = remove ? [] : additions;

  const edits: (FileEdit & { file: string; isChanged: boolean })[] = [];
  for (const file of distinct([...wanted, ...earlier].map((addition) => addition.file))) {
    const about = (list: readonly Addition[]): Addition | undefined =>
      list.find((each) => each.file === file);
    // Several agents read one folder of skills.
    if (remove && about(othersAdditions)) continue;
    edits.push(await editOf(file, about(earlier) ?? about(othersAdditions), about(wanted)));
  }
  const changed = edits.filter(({ isChanged }) => isChanged);
  const report = {
    files: changed.map(({ file }) => file),
    notes: edits.flatMap(({ file, kept }) =>
      kept ? [`In ${file}, ${kept} is your own, and was left as it is.`] : [],
    ),
  };
  if (dryRun) return report;

  const isOnOurWay = (path: string): boolean =>
    additions.some(({ file }) => `${file}${sep}`.startsWith(`${path}${sep}`));
  const created = distinct([
    ...receipt.created,
    ...others.flatMap((other) => other.created.filter(isOnOurWay)),
    ...changed.flatMap(({ file }) => missingAlong(file)),
  ]);
  // The receipt comes first, so that whatever a crash leaves can be removed.
  if (!remove)
    await receiptOf(machine, agent).update(() => ({
      additions: edits.flatMap(({ added }) => added ?? []),
      created,
    }));
  for (const { file, text } of changed) await writeUserFile(file, text);
  if (remove) {
    connections.forget(agent);
    report.notes.push(...(await withdrawSkills(machine, agentSkillDir(agent, machine.options.env))));
    await removeEmpty([...created, ...earlier.filter(({ kind }) => kind === "file").map(({ file }) => file)]);
  }
  return report;
}

async function editOf(
  file: string,
  earlier?: Addition,
  wanted?: Addition,
): Promise<FileEdit & { file: string; isChanged: boolean }> {
  try {
    const text = (await readUserFile(file)) ?? "";
    const edit = edited(text, earlier, wanted);
    return { ...edit, file, isChanged: edit.text !== text };
  } catch (error) {
    const fault =
      codeOf(error) === "invalid-input" ? messageOf(error) : `cannot be read (${messageOf(error)})`;
    throw invalidInput(
      `${file} ${fault}. Nothing of this agent's was changed. Mend the file, and run this again.`,
    );
  }
}

async function recognised(additions: readonly Addition[]): Promise<Addition[]> {
  const present: Addition[] = [];
  for (const addition of additions) {
    const { added } = await editOf(addition.file, undefined, addition);
    // A permission may be the user's own.
    if (added?.kind === "json")
      present.push({ ...added, entries: added.entries.filter(({ value }) => isObject(value)), blanks: [] });
    else if (added) present.push(added);
  }
  return present;
}

async function additionsOf({ options }: Needs<"options">, agent: HookedAgent): Promise<Addition[]> {
  const { env, packageDir } = options;
  // The path that Node gives for itself may name its version, and go with the next upgrade.
  const onPath = await findProgram("node", env);
  const node =
    onPath && isAbsolute(onPath) && realPath(onPath) === realPath(process.execPath)
      ? onPath
      : process.execPath;
  const installation = {
    node,
    dist: join(packageDir, "dist").replaceAll("\\", "/"),
    isWindows: process.platform === "win32",
  };
  const claudeState = join(env.CLAUDE_CONFIG_DIR ? agentHome("claude", env) : homeOf(env), ".claude.json");

  const additions = additionsFor(agent, installation, agentHome(agent, env), claudeState);
  for (const skill of TEACHING_SKILLS) {
    const text = await readText(join(packageDir, "skills", skill, "SKILL.md"));
    additions.push({ kind: "file", file: join(agentSkillDir(agent, env), skill, "SKILL.md"), text });
  }
  return additions;
}

/** Takes our skills out of a folder that no connected agent reads any more. */
async function withdrawSkills(
  machine: Needs<"options" | "settings" | "state">,
  path: string,
): Promise<string[]> {
  const { folders } = await machine.state.installs.read();
  if (!folders.includes(path) || (await skillDirs(machine)).some((dir) => dir.path === path)) return [];
  return machine.state.withLock("skills", async () => {
    const dir = new SkillDir(path, machine.state.root);
    const notes: string[] = [];
    for (const skill of dir.list()) notes.push(...(await dir.withdraw(skill)));
    await machine.state.installs.update(() => ({ folders: folders.filter((folder) => folder !== path) }));
    return notes;
  });
}
