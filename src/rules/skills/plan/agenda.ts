import { contentId } from "../../../model/ids.ts";
import type { Draft } from "../../../model/ledger.ts";
import { FORMAT } from "../../../model/version.ts";
import { citedPattern, renameSkill } from "../compose.ts";
import { freeze, projectsOfSkill, type SkillFile } from "../files.ts";
import { type Candidate, type Held, isOutsideLimit, type Publication } from "../intents.ts";
import { findTwin } from "../twins.ts";
import { publicationOf } from "./candidates.ts";
import { hasOpenProposal, type Situation } from "./situation.ts";

const HELD_LISTED = 50;

/** A plan in the making: which skills have a place among the open proposals, and why the others have none. */
export class Agenda {
  /** With `requireEvaluation`, one that lacks a verdict holds its place but is not opened. */
  readonly admitted = new Map<string, Candidate>();
  /** Those that the bot has written in this run. */
  readonly drafts: Draft[] = [];
  readonly held: Held[] = [];
  readonly #situation: Situation;

  constructor(situation: Situation) {
    this.#situation = situation;
  }

  /** The draft's proposal. If it is not fit for one, the reason is noted. */
  consider(draft: Draft): Publication | undefined {
    const judged = publicationOf(this.#situation, draft);
    if (!judged || "purpose" in judged) return judged;
    this.held.push(judged);
    return undefined;
  }

  admit(candidate: Candidate): void {
    const { skill } = candidate;
    const isOpen = hasOpenProposal(this.#situation, skill);
    const twin = isOpen ? undefined : this.#twinOf(candidate);
    const { decision = "accepted" } = candidate.evaluation?.result ?? {};
    if (this.#situation.rules.policy.requireEvaluation && decision !== "accepted") {
      this.hold(skill, `its evaluation was ${decision}`);
    } else if (!isOpen && !isOutsideLimit(candidate) && !this.hasRoomFor(twin ?? skill)) {
      this.holdForRoom(skill);
    } else if (twin && candidate.purpose === "publish") {
      const { draft, files } = candidate;
      this.hold(skill, `it says much the same as ${twin}, so it is proposed as a change to that skill`);
      this.addDraft({ ...draft, skill: twin, copyOf: draft.id }, renameSkill(files, twin));
    } else {
      this.admitted.set(skill, candidate);
    }
  }

  /** Writes a draft and gives it a place, if it is fit to propose. */
  addDraft(fields: Pick<Draft, "skill" | "patternId"> & Partial<Draft>, files: SkillFile[]): void {
    const { skillLedger, rules, now } = this.#situation;
    // Each draft of a run is a millisecond later than the last, so that they keep their order.
    const staggered = new Date(Date.parse(now) + this.drafts.length).toISOString();
    const at = skillLedger.nextTime(fields.skill, staggered);
    const draft: Draft = {
      ...fields,
      type: "draft",
      format: FORMAT,
      id: contentId(at, `draft ${fields.skill} ${fields.copyOf ?? fields.patternId} ${at}`),
      at,
      writer: fields.writer ?? rules.policy.bot,
      files: freeze(files),
    };
    const publication = this.consider(draft);
    if (!publication) return;
    this.drafts.push(draft);
    this.admitted.set(draft.skill, publication);
  }

  /** What a twin may be folded into: proposed and published skills that came from a pattern. Never a person's own. */
  ourSkills(): Map<string, SkillFile[]> {
    const { skills, skillLedger } = this.#situation;
    const published = [...skills].filter(
      ([name, { verdict, problems, files }]) =>
        verdict === "proven" && problems.length === 0 && citedPattern(files) && !skillLedger.isHandsOff(name),
    );
    const proposed = [...this.admitted].filter(([, each]) => each.purpose === "publish" && each.pattern);
    return new Map(
      [...published, ...proposed]
        .filter(([, { files }]) => projectsOfSkill(files).length === 0)
        .map(([name, { files }]) => [name, files]),
    );
  }

  hasRoomFor(skill: string): boolean {
    const taken = [...this.admitted.values()].filter((candidate) => !isOutsideLimit(candidate));
    return this.admitted.has(skill) || taken.length < this.#situation.rules.policy.maxOpenProposals;
  }

  holdForRoom(skill: string): void {
    const { maxOpenProposals } = this.#situation.rules.policy;
    if (this.held.length < HELD_LISTED)
      this.hold(skill, `it waits its turn: ${maxOpenProposals} proposals are open`);
  }

  hold(skill: string, reason: string): void {
    this.held.push({ skill, reason });
  }

  /** An imported or restored skill is known by its name, so it keeps it. */
  #twinOf(candidate: Candidate): string | undefined {
    const isNew = !this.#situation.skills.has(candidate.skill);
    const isFromPattern = candidate.purpose === "publish" && candidate.pattern !== undefined;
    const isForAll = projectsOfSkill(candidate.files).length === 0;
    return isNew && isFromPattern && isForAll ? findTwin(candidate.files, this.ourSkills()) : undefined;
  }
}
