import { invalidInput, WikiSkillError } from "../../model/errors.ts";
import type { Draft } from "../../model/ledger.ts";
import { VENUE } from "../../model/ledger.ts";
import type { Redactor } from "../../rules/sharing/redact.ts";
import {
  filesOf,
  freeze,
  SKILL_FILE,
  type SkillFile,
  textFile,
  textOf,
  versionOf,
  withFile,
} from "../../rules/skills/files.ts";
import { skillProblems, skillWarnings } from "../../rules/skills/validate.ts";
import { readSkillTree } from "../../store/skills/skill-folders.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";
import type { Origin } from "../machine/sharing.ts";
import { originOf } from "../machine/sharing.ts";
import { requireClean } from "./clean-files.ts";
import { envelopeFor } from "./envelope.ts";
import { findSkill, listSkills } from "./skill-list.ts";

const SUPPORT_FOLDER = /^(references|scripts|templates|assets)\/./;

export interface Drafted {
  ok: true;
  proposal: { id: string; name: string; patternId?: string; version: string; files: string[]; text: string };
  note: string;
}

/** A skill as it would next be published: its newest waiting draft, or else the published version. */
export interface Latest {
  name: string;
  files: SkillFile[];
  draft?: Draft;
  /** The published tree, if there is one. */
  base?: string;
  /** Nothing that is built on it may leave this machine. */
  isLocal: boolean;
}

export interface Patch {
  version?: string;
  path?: string;
  old?: string;
  new?: string;
  absorbs?: string[];
}

export async function latestOf(
  machine: Needs<"options" | "settings" | "identity" | "knowledge" | "repo" | "state">,
  typed: string,
): Promise<Latest> {
  const skillLedger = await machine.knowledge.skillLedger();
  const { localIds } = await machine.knowledge.ledger();
  const { name = typed, version } = findSkill(await listSkills(machine), typed) ?? {};
  const draft = skillLedger.waitingDrafts.findLast(
    (each) => each.skill === name && (each.base ?? version?.tree) === version?.tree,
  );
  if (draft)
    return { name, draft, files: filesOf(draft), base: version?.tree, isLocal: localIds.has(draft.id) };
  if (!version)
    throw new WikiSkillError(
      "not-found",
      `There is no skill or waiting draft ${typed}. \`wikiskill skill list\` names them.`,
    );
  const { files, problems } = await readSkillTree(machine.repo, name, version.tree);
  if (problems.length > 0) throw invalidInput(`${name} is not a valid skill: ${problems.join("; ")}.`);
  return { name, files, base: version.tree, isLocal: version.venue === VENUE.local };
}

export async function readSkill(
  machine: Needs<"options" | "settings" | "identity" | "knowledge" | "repo" | "state">,
  typed: string,
  path = SKILL_FILE,
): Promise<{ ok: true; name: string; version: string; isDraft: boolean; files: string[]; text: string }> {
  const { name, files, draft } = await latestOf(machine, typed);
  const text = textOf(files, path);
  const paths = files.map((file) => file.path);
  if (text === undefined)
    throw new WikiSkillError("not-found", `${name} has no text file ${path}. It has ${paths.join(", ")}.`);
  return { ok: true, name, version: versionOf(files), isDraft: draft !== undefined, files: paths, text };
}

/** Drafts a change to one file, provided that the skill is still the version that the caller read. */
export async function patchSkill(
  machine: Needs<"options" | "settings" | "identity" | "sharing" | "knowledge" | "repo" | "state">,
  caller: Caller,
  typed: string,
  patch: Patch,
): Promise<Drafted> {
  const { name, files, draft, base, isLocal } = await latestOf(machine, typed);
  if (patch.version !== versionOf(files))
    throw new WikiSkillError(
      "refused",
      `${name} is not at that version. Read it first, and give the version that you read.`,
    );
  const skillLedger = await machine.knowledge.skillLedger();
  const listed = await listSkills(machine);
  const absorbs = [
    ...new Set([
      ...(draft?.absorbs ?? []),
      ...(patch.absorbs ?? []).map((other) => findSkill(listed, other)?.name ?? other),
    ]),
  ];
  const guarded = [name, ...absorbs].find(
    (skill) =>
      skillLedger.isHandsOff(skill) || (!skillLedger.publicationOf(skill) && (skill !== name || !draft)),
  );
  if (guarded || absorbs.includes(name))
    throw new WikiSkillError(
      "refused",
      `${guarded ?? name} is pinned, or a person's own, or not another published skill, so it is left alone.`,
    );

  const redactor = machine.identity.redactor();
  const isTeams =
    !isLocal && absorbs.every((skill) => skillLedger.publicationOf(skill)?.venue === VENUE.team);
  const origin = { ...originOf(caller), buildsOnLocal: !isTeams };
  const { patternId, override } = draft ?? {};
  // Only what an agent adds is redacted. The rest of the file may be a person's, and has been through this already.
  const added = caller.isAgent && patch.new !== undefined ? await redactor.text(patch.new) : patch.new;
  const patched = await requireClean(
    [patchedFile(files, { ...patch, new: added }, absorbs.length > 0)],
    redactor,
  );
  return saveDraft(machine, origin, patched.reduce(withFile, files), redactor, {
    skill: name,
    patternId,
    override,
    base,
    absorbs: absorbs.length > 0 ? absorbs : undefined,
  });
}

export async function saveDraft(
  machine: Needs<"identity" | "sharing" | "knowledge">,
  origin: Origin,
  files: readonly SkillFile[],
  redactor: Redactor,
  fields: Pick<
    Draft,
    "skill" | "patternId" | "override" | "base" | "absorbs" | "byPerson" | "basis" | "composed"
  >,
): Promise<Drafted> {
  const { skill, patternId } = fields;
  const problems = skillProblems(skill, files);
  if (problems.length > 0) throw invalidInput(`The draft ${skill} was refused: ${problems.join("; ")}.`);
  const envelope = await envelopeFor(machine, skill);
  await machine.sharing.write(origin, [{ ...envelope, type: "draft", ...fields, files: freeze(files) }]);
  const notes = [
    `Drafted ${skill}. It is not a skill until a person merges it: ask for that with release publish.`,
    redactor.kinds.length > 0 && `Removed before storing: ${redactor.kinds.join(", ")}.`,
    ...skillWarnings(files),
  ];
  const contents = {
    version: versionOf(files),
    files: files.map(({ path }) => path),
    text: textOf(files, SKILL_FILE) ?? "",
  };
  return {
    ok: true,
    proposal: { id: envelope.id, name: skill, patternId, ...contents },
    note: notes.filter(Boolean).join(" "),
  };
}

/** With no `old`, `new` is the whole file. */
function patchedFile(
  files: readonly SkillFile[],
  { path = SKILL_FILE, old, new: replacement }: Patch,
  isAbsorbing: boolean,
): SkillFile {
  if (path !== SKILL_FILE && !SUPPORT_FOLDER.test(path))
    throw invalidInput(
      `path: must be ${SKILL_FILE}, or lie in references/, scripts/, templates/ or assets/.`,
    );
  if (old === undefined && replacement === undefined)
    throw invalidInput(
      `Give old and new, or new alone for a whole file.${isAbsorbing ? " A skill that absorbs others must take in their content." : ""}`,
    );
  const parts = old === undefined ? ["", ""] : (textOf(files, path) ?? "").split(old);
  if (parts.length !== 2)
    throw invalidInput(`old: occurs ${parts.length - 1} times in ${path}, and must occur once.`);
  return {
    ...textFile(path, parts.join(replacement ?? "")),
    executable: files.some((file) => file.path === path && file.executable),
  };
}
