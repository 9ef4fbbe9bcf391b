// Adds WikiSkill to an agent's own files, or takes it out. If one of them cannot be parsed, none is changed.

import { dirname, join, sep } from "node:path";
import type { Agent, Profile } from "../../agents/agent.ts";
import { AGENT, profileOf } from "../../agents/all.ts";
import { hasOwnHooks, profilesSetUp } from "../../agents/profiles.ts";
import type { SetupAgent } from "../../model/agents.ts";
import { distinct } from "../../model/collections.ts";
import type { SetupReceipt, Trace, WantedFile } from "../../model/setup.ts";
import { setupReceipt } from "../../model/setup.ts";
import type { Addition } from "../../rules/setup/edits.ts";
import { withOurs, withoutOurs } from "../../rules/setup/edits.ts";
import { SkillDir } from "../../store/skills/installed-skills.ts";
import { StateFile } from "../../system/state-file.ts";
import { missingAlong, removeEmpty, targetOf, writeUserFile } from "../../system/user-files.ts";
import { readText } from "../lessons/submissions.ts";
import type { Needs } from "../machine/machine.ts";
import { skillDirs } from "../machine/skill-dirs.ts";
import type { Change, Connected, SetupFlags } from "./file-changes.ts";
import { changeOf, reportOf } from "./file-changes.ts";
import { launcherOf, surroundingsOf } from "./installation.ts";

type SetupMachine = Needs<"options" | "settings" | "state">;

const TEACHING_SKILLS = ["recording-lessons", "curating-lessons", "learning-from-reviews"];

export function receiptOf({ state }: Needs<"state">, agent: SetupAgent): StateFile<typeof setupReceipt> {
  return new StateFile(state.connections.receiptPath(agent), setupReceipt);
}

/** What `setup` would do to one profile. */
export async function planConnection(
  machine: SetupMachine,
  agent: Agent,
  profile: Profile,
): Promise<Change<Addition>[]> {
  const around = await surroundingsOf(machine);
  const { additions } = await allReceipts(machine, agent);
  const changes: Change<Addition>[] = [];
  for (const wanted of await wantedFiles(machine, agent, profile))
    changes.push(
      await changeOf(wanted.file, (text) => withOurs(text, wanted, around, traceOf(wanted, additions))),
    );
  return changes;
}

/** Connects the profile that the environment names. */
export async function connect(
  machine: SetupMachine,
  agent: Agent,
  { dryRun }: SetupFlags,
): Promise<Connected> {
  const { env } = machine.options;
  const profile = profileOf(agent, env);
  const changes = await planConnection(machine, agent, profile);
  if (dryRun) return reportOf(changes);

  const profiles = [...profilesSetUp(agent, env, machine.state.connections), profile];
  const targets = changes.map(({ file }) => targetOf(file));
  // Agents share folders, and the last to leave one removes it.
  const isOnOurWay = (path: string): boolean =>
    targets.some((file) => `${file}${sep}`.startsWith(`${path}${sep}`));
  const madeEarlier = (await allReceipts(machine, agent)).created.map(targetOf).filter(isOnOurWay);
  const own = await ownReceipt(machine, agent);
  // The receipt comes first, so that whatever a crash leaves can be removed.
  await machine.state.connections.saveReceipt(agent.name, {
    ...own,
    profiles: distinct(profiles.map(({ moved }) => moved ?? "")),
    additions: [
      ...own.additions.filter(({ file }) => !targets.includes(targetOf(file))),
      ...changes.map(({ trace }) => trace),
    ],
    created: distinct([...own.created, ...madeEarlier, ...targets.flatMap(missingAlong)]),
  });
  await machine.state.connections.noteProgram(machine.options.packageDir);
  for (const { file, text, isChanged } of changes) if (isChanged) await writeUserFile(file, text);
  return reportOf(changes);
}

/** Disconnects the profile that the environment names. If it names none, `everyProfile` takes in all that were set up. */
export async function disconnect(
  machine: SetupMachine,
  agent: Agent,
  { dryRun, everyProfile }: SetupFlags & { everyProfile: boolean },
): Promise<Connected> {
  const { env } = machine.options;
  const inUse = profileOf(agent, env);
  const known = profilesSetUp(agent, env, machine.state.connections);
  const others = known.filter((profile) => agent.home(profile) !== agent.home(inUse));
  const takesAll = inUse.moved === undefined && (everyProfile || others.length === known.length);
  const [leaving, staying] = takesAll ? [[inUse, ...others], []] : [[inUse], others];

  const around = await surroundingsOf(machine);
  const { additions } = await allReceipts(machine, agent);
  const settled = await filesInUse(machine, agent, staying);
  const changes: Change[] = [];
  const ownFiles: string[] = [];
  for (const profile of leaving) {
    for (const wanted of await wantedFiles(machine, agent, profile)) {
      const target = targetOf(wanted.file);
      if (settled.has(target)) continue;
      settled.add(target);
      changes.push(
        await changeOf(wanted.file, (text) => withoutOurs(text, wanted, around, traceOf(wanted, additions))),
      );
      if (wanted.kind === "file") ownFiles.push(target, ...(wanted.ourPart ? [] : [dirname(target)]));
    }
  }
  const { files, notes } = reportOf(changes);
  const left = staying.map(
    (profile) =>
      `${agent.home(profile)} stays connected. \`wikiskill setup --remove\` disconnects every profile.`,
  );
  const report = { files, notes: [...notes, ...left] };
  if (dryRun) return report;

  for (const { file, text, isChanged } of changes) if (isChanged) await writeUserFile(file, text);
  const own = await ownReceipt(machine, agent);
  if (staying.length === 0) machine.state.connections.forget(agent.name);
  else
    await machine.state.connections.saveReceipt(agent.name, {
      ...own,
      profiles: staying.map(({ moved }) => moved ?? ""),
    });
  for (const profile of leaving) report.notes.push(...(await withdrawSkills(machine, agent.skills(profile))));
  await removeEmpty([...own.created, ...ownFiles]);
  return report;
}

async function wantedFiles(machine: Needs<"options">, agent: Agent, profile: Profile): Promise<WantedFile[]> {
  const files: WantedFile[] = agent.files(await launcherOf(machine), profile);
  for (const skill of TEACHING_SKILLS) {
    const text = await readText(join(machine.options.packageDir, "skills", skill, "SKILL.md"));
    files.push({ kind: "file", file: join(agent.skills(profile), skill, "SKILL.md"), text });
  }
  return files;
}

/** The files that the other agents and this one's other profiles read, by their own paths or through links. */
async function filesInUse(
  machine: SetupMachine,
  agent: Agent,
  staying: readonly Profile[],
): Promise<Set<string>> {
  const { env } = machine.options;
  const files = new Set<string>();
  for (const each of Object.values(AGENT)) {
    const withoutReceipt = [profileOf(each, env)].filter((profile) => hasOwnHooks(each, profile));
    const profiles =
      each === agent ? staying : [...profilesSetUp(each, env, machine.state.connections), ...withoutReceipt];
    for (const profile of profiles)
      for (const { file } of await wantedFiles(machine, each, profile)) files.add(targetOf(file));
  }
  return files;
}

/** A damaged receipt costs nothing but the blank lines that it would have restored. */
function ownReceipt(machine: Needs<"state">, agent: Agent): Promise<SetupReceipt> {
  return receiptOf(machine, agent.name)
    .read()
    .catch(() => setupReceipt.parse({}));
}

/** This agent's comes first. */
async function allReceipts(
  machine: Needs<"state">,
  first: Agent,
): Promise<Pick<SetupReceipt, "additions" | "created">> {
  const receipts = await Promise.all(
    distinct([first, ...Object.values(AGENT)]).map((agent) => ownReceipt(machine, agent)),
  );
  return {
    additions: receipts.flatMap(({ additions }) => additions),
    created: receipts.flatMap(({ created }) => created),
  };
}

function traceOf(wanted: WantedFile, traces: readonly Trace[]): Trace | undefined {
  return traces.find(({ file }) => targetOf(file) === targetOf(wanted.file));
}

/** Takes our skills out of a folder that no connected agent reads any more. */
async function withdrawSkills(machine: SetupMachine, path: string): Promise<string[]> {
  const { folders } = await machine.state.installs.read();
  const isThisFolder = (folder: string): boolean => targetOf(folder) === targetOf(path);
  if (!folders.some(isThisFolder) || (await skillDirs(machine)).some((dir) => isThisFolder(dir.path)))
    return [];
  return machine.state.withLock("skills", async () => {
    const dir = new SkillDir(path, machine.state.root);
    const notes: string[] = [];
    for (const skill of dir.list()) notes.push(...(await dir.withdraw(skill)));
    await machine.state.installs.update(() => ({
      folders: folders.filter((folder) => !isThisFolder(folder)),
    }));
    return notes;
  });
}
