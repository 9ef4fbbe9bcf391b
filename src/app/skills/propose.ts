import { join } from "node:path";
import * as z from "zod";
import { distinct, groupBy } from "../../model/collections.ts";
import { validate, WikiSkillError } from "../../model/errors.ts";
import { withoutBlanks } from "../../model/fields.ts";
import type { Override } from "../../model/ledger.ts";
import type { Thresholds } from "../../model/policy.ts";
import { count } from "../../model/text.ts";
import { proposeInput } from "../../model/tool-inputs.ts";
import type { Redactor } from "../../rules/sharing/redact.ts";
import { type Authored, composeSkill, skillNameFor } from "../../rules/skills/compose.ts";
import { SKILL_FILE, textOf } from "../../rules/skills/files.ts";
import { correctionsHashOf } from "../../rules/skills/following.ts";
import { describeOverride, type Gate, gateOf } from "../../rules/skills/gate.ts";
import { SkillLedger } from "../../rules/skills/skill-ledger.ts";
import type { Lookups, Pattern } from "../../rules/wiki/fold.ts";
import { parseDocument } from "../../rules/wiki/front-matter.ts";
import { readAuthoredSkill } from "../../store/skills/skill-folders.ts";
import type { Caller } from "../machine/caller.ts";
import { projectsNamed } from "../machine/config.ts";
import type { Needs } from "../machine/machine.ts";
import type { Origin } from "../machine/sharing.ts";
import { originInStore, originOf } from "../machine/sharing.ts";
import { warningsOf } from "../machine/warnings.ts";
import { draftFolder, isWholeSkill } from "./adopt-folder.ts";
import { requireClean } from "./clean-files.ts";
import { type Drafted, patchSkill, readSkill, saveDraft } from "./drafts.ts";

type ProposeInput = z.output<typeof proposeInput>;

export interface Proposed {
  ok: boolean;
  p2Enabled: true;
  /** The pattern that the figures are about: the one asked for, or the best that has no draft yet. */
  patternId?: string;
  eligible: boolean;
  reason: string;
  records: number;
  scenes: number;
  maxRepeat: number;
  thresholds: { minCases: number; minRepeat: number; minScenes: number };
  override?: string;
  rubricFrozen: boolean;
  deferredCount: number;
  drafts: { name: string; patternId?: string; requested: boolean }[];
  proposal?: Drafted["proposal"];
  note: string;
  warnings: string[];
}

/** The gate as it stands for one pattern, on the branch where its draft would go. */
interface Candidate {
  origin: Origin;
  /** Empty for a skill that goes to every project. */
  projects: string[];
  pattern?: Pattern;
  gate: Gate;
  override?: Override;
  usual: Thresholds;
}

/** All that the propose tool does. Reading and patching concern a skill, not the gate. */
export function proposeOrPatch(
  machine: Needs<"options" | "settings" | "identity" | "sharing" | "knowledge" | "repo" | "state">,
  caller: Caller,
  request: unknown,
): Promise<object> {
  const { action, name, patternId: id, ...patch } = validate(proposeInput, withoutBlanks(request));
  if (action !== "read" && action !== "patch") return propose(machine, caller, request);
  const skill = validate(z.string(), name ?? id, "name");
  return action === "read"
    ? readSkill(machine, skill, patch.path)
    : patchSkill(machine, caller, skill, patch);
}

/** `from` is a skill that a person wrote. Only the command line may name one: an agent's tool reads no files. */
export async function propose(
  machine: Needs<"options" | "settings" | "identity" | "sharing" | "knowledge" | "state">,
  caller: Caller,
  request: unknown,
  from?: string,
): Promise<Proposed> {
  const input = validate(proposeInput, withoutBlanks(request));
  const files = from === undefined ? [] : [from, join(from, SKILL_FILE)];
  const candidate = await candidateFor(machine, { ...caller, files }, input);
  const { pattern, gate, override, usual } = candidate;
  const overridden = override && describeOverride(override, usual);
  // A skill that has a name of its own, and is given no pattern, is not to be tied to whichever one passes the gate.
  const isAdoption = from !== undefined && input.patternId === undefined && (await isWholeSkill(from));
  const outcome = isAdoption
    ? await draftFolder(machine, caller, from, input.projects)
    : input.action === "draft"
      ? await draft(machine, candidate, input, from)
      : input.action === "reset"
        ? await reset(machine, input.confirmReset)
        : {
            ok: true,
            note: gate.passes
              ? `${pattern?.id} passes the gate and can be drafted.`
              : "Keep recording; the gate is not met yet.",
          };

  const skillLedger = await machine.knowledge.skillLedger();
  const waiting = new Map(skillLedger.waitingDrafts.map((waits) => [waits.skill, waits]));
  return {
    p2Enabled: true,
    patternId: pattern?.id,
    eligible: gate.passes,
    reason: gate.failures.join("; ") || "every condition is met",
    records: gate.figures.lessons,
    scenes: gate.figures.patterns,
    maxRepeat: gate.figures.evidence,
    thresholds: {
      minCases: gate.thresholds.lessons,
      minRepeat: gate.thresholds.evidence,
      minScenes: gate.thresholds.patterns,
    },
    override: overridden,
    rubricFrozen: gate.rubricFrozen,
    deferredCount: waiting.size,
    drafts: [...waiting].map(([name, waits]) => ({
      name,
      patternId: waits.patternId,
      requested: skillLedger.requestFor(waits) !== undefined,
    })),
    warnings: await warningsOf(machine),
    ...outcome,
    note:
      overridden && outcome.ok
        ? `${outcome.note} The gate was overridden (${overridden}); the pull request says so.`
        : outcome.note,
  };
}

async function candidateFor(
  machine: Needs<"settings" | "identity" | "sharing" | "knowledge">,
  caller: Caller,
  input: ProposeInput,
): Promise<Candidate> {
  const rules = await machine.knowledge.rules();
  // A draft for the team is built from the team's records alone, so nothing local leaks through it.
  const mayShare =
    input.action === "draft"
      ? (await machine.sharing.branchFor(originOf(caller))) === "shared"
      : machine.settings().remote;
  const teams = mayShare ? await machine.knowledge.wikiFor("shared") : undefined;
  const own = await machine.knowledge.wikiFor("local");
  const projects = await projectsFor(machine, caller, input, own);
  const isShared =
    teams && (input.patternId ? teams.findFor(input.patternId, projects) : teams.portable.ranked[0]);
  const { portable, all, findFor } = teams && isShared ? teams : own;
  const gate = gateOf(all, rules);

  const usual = rules.policy.gate;
  const differing = (key: keyof Thresholds, asked?: number): number | undefined =>
    asked === usual[key] ? undefined : asked;
  const changed = {
    lessons: differing("lessons", input.minCases),
    patterns: differing("patterns", input.minScenes),
    evidence: differing("evidence", input.minRepeat),
  };
  const override = Object.values(changed).some(Boolean)
    ? { ...changed, reason: input.overrideReason }
    : undefined;

  if (input.patternId && !findFor(input.patternId, projects)) {
    (await machine.knowledge.libraryFor(caller)).require(input.patternId);
    throw new WikiSkillError("refused", `${input.patternId} is kept to another project than those named.`);
  }
  const drafted = new Set((await machine.knowledge.skillLedger()).drafts.map((known) => known.patternId));
  const fresh = portable.ranked.find(
    ({ id, evidence }) => !drafted.has(id) && gate(evidence, override).passes,
  );
  const pattern = findFor(input.patternId ?? (fresh ?? portable.ranked[0])?.id ?? "", projects);
  return {
    origin: { ...originOf(caller), buildsOnLocal: !isShared },
    projects,
    pattern,
    gate: gate(pattern?.evidence ?? 0, override),
    override,
    usual,
  };
}

/** A project-only pattern becomes a skill of its own project, unless others are named. */
async function projectsFor(
  machine: Needs<"identity">,
  caller: Caller,
  { projects, patternId }: ProposeInput,
  wiki: Lookups,
): Promise<string[]> {
  const named = projects ?? (patternId && !wiki.portable.find(patternId) ? [caller.cwd] : []);
  return distinct((await Promise.all(named.map((name) => projectsNamed(machine, caller, name)))).flat());
}

async function draft(
  machine: Needs<"identity" | "sharing" | "knowledge">,
  { origin, projects, pattern, gate, override }: Candidate,
  input: ProposeInput,
  from: string | undefined,
): Promise<Pick<Proposed, "ok" | "note" | "proposal">> {
  if (!pattern || !gate.passes)
    return { ok: false, note: `Nothing was drafted: ${gate.failures.join("; ")}.` };
  const redactor = machine.identity.redactor();
  const written = from === undefined ? {} : await readAuthored(from, redactor);
  const {
    description,
    instructions = written.instructions,
    name = pattern.id,
  } = await redactor.fields(input);
  const skill = skillNameFor(name);
  const files = composeSkill(skill, pattern, { ...written, description, instructions, projects });
  if (from === undefined && (await machine.knowledge.skillLedger()).isHandsOff(skill))
    throw new WikiSkillError("refused", `${skill} is pinned, or a person wrote it, so it is left alone.`);
  const fields = { skill, patternId: pattern.id, override: override && (await redactor.fields(override)) };
  return saveDraft(machine, origin, files, redactor, {
    ...fields,
    basis: correctionsHashOf(pattern),
    composed: (instructions === undefined && description === undefined) || undefined,
    byPerson: from === undefined ? undefined : true,
  });
}

async function readAuthored(path: string, redactor: Redactor): Promise<Authored> {
  const files = await requireClean(await readAuthoredSkill(path), redactor);
  const main = textOf(files, SKILL_FILE);
  if (main === undefined) throw new WikiSkillError("not-found", `${path} has no ${SKILL_FILE}.`);
  const { data, body } = parseDocument(main.trimStart());
  return {
    frontMatter: data,
    instructions: body,
    supportFiles: files.filter((file) => file.path !== SKILL_FILE),
  };
}

async function reset(
  machine: Needs<"identity" | "sharing" | "knowledge">,
  confirmed = false,
): Promise<Pick<Proposed, "ok" | "note">> {
  const { ledger, localIds } = await machine.knowledge.ledger();
  const waiting = new SkillLedger(ledger).waitingDrafts;
  const amount = count(waiting.length, "waiting draft");
  if (!confirmed)
    return {
      ok: false,
      note: `This would discard ${amount}, the team's included. Confirm it (confirmReset, or --yes).`,
    };
  for (const [isLocal, group] of groupBy(waiting, ({ id }) => localIds.has(id))) {
    const envelope = await machine.identity.envelope();
    await machine.sharing.write(originInStore(isLocal), [
      { ...envelope, type: "reset", drafts: group.map(({ id }) => id) },
    ]);
  }
  return { ok: true, note: `Discarded ${amount}. No pattern changed.` };
}
