import * as z from "zod";
import { validate, WikiSkillError } from "../../model/errors.ts";
import { withoutBlanks } from "../../model/fields.ts";
import { count } from "../../model/text.ts";
import { releaseInput } from "../../model/tool-inputs.ts";
import type { Receipt } from "../../model/usage.ts";
import { gateOf } from "../../rules/skills/gate.ts";
import { SkillLedger } from "../../rules/skills/skill-ledger.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";
import { originInStore } from "../machine/sharing.ts";
import { skillDirs } from "../machine/skill-dirs.ts";

import { switchOff } from "./installs.ts";
import { askToRemove, passOn } from "./requests.ts";
import { findSkill, type ListedSkill, listSkills, requirePublished } from "./skill-list.ts";

type ReleaseInput = z.output<typeof releaseInput>;

/** dsh-wikiskill-experience published on this word. Here it confirms a request and grants nothing. */
const OLD_APPROVAL_TOKEN = "USER-APPROVED";

export interface Released {
  ok: true;
  p3Enabled: true;
  action: ReleaseInput["action"];
  dryRun?: boolean;
  reason?: string;
  name?: string;
  publishedName?: string;
  /** A request for the team now waits for a sync. */
  needsSync?: boolean;
  draftCount?: number;
  published?: string[];
  skills?: ListedSkill[];
  skillRoot: string;
  removed?: boolean;
  hits?: number;
  receipts?: Receipt[];
  note: string;
}

type Answer = Omit<Released, "ok" | "p3Enabled" | "action" | "skillRoot">;

const UNCONFIRMED = {
  dryRun: true,
  reason: "Not confirmed. Ask the user, then call again with confirm: true.",
};

export async function release(
  machine: Needs<"options" | "settings" | "identity" | "sharing" | "knowledge" | "repo" | "state">,
  caller: Caller,
  request: unknown,
): Promise<Released> {
  const input = validate(releaseInput, withoutBlanks(request));
  const { action, name } = input;
  const isConfirmed = input.confirm === true || input.approvalToken === OLD_APPROVAL_TOKEN;
  const required = (): string => validate(z.string(), name, "name");
  const answers: Record<ReleaseInput["action"], () => Promise<Answer>> = {
    status: () => overview(machine),
    receipts: () => receipts(machine, name),
    publish: () => publish(machine, required(), isConfirmed),
    rollback: () => rollback(machine, caller, required(), isConfirmed, input.reason),
  };
  const skillRoot = (await skillDirs(machine))[0]?.path ?? "";
  return { ok: true, p3Enabled: true, action, skillRoot, ...(await answers[action]()) };
}

async function overview(
  machine: Needs<"options" | "settings" | "identity" | "knowledge" | "repo" | "state">,
): Promise<Answer> {
  const skills = await listSkills(machine);
  const published = skills.filter(({ state }) => state === "installed").map(({ name }) => name);
  const draftCount = new Set((await machine.knowledge.skillLedger()).waitingDrafts.map(({ skill }) => skill))
    .size;
  return {
    draftCount,
    published,
    skills,
    note: `${count(published.length, "skill")} installed, ${count(draftCount, "draft")} waiting.`,
  };
}

async function receipts(machine: Needs<"knowledge">, name: string | undefined): Promise<Answer> {
  const all = (await machine.knowledge.usageSince()).receipts;
  const own = all.filter(({ skill }) => name === undefined || findSkill([{ name: skill }], name));
  return {
    name,
    hits: own.length,
    receipts: own.slice(-20),
    note: `${count(own.length, "load")} on record.`,
  };
}

/** Asks for a pull request. It never writes a skill. */
async function publish(
  machine: Needs<"settings" | "identity" | "sharing" | "knowledge" | "repo" | "state">,
  name: string,
  isConfirmed: boolean,
): Promise<Answer> {
  const { ledger, localIds } = await machine.knowledge.ledger();
  const skillLedger = new SkillLedger(ledger);
  const drafts = skillLedger.waitingDrafts.reverse();
  const draft =
    findSkill(
      drafts.map((waiting) => ({ ...waiting, name: waiting.skill })),
      name,
    ) ?? drafts.find(({ patternId }) => patternId === name);
  if (!draft)
    throw new WikiSkillError("not-found", `No draft of ${name} is waiting. Make one with propose draft.`);
  const { skill } = draft;
  const origin = originInStore(localIds.has(draft.id));
  const branch = await machine.sharing.branchFor(origin);
  if (draft.patternId !== undefined) {
    const { portable, all } = await machine.knowledge.wikiFor(branch);
    const { evidence } =
      portable.find(draft.patternId) ??
      (await machine.knowledge.library("portable")).require(draft.patternId);
    const { passes, failures } = gateOf(all, await machine.knowledge.rules())(evidence, draft.override);
    if (!passes)
      throw new WikiSkillError("refused", `${skill} no longer passes the gate: ${failures.join("; ")}.`);
  }

  const names = { name, publishedName: skill };
  if (!isConfirmed)
    return {
      ...names,
      ...UNCONFIRMED,
      note: `This would ask a person to review ${skill}. Only their merge publishes it.`,
    };
  if (!skillLedger.requestFor(draft)) {
    const envelope = await machine.identity.envelope();
    await machine.sharing.write(origin, [{ ...envelope, type: "publish", skill, draft: draft.id }]);
  }
  return {
    ...names,
    dryRun: false,
    ...(await passOn(machine, branch, skill, `Asked for ${skill} to be reviewed. Nothing is installed yet.`)),
  };
}

async function rollback(
  machine: Needs<"options" | "settings" | "identity" | "sharing" | "knowledge" | "repo" | "state">,
  caller: Caller,
  name: string,
  isConfirmed: boolean,
  reason?: string,
): Promise<Answer> {
  const { name: skill, tree, venue } = await requirePublished(machine, name);
  const names = { name, publishedName: skill };
  if (!isConfirmed)
    return {
      ...names,
      ...UNCONFIRMED,
      removed: false,
      note: `This would switch ${skill} off here and ask for its revert.`,
    };

  const { withdrawn, notes } = await switchOff(machine, skill, tree);
  const branch = await askToRemove(machine, caller, { name: skill, tree, venue }, { reason });
  const done = [`${skill} is switched off on this machine, and its revert is asked for.`, ...notes].join(" ");
  return {
    ...names,
    dryRun: false,
    removed: withdrawn.length > 0,
    ...(await passOn(machine, branch, skill, done)),
  };
}
