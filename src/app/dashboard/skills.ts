import * as z from "zod";
import { mergeBase, patchBetween } from "../../git/history.ts";
import { readRefs, remoteRef } from "../../git/refs.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { skillName } from "../../model/fields.ts";
import { type Evaluation, type Outcome, ofType, VENUE } from "../../model/ledger.ts";
import { ADOPTION_BRANCH, proposalBranch } from "../../model/pulls.ts";
import { compareText } from "../../model/text.ts";
import { verdictFor } from "../../rules/skills/evaluation.ts";
import { SKILL_FILE, textOf } from "../../rules/skills/files.ts";
import { describeEntry } from "../../rules/skills/history.ts";
import { REFS } from "../../store/records/branches.ts";
import { siteOf } from "../approval/connection.ts";
import type { Machine, Needs } from "../machine/machine.ts";
import { latestOf } from "../skills/drafts.ts";
import { type ImpactReport, impact, type SkillImpact } from "../skills/impact.ts";
import { type ListedSkill, listSkills } from "../skills/skill-list.ts";
import { type Paged, paged } from "./paging.ts";

const DIFF_CHARS = 200_000;
const STEPS_SHOWN = 100;

export const skillQuery = z.object({ name: skillName });

export interface OpenProposal extends Pick<Outcome, "skill" | "pull" | "purpose" | "venue" | "at"> {
  url?: string;
}

export type SkillRow = ListedSkill & { impact?: SkillImpact };

export interface SkillDetail extends SkillRow {
  text?: string;
  patternIds: string[];
  /** The latest one, and whether it still holds. */
  evaluation?: Evaluation["result"] & { model: string; holds: boolean };
  proposal?: OpenProposal & { diff: string };
  timeline: { at: string; event: string; text: string }[];
}

/** As the ledger last saw them. The dashboard asks GitHub nothing. */
export async function openProposals(machine: Needs<"settings" | "knowledge">): Promise<OpenProposal[]> {
  const { outcomes } = await machine.knowledge.skillLedger();
  const site = siteOf(machine.settings());
  const latest = new Map(
    outcomes.map((outcome) => [`${outcome.venue} ${outcome.pull} ${outcome.skill}`, outcome]),
  );
  return [...latest.values()]
    .filter(({ event }) => event === "opened")
    .map(({ skill, pull, purpose, venue, at }) => ({
      skill,
      pull,
      purpose,
      venue,
      at,
      url: venue === VENUE.team ? site?.pullUrl(pull) : undefined,
    }));
}

export async function skillTable(
  machine: Machine,
  page: number,
): Promise<Paged<SkillRow> & Pick<ImpactReport, "wiki">> {
  const { skills, wiki } = await impact(machine);
  return {
    ...paged(await listSkills(machine), page, (skill) => ({
      ...skill,
      impact: skills.find(({ name }) => name === skill.name),
    })),
    wiki,
  };
}

export async function skillDetail(machine: Machine, name: string): Promise<SkillDetail> {
  const listed = (await listSkills(machine)).find((skill) => skill.name === name);
  if (!listed) throw new WikiSkillError("not-found", `There is no skill ${name}.`);
  const skillLedger = await machine.knowledge.skillLedger();
  const library = await machine.knowledge.library("all");
  const files = await latestOf(machine, name).then(
    (latest) => latest.files,
    () => [],
  );
  const holding = verdictFor(skillLedger.entries, name, files, await machine.knowledge.rules());
  const verdict = holding ?? ofType(skillLedger.entries, "verdict").findLast(({ skill }) => skill === name);
  const proposal = (await openProposals(machine)).findLast(({ skill }) => skill === name);
  const patterns = skillLedger.patternsOf(name).flatMap((id) => library.find(id) ?? []);
  const timeline = [
    ...patterns.flatMap(({ id, sightings }) =>
      sightings.slice(0, 1).map(({ at, writer }) => ({ at, event: "recorded", text: `${id}, by ${writer}` })),
    ),
    ...skillLedger.entries.flatMap((entry) =>
      "skill" in entry && entry.skill === name
        ? [
            {
              at: entry.at,
              event: entry.type === "outcome" ? entry.event : entry.type,
              text: describeEntry(entry),
            },
          ]
        : [],
    ),
  ];
  return {
    ...listed,
    impact: (await impact(machine)).skills.find((skill) => skill.name === name),
    text: textOf(files, SKILL_FILE),
    patternIds: patterns.map(({ id }) => id),
    evaluation: verdict && { ...verdict.result, model: verdict.basis.model, holds: holding !== undefined },
    proposal: proposal && { ...proposal, diff: await diffOf(machine, proposal) },
    timeline: timeline.sort((a, b) => compareText(a.at, b.at)).slice(-STEPS_SHOWN),
  };
}

async function diffOf(
  machine: Needs<"settings" | "knowledge" | "repo">,
  { venue, purpose, skill }: OpenProposal,
): Promise<string> {
  const { repo } = machine;
  const skillLedger = await machine.knowledge.skillLedger();
  const isAdoption =
    purpose === "publish" &&
    skillLedger.waitingDrafts.some(
      (draft) => draft.skill === skill && skillLedger.requestFor(draft)?.together,
    );
  const branch = isAdoption ? ADOPTION_BRANCH : proposalBranch(purpose, skill);
  const refs =
    venue === VENUE.team
      ? [remoteRef(machine.settings().skillsBranch), remoteRef(branch)]
      : [REFS.local, `refs/heads/${branch}`];
  const [base, head] = await readRefs(repo, ...refs);
  const start = base && head && (await mergeBase(repo, base, head));
  const patch = start && head ? await patchBetween(repo, start, head) : "";
  return patch.length > DIFF_CHARS ? `${patch.slice(0, DIFF_CHARS)}\n…` : patch;
}
