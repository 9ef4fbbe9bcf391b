import { basename } from "node:path";
import { messageOf, WikiSkillError } from "../../model/errors.ts";
import type { Branch } from "../../model/layout.ts";
import { PURPOSE, VENUE } from "../../model/ledger.ts";
import { count } from "../../model/text.ts";
import { markRestored } from "../../rules/skills/compose.ts";
import { filesOf, SKILL_FILE, type SkillFile, textOf } from "../../rules/skills/files.ts";
import { overlapping } from "../../rules/skills/twins.ts";
import { skillProblems, skillWarnings } from "../../rules/skills/validate.ts";
import { readAuthoredSkill, readSkillTree } from "../../store/skills/skill-folders.ts";
import { kindOf } from "../../system/disk.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";
import { originInStore } from "../machine/sharing.ts";
import { latestOf, saveDraft } from "./drafts.ts";
import { envelopeFor } from "./envelope.ts";
import { askToRemove, passOn, type Request } from "./requests.ts";
import { findSkill, listSkills, requirePublished } from "./skill-list.ts";

type Parts = Needs<"options" | "settings" | "identity" | "sharing" | "knowledge" | "repo" | "state">;

/** A pin needs no review, since it only makes the bot and agents do less. */
export async function pinSkill(machine: Parts, typed: string, pinned: boolean): Promise<Request> {
  const { name: skill, venue } = await requirePublished(machine, typed);

  const envelope = await envelopeFor(machine, skill);
  const origin = originInStore(venue === VENUE.local);
  const branch = await machine.sharing.write(origin, [{ ...envelope, type: "pin", skill, pinned }]);
  const note = pinned
    ? `${skill} is pinned: nothing will propose to change, absorb or archive it.`
    : `${skill} is no longer pinned.`;
  return { ok: true, needsSync: branch === "shared", note };
}

export async function archiveSkill(
  machine: Parts,
  caller: Caller,
  typed: string,
  reason?: string,
): Promise<Request> {
  const skill = await requirePublished(machine, typed);
  if ((await machine.knowledge.skillLedger()).isPinned(skill.name))
    throw new WikiSkillError(
      "refused",
      `${skill.name} is pinned. Run \`wikiskill skill unpin ${skill.name}\` first.`,
    );
  const branch = await askToRemove(machine, caller, skill, { reason, cause: "unwanted" });
  return passOn(machine, branch, skill.name, `Asked for ${skill.name} to be archived.`);
}

/** Proposes an archived skill as it last was. Its idle time starts again with the merge. */
export async function restoreSkill(machine: Parts, typed: string): Promise<Request> {
  const { name: skill = typed, state } = findSkill(await listSkills(machine), typed) ?? {};
  if (state !== "archived")
    throw new WikiSkillError(
      "not-found",
      `${typed} is not in the archive. \`wikiskill skill list\` shows what is.`,
    );
  const skillLedger = await machine.knowledge.skillLedger();
  const { localIds } = await machine.knowledge.ledger();
  const merge = skillLedger.outcomes.findLast(
    (outcome) => outcome.skill === skill && outcome.event === "merged" && outcome.tree,
  );
  const draft = skillLedger.drafts.findLast(
    (each) => each.skill === skill && each.id === (merge?.source ?? each.id),
  );
  const files = merge?.tree
    ? (await readSkillTree(machine.repo, skill, merge.tree)).files
    : draft
      ? filesOf(draft)
      : [];
  const source = merge ?? draft;
  const origin = originInStore(source !== undefined && localIds.has(source.id));
  const restored = markRestored(files, new Date().toISOString());
  const { proposal } = await saveDraft(machine, origin, restored, machine.identity.redactor(), {
    skill,
    byPerson: draft?.byPerson ?? (merge?.purpose === PURPOSE.ratify || undefined),
  });
  const envelope = await machine.identity.envelope();
  const branch = await machine.sharing.write(origin, [
    { ...envelope, type: "publish", skill, draft: proposal.id },
  ]);
  return passOn(machine, branch, skill, `Asked for ${skill} to be restored.`);
}

/** Asks for one pull request with every imported skill that waits, or with those named. */
export async function adoptSkills(
  machine: Needs<"settings" | "identity" | "sharing" | "knowledge" | "repo" | "state">,
  names: readonly string[],
): Promise<Request> {
  const { localIds } = await machine.knowledge.ledger();
  const waiting = (await machine.knowledge.skillLedger()).waitingDrafts.filter((draft) => draft.imported);
  const drafts = waiting.filter(({ skill }) => names.length === 0 || names.includes(skill));
  const stranger = names.find((name) => !waiting.some(({ skill }) => skill === name));
  const [first] = drafts;
  if (stranger || !first)
    throw new WikiSkillError(
      "not-found",
      `No imported skill${stranger ? ` ${stranger}` : ""} is waiting to be adopted.`,
    );
  const branches: Branch[] = [];
  for (const { id, skill } of drafts) {
    const request = {
      ...(await machine.identity.envelope()),
      type: "publish" as const,
      skill,
      draft: id,
      together: true,
    };
    branches.push(await machine.sharing.write(originInStore(localIds.has(id)), [request]));
  }
  const branch = branches.includes("shared") ? "shared" : "local";
  return passOn(
    machine,
    branch,
    first.skill,
    `Asked for ${count(drafts.length, "skill")} to be adopted together.`,
  );
}

/** Checks a folder, or a skill or draft by name, as the Action would. */
export async function validateSkill(
  machine: Needs<"options" | "settings" | "identity" | "knowledge" | "repo" | "state">,
  pathOrName: string,
): Promise<{ ok: boolean; name: string; problems: string[]; warnings: string[] }> {
  const kind = await kindOf(pathOrName);
  const folder = pathOrName.replace(/[\\/]skill\.md$/i, "");
  try {
    const { name, files } = kind
      ? { name: basename(folder, ".md"), files: await readAuthoredSkill(folder) }
      : await latestOf(machine, basename(pathOrName));
    const problems = skillProblems(name, files);
    return { ok: problems.length === 0, name, problems, warnings: skillWarnings(files) };
  } catch (error) {
    return { ok: false, name: basename(folder), problems: [messageOf(error)], warnings: [] };
  }
}

/** The published skills that most overlap, of those that an agent may change. */
export async function overlappingSkills(
  machine: Needs<"options" | "settings" | "identity" | "knowledge" | "repo" | "state">,
): Promise<{ name: string; text: string }[]> {
  const skillLedger = await machine.knowledge.skillLedger();
  const busy = skillLedger.waitingDrafts.flatMap(({ skill, absorbs = [] }) => [skill, ...absorbs]);
  const skills = new Map<string, SkillFile[]>();
  for (const { name, version, state } of await listSkills(machine)) {
    if (state !== "installed" || !version || skillLedger.isHandsOff(name) || busy.includes(name)) continue;
    skills.set(name, (await readSkillTree(machine.repo, name, version.tree)).files);
  }
  return overlapping(skills).map((name) => ({
    name,
    text: textOf(skills.get(name) ?? [], SKILL_FILE) ?? "",
  }));
}
