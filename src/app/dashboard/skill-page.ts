import * as z from "zod";
import { patchBetween } from "../../git/history.ts";
import { lookUp } from "../../git/objects.ts";
import { readRefs, remoteRef } from "../../git/refs.ts";
import { distinct } from "../../model/collections.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { skillName } from "../../model/fields.ts";
import { skillFolder } from "../../model/layout.ts";
import type { Evaluation, LedgerEntry } from "../../model/ledger.ts";
import { ofType, VENUE } from "../../model/ledger.ts";
import type { Message } from "../../model/message.ts";
import { message, quoting } from "../../model/message.ts";
import { compareText } from "../../model/text.ts";
import { verdictFor } from "../../rules/skills/evaluation.ts";
import type { SkillFolder } from "../../rules/skills/files.ts";
import { filesOf, SKILL_FILE, textOf, versionOf } from "../../rules/skills/files.ts";
import { describeEntry, lastPublishedTreeOf } from "../../rules/skills/history.ts";
import type { Pattern } from "../../rules/wiki/fold.ts";
import { REFS } from "../../store/records/branches.ts";
import { readSkillTree } from "../../store/skills/skill-folders.ts";
import { siteOf } from "../approval/connection.ts";
import type { Needs } from "../machine/machine.ts";
import { skillEvents } from "../maintenance/audit.ts";
import type { OpenProposal } from "../proposals/open-proposals.ts";
import { endsOf, openProposals } from "../proposals/open-proposals.ts";
import type { ImpactReport, SkillImpact } from "../skills/impact.ts";
import { impact } from "../skills/impact.ts";
import type { ListedSkill } from "../skills/skill-list.ts";
import { listSkills } from "../skills/skill-list.ts";
import type { Paged } from "./paging.ts";
import { paged } from "./paging.ts";

type Parts = Needs<"options" | "settings" | "identity" | "knowledge" | "repo" | "state">;

export const skillQuery = z.object({ name: skillName });

export type SkillRow = ListedSkill & {
  impact?: SkillImpact;
  proposed?: OpenProposal["purpose"];
  hasDraft?: boolean;
};
type HeldVerdict = Evaluation["result"] & { model: string; holds: boolean };

/** One version of a skill. Its verdict was reached on exactly these files. */
export interface SkillVersion {
  version: string;
  /** `text` is absent for a binary file. */
  files: { path: string; bytes: number; executable: boolean; text?: string }[];
  problems: string[];
  evaluation?: HeldVerdict;
}

export interface SkillDetail extends SkillRow {
  /** Of `current` if there is one, and otherwise of what is proposed or drafted. */
  text?: string;
  evaluation?: HeldVerdict;
  /** What is installed or on the branch; after a rollback, what last was. */
  current?: SkillVersion;
  /** A draft that is not, or not yet, what the proposal's branch holds. */
  draft?: SkillVersion;
  /** The last text that was turned down, if there is no other. */
  declined?: SkillVersion;
  proposal?: OpenProposal & { diff: string; content?: SkillVersion };
  patternIds: string[];
  timeline: { at: string; event: string; isRemoval?: boolean; text: string; said: Message }[];
  /** Where a teammate can read it. */
  link?: string;
}

async function rowsOf(machine: Parts, impacts: readonly SkillImpact[]): Promise<SkillRow[]> {
  const proposals = await openProposals(machine);
  const { waitingDrafts } = await machine.knowledge.skillLedger();
  return (await listSkills(machine)).map((skill) => ({
    ...skill,
    impact: impacts.find(({ name }) => name === skill.name),
    proposed: proposals.findLast((proposal) => proposal.skill === skill.name)?.purpose,
    hasDraft: waitingDrafts.some((draft) => draft.skill === skill.name),
  }));
}

export async function skillTable(
  machine: Parts,
  page: number,
): Promise<Paged<SkillRow> & Pick<ImpactReport, "wiki">> {
  const { skills, wiki } = await impact(machine);
  return { ...paged(await rowsOf(machine, skills), page, (row) => row), wiki };
}

export async function skillDetail(machine: Parts, name: string): Promise<SkillDetail> {
  const row = (await rowsOf(machine, (await impact(machine)).skills)).find((skill) => skill.name === name);
  if (!row) throw new WikiSkillError("not-found", `There is no skill ${name}.`);
  const skillLedger = await machine.knowledge.skillLedger();
  const library = await machine.knowledge.library("all");
  const patterns = skillLedger.patternsOf(name).flatMap((id) => library.find(id) ?? []);

  const current = await versionAt(machine, name, row.version?.tree ?? lastPublishedTreeOf(skillLedger, name));
  const proposal = await proposalOf(machine, name);
  const waiting = skillLedger.waitingDrafts.findLast(({ skill }) => skill === name);
  const drafted =
    waiting && (await describeVersion(machine, name, { files: filesOf(waiting), problems: [] }));
  const draft = [current, proposal?.content].some((other) => other?.version === drafted?.version)
    ? undefined
    : drafted;
  const shown = current ?? proposal?.content ?? draft;
  const declined = shown ? undefined : await lastDeclined(machine, name);
  const main = shown ?? declined;
  const { remote, apiUrl, skillsBranch } = machine.settings();
  return {
    ...row,
    text: main?.files.find(({ path }) => path === SKILL_FILE)?.text,
    evaluation: main?.evaluation,
    current,
    draft,
    declined,
    proposal,
    patternIds: patterns.map(({ id }) => id),
    timeline: await timelineOf(machine, name, patterns),
    link:
      row.version?.venue === VENUE.team
        ? siteOf({ remote, apiUrl })?.fileUrl(skillsBranch, skillFolder(name))
        : undefined,
  };
}

async function proposalOf(
  machine: Needs<"settings" | "knowledge" | "repo" | "state">,
  name: string,
): Promise<SkillDetail["proposal"]> {
  const proposal = (await openProposals(machine)).findLast(({ skill }) => skill === name);
  const ends = proposal && (await endsOf(machine, proposal));
  if (!ends) return proposal && { ...proposal, diff: "" };
  const diff = await patchBetween(machine.repo, ends.start, ends.head);
  return { ...proposal, diff, content: await versionAt(machine, name, `${ends.head}:${skillFolder(name)}`) };
}

/** What its pull request held, or its draft if that branch has gone. */
async function lastDeclined(
  machine: Needs<"knowledge" | "repo">,
  name: string,
): Promise<SkillVersion | undefined> {
  const { outcomes, drafts } = await machine.knowledge.skillLedger();
  const proposed = outcomes.findLast(({ skill, tree }) => skill === name && tree);
  const draft = drafts.findLast(({ skill }) => skill === name);
  return (
    (await versionAt(machine, name, proposed?.tree)) ??
    (draft && describeVersion(machine, name, { files: filesOf(draft), problems: [] }))
  );
}

async function versionAt(
  machine: Needs<"knowledge" | "repo">,
  name: string,
  revision: string | undefined,
): Promise<SkillVersion | undefined> {
  const [tree] = await lookUp(machine.repo, distinct([revision]));
  return tree && describeVersion(machine, name, await readSkillTree(machine.repo, name, tree.oid));
}

async function describeVersion(
  machine: Needs<"knowledge">,
  name: string,
  { files, problems }: SkillFolder,
): Promise<SkillVersion> {
  const { entries } = await machine.knowledge.skillLedger();
  const version = versionOf(files);
  const holding = verdictFor(entries, name, files, await machine.knowledge.rules());
  const verdict =
    holding ??
    ofType(entries, "verdict").findLast(({ skill, basis }) => skill === name && basis.skill === version);
  const mainFirst = files.toSorted((a, b) => Number(b.path === SKILL_FILE) - Number(a.path === SKILL_FILE));
  return {
    version,
    problems,
    files: mainFirst.map(({ path, bytes, executable }) => ({
      path,
      bytes: bytes.length,
      executable,
      text: textOf(files, path),
    })),
    evaluation: verdict && { ...verdict.result, model: verdict.basis.model, holds: holding !== undefined },
  };
}

async function timelineOf(
  machine: Needs<"settings" | "knowledge" | "repo">,
  name: string,
  patterns: readonly Pattern[],
): Promise<SkillDetail["timeline"]> {
  const { entries, outcomes } = await machine.knowledge.skillLedger();
  const tips = distinct(await readRefs(machine.repo, remoteRef(machine.settings().skillsBranch), REFS.local));
  const steps = [
    ...patterns.flatMap(({ id, sightings }) =>
      sightings.slice(0, 1).map(({ at, writer }) => ({
        at,
        event: "recorded",
        said: message("first-recorded", `${id}, by ${writer}`, id, writer),
      })),
    ),
    ...entries.flatMap((entry) =>
      "skill" in entry && entry.skill === name
        ? [
            {
              at: entry.at,
              event: entry.type === "outcome" ? entry.event : entry.type,
              isRemoval: entry.type === "outcome" && entry.purpose === "revert",
              said: messageAbout(entry),
            },
          ]
        : [],
    ),
    ...(await skillEvents(machine.repo, tips, outcomes))
      .filter(({ skill }) => skill === name)
      .map(({ at, actor, text }) => ({ at, event: "pushed", said: message("unaccounted", text, actor) })),
  ];
  return steps.sort((a, b) => compareText(a.at, b.at)).map((step) => ({ ...step, text: step.said.text }));
}

function messageAbout(entry: Extract<LedgerEntry, { skill: string }>): Message {
  const text = describeEntry(entry);
  if (entry.type === "verdict") {
    const { decision, baseline, candidate } = entry.result;
    return message(`verdict-${decision}`, text, entry.writer, entry.basis.model, baseline, candidate);
  }
  if (entry.type === "pin") return message(entry.pinned ? "pinned" : "unpinned", text, entry.writer);
  if (entry.type === "draft" && entry.override) return message("overrode", text, entry.writer);
  if (entry.type !== "outcome")
    return message("by", text, entry.writer, entry.type === "rollback" ? (entry.reason ?? "") : "");
  if (entry.event === "unproven") return quoting("pull-unproven", text, String(entry.pull));
  if (entry.purpose === "revert")
    return message(entry.by ? "removal-by" : "removal", text, String(entry.pull), entry.by ?? "");
  return entry.by
    ? message("pull-by", text, String(entry.pull), entry.by)
    : message("pull", text, String(entry.pull));
}
