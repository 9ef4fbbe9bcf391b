import { distinct } from "../../model/collections.ts";
import { WikiSkillError } from "../../model/errors.ts";
import type { VenueName } from "../../model/ledger.ts";
import { VENUE } from "../../model/ledger.ts";
import type { Message } from "../../model/message.ts";
import { message, quoting } from "../../model/message.ts";
import type { Proof } from "../../model/pulls.ts";
import { skillNameFor } from "../../rules/skills/compose.ts";
import { lastRollbackOf, type SkillState, stateOf } from "../../rules/skills/history.ts";
import type { SkillLedger } from "../../rules/skills/skill-ledger.ts";
import type { Needs } from "../machine/machine.ts";
import { installedSkills } from "../machine/skill-dirs.ts";
import { EVERY_VERSION, switchOff } from "./installs.ts";
import { skillSources } from "./skill-sources.ts";

type Parts = Needs<"options" | "settings" | "identity" | "knowledge" | "repo" | "state">;

export interface ListedSkill {
  name: string;
  /** `installed`, `disabled` and `withheld` speak of this machine; the rest, of the ledger. */
  state: SkillState | "installed" | "disabled" | "withheld";
  detail?: string;
  /** The same as data. */
  said?: Message;
  pinned?: boolean;
  /** The version that is installed or, failing that, on a branch. */
  version?: { tree: string; venue: VenueName };
}

export async function listSkills(machine: Parts): Promise<ListedSkill[]> {
  const skillLedger = await machine.knowledge.skillLedger();
  const sources = await skillSources(machine, undefined, skillLedger);
  const installed = await installedSkills(machine);
  const { disabled } = await machine.state.installs.read();
  const { withheld } = await machine.state.sync.read();
  const names = [
    ...installed.map(({ name }) => name),
    ...sources.flatMap(({ trees }) => [...trees.keys()]),
    ...[
      ...skillLedger.waitingDrafts,
      ...skillLedger.drafts.filter((draft) => draft.imported),
      ...skillLedger.outcomes,
    ].map(({ skill }) => skill),
  ];
  return distinct(names)
    .sort()
    .map((name): ListedSkill => {
      const proof = installed.find((skill) => skill.name === name)?.proof;
      if (proof) {
        const said = approvalMessage(proof);
        return {
          name,
          state: "installed",
          detail: said.text,
          said,
          pinned: skillLedger.isPinned(name),
          version: { tree: proof.tree, venue: proof.venue },
        };
      }
      const [version] = sources.flatMap(({ trees, venue }) =>
        trees.has(name) ? [{ tree: trees.get(name) ?? "", venue }] : [],
      );
      const listed = (state: ListedSkill["state"], said?: Message): ListedSkill => ({
        name,
        state,
        detail: said?.text,
        said,
        version,
      });
      if (!version) return listed(stateOf(skillLedger, name), exitMessage(skillLedger, name));
      if ([version.tree, EVERY_VERSION].includes(disabled[name] ?? ""))
        return listed("disabled", rollbackAskedOf(skillLedger, name, version.tree));
      const reason = withheld.find(({ skill }) => skill === name)?.reason;
      return listed("withheld", reason === undefined ? undefined : quoting("withheld", reason));
    });
}

function approvalMessage({ merge, venue }: Proof): Message {
  if (!merge) return message("trusted-branch", "from the trusted branch");
  return venue === VENUE.local
    ? message("approved-here", `approved by ${merge.by}, on this machine alone`, merge.by)
    : message("approved", `approved by ${merge.by}`, merge.by);
}

function exitMessage(skillLedger: SkillLedger, skill: string): Message | undefined {
  const absorbedInto = skillLedger.archivalOf(skill)?.absorbedInto;
  if (absorbedInto) return message("absorbed", `absorbed into ${absorbedInto}`, absorbedInto);
  const rollback = lastRollbackOf(skillLedger, skill);
  if (!rollback) return undefined;
  const { by = "someone", reason } = rollback;
  return message("rolled-back", `taken back by ${by}${reason ? `: ${reason}` : ""}`, by, reason ?? "");
}

function rollbackAskedOf(skillLedger: SkillLedger, skill: string, tree: string): Message | undefined {
  const request = skillLedger.rollbackOf(skill, tree);
  return (
    request &&
    message(
      "rollback-waits",
      `its rollback waits for a merge${request.reason ? `: ${request.reason}` : ""}`,
      request.reason ?? "",
    )
  );
}

/** Finds a skill by its name, with or without the prefix, or by its pattern's id. */
export function findSkill<Skill extends { name: string }>(
  skills: readonly Skill[],
  name: string,
): Skill | undefined {
  return (
    skills.find((skill) => skill.name === name.toLowerCase()) ??
    skills.find((skill) => skill.name === skillNameFor(name))
  );
}

export async function requirePublished(
  machine: Parts,
  name: string,
): Promise<{ name: string; tree: string; venue: VenueName }> {
  const published = (await listSkills(machine)).filter(({ version }) => version);
  const skill = findSkill(published, name);
  if (skill?.version) return { name: skill.name, ...skill.version };
  const known = published.map((other) => other.name).join(", ") || "none";
  throw new WikiSkillError("not-found", `WikiSkill has published no skill ${name}. Published: ${known}.`);
}

export async function disableSkill(
  machine: Parts,
  name: string,
): Promise<{ ok: true; name: string; warnings: string[] }> {
  const skill = await requirePublished(machine, name);
  return {
    ok: true,
    name: skill.name,
    warnings: (await switchOff(machine, skill.name, EVERY_VERSION)).notes,
  };
}
