import { groupBy } from "../../model/collections.ts";
import { contentId } from "../../model/ids.ts";
import type { Draft, Evaluation, Rollback } from "../../model/ledger.ts";
import { ofType } from "../../model/ledger.ts";
import type { Rules } from "../../model/policy.ts";
import { proposalBranch } from "../../model/pulls.ts";
import { FORMAT } from "../../model/version.ts";
import type { Lookups, Pattern, Summary } from "../wiki/fold.ts";
import {
  citedPattern,
  composeSkill,
  markForReview,
  markRevised,
  renameSkill,
  skillNameFor,
} from "./compose.ts";
import { verdictFor } from "./evaluation.ts";
import {
  filesOf,
  freeze,
  PURPOSE_FILE,
  projectsOfSkill,
  SKILL_FILE,
  type SkillFile,
  sameFiles,
} from "./files.ts";
import { correctionsHashOf, driftOf, isBehind } from "./following.ts";
import type { GateCheck } from "./gate.ts";
import type { Held, Intent, Publication, TipSkill } from "./intents.ts";
import { isOutsideLimit } from "./intents.ts";
import { isArchival, type SkillLedger } from "./skill-ledger.ts";
import { findTwin } from "./twins.ts";
import { skillProblems } from "./validate.ts";

export interface Situation {
  now: string;
  rules: Rules;
  skillLedger: SkillLedger;
  wiki: Lookups;
  gate: GateCheck;
  /** The patterns that agents have voted harmful. */
  flagged?: ReadonlySet<string>;
  skills: ReadonlyMap<string, TipSkill>;
  openBranches: ReadonlySet<string>;
}

export interface Plan {
  /** To be written to the ledger before any pull request is built from them. */
  drafts: Draft[];
  removals: Rollback[];
  intents: Intent[];
  held: Held[];
}

type Candidate = Exclude<Intent, { purpose: "revert" }>;

const HELD_LISTED = 50;

/** Decides which pull requests should be open. It looks only at the present state, so a rerun repairs. */
export function planProposals(situation: Situation): Plan {
  const planner = new Planner(situation);
  const { skillLedger, rules, wiki, openBranches } = situation;
  const isOpen = (skill: string): boolean => openBranches.has(proposalBranch("publish", skill));
  const followed = planner.followLessons();
  const drafts = planner.chooseDrafts().filter(({ skill }) => !followed.includes(skill));
  const reviews = planner
    .unreviewedSkills()
    .filter(({ skill }) => !followed.includes(skill) && !drafts.some((draft) => draft.skill === skill));

  // What is already open keeps its place; then what people asked for; then what the bot found.
  const rank = (intent: Candidate): number => {
    if (isOpen(intent.skill)) return 0;
    if (intent.purpose === "review") return 2;
    return skillLedger.requestFor(intent.draft) ? 1 : 3;
  };
  for (const intent of [...drafts, ...reviews].sort((a, b) => rank(a) - rank(b)))
    planner.admit(intent, isOpen(intent.skill));
  if (rules.policy.autoPropose) for (const pattern of wiki.portable.ranked) planner.volunteer(pattern);
  return planner.finish();
}

class Planner {
  readonly #situation: Situation;
  /** With `requireEvaluation`, one that lacks a verdict holds its place but is not opened. */
  readonly #admitted = new Map<string, Candidate>();
  readonly #drafts: Draft[] = [];
  readonly #removals: Rollback[] = [];
  readonly #held: Held[] = [];
  /** The patterns that have a draft in the ledger. */
  #drafted: Set<string | undefined> | undefined;

  constructor(situation: Situation) {
    this.#situation = situation;
  }

  /** Drafts an update of each skill whose pattern was revised, or asks for its removal. Returns the updated skills. */
  followLessons(): string[] {
    const { skills, skillLedger, wiki } = this.#situation;
    for (const [skill, { tree, verdict, files, problems }] of skills) {
      const isOurs = verdict === "proven" && problems.length === 0 && !skillLedger.isPinned(skill);
      const drift =
        isOurs && !skillLedger.rollbackOf(skill, tree) ? driftOf(skill, files, skillLedger, wiki) : undefined;
      if (drift?.pattern) this.#proposeUpdate(skill, files, drift.pattern);
      else if (drift) this.#askToRemove(skill, tree, drift.patternId);
    }
    // A proposal that was composed, and is still waiting, is composed again.
    for (const draft of skillLedger.waitingDrafts.filter(({ skill }) => !skills.has(skill))) {
      const projects = projectsOfSkill(filesOf(draft));
      const pattern = draft.composed && draft.patternId ? wiki.findFor(draft.patternId, projects) : undefined;
      const isNewest = skillLedger.drafts.findLast(({ skill }) => skill === draft.skill) === draft;
      const isWanted = this.#situation.openBranches.has(proposalBranch("publish", draft.skill));
      if (!pattern || !isNewest || !isWanted || !isBehind(draft, pattern)) continue;
      const { skill, override } = draft;
      const basis = {
        skill,
        override,
        patternId: pattern.id,
        basis: correctionsHashOf(pattern),
        composed: true,
        copyOf: draft.copyOf ?? draft.id,
      };
      this.#addDraft(basis, composeSkill(skill, pattern, { projects }));
    }
    return this.#drafts.map(({ skill }) => skill);
  }

  #proposeUpdate(skill: string, files: readonly SkillFile[], pattern: Pattern): void {
    const { skillLedger, now } = this.#situation;
    const newest = skillLedger.drafts.findLast((draft) => draft.skill === skill);
    if (newest && !isBehind(newest, pattern)) return;
    const basis = { skill, patternId: pattern.id, basis: correctionsHashOf(pattern), follows: true };
    if (skillLedger.isByPerson(skill)) {
      this.#addDraft({ ...basis, byPerson: true }, markRevised(files, now));
      return;
    }
    // Scripts and templates that a patch added stay.
    const supportFiles = files.filter(
      ({ path }) => ![SKILL_FILE, PURPOSE_FILE, "references/notes.md"].includes(path),
    );
    this.#addDraft({ ...basis, composed: true }, composeSkill(skill, pattern, { supportFiles }));
  }

  #askToRemove(skill: string, tree: string, retracted: string): void {
    const { skillLedger, rules, now } = this.#situation;
    const wasAsked = ofType(skillLedger.entries, "rollback").some(
      (asked) => asked.skill === skill && asked.tree === tree && asked.retracted,
    );
    if (wasAsked) return;
    const at = skillLedger.nextTime(skill, now);
    const stamp = {
      format: FORMAT,
      id: contentId(at, `retracted ${skill} ${tree}`),
      at,
      writer: rules.policy.bot,
    } as const;
    this.#removals.push({
      ...stamp,
      type: "rollback",
      skill,
      tree,
      retracted,
      reason: `its pattern ${retracted} was retracted`,
    });
  }

  /** For each skill, its newest draft that is wanted and fit to propose. */
  chooseDrafts(): Publication[] {
    const { skillLedger, rules } = this.#situation;
    const wanted = skillLedger.waitingDrafts.filter(
      (draft) =>
        (rules.policy.autoPropose && !draft.imported) || draft.follows || skillLedger.requestFor(draft),
    );
    return [...groupBy(wanted, (draft) => draft.skill).values()].flatMap((drafts) => {
      for (const draft of drafts.toReversed()) {
        const intent = this.#intentOf(draft);
        if (intent) return [intent];
      }
      return [];
    });
  }

  unreviewedSkills(): Candidate[] {
    const { skills, skillLedger } = this.#situation;
    return [...skills].flatMap(([skill, { tree, verdict, approved, files, problems }]) => {
      if (problems.length > 0) {
        this.#hold(skill, `it is not a valid skill: ${problems.join("; ")}`);
        return [];
      }
      if (verdict !== "refuted" || skillLedger.isDecided(tree) || skillLedger.rollbackOf(skill, tree))
        return [];
      const marked = markForReview(files, tree);
      return [
        {
          purpose: "review",
          isEdit: approved !== undefined,
          skill,
          source: tree,
          files: marked,
          evaluation: this.#verdictFor(skill, marked),
        },
      ];
    });
  }

  admit(intent: Candidate, isOpen: boolean): void {
    const { skills, rules } = this.#situation;
    // An imported or restored skill is known by its name, so it keeps it.
    const mayRename =
      !isOpen &&
      !skills.has(intent.skill) &&
      intent.purpose === "publish" &&
      intent.pattern !== undefined &&
      projectsOfSkill(intent.files).length === 0;
    const twin = mayRename ? findTwin(intent.files, this.#ourSkills()) : undefined;
    const skill = twin ?? intent.skill;
    const { decision = "accepted" } = intent.evaluation?.result ?? {};
    if (rules.policy.requireEvaluation && decision !== "accepted") {
      this.#hold(intent.skill, `its evaluation was ${decision}`);
    } else if (!isOpen && !isOutsideLimit(intent) && !this.#hasRoomFor(skill)) {
      this.#holdForRoom(intent.skill);
    } else if (twin && intent.purpose === "publish") {
      this.#hold(
        intent.skill,
        `it says much the same as ${twin}, so it is proposed as a change to that skill`,
      );
      this.#addDraft({ ...intent.draft, skill, copyOf: intent.draft.id }, renameSkill(intent.files, twin));
    } else {
      this.#admitted.set(skill, intent);
    }
  }

  /** Drafts a skill for a pattern that passes the gate and that nobody has drafted or turned down. */
  volunteer({ id, evidence }: Summary): void {
    const { gate, skillLedger, skills, wiki, rules } = this.#situation;
    if (evidence < rules.policy.gate.evidence || !gate(evidence).passes) return;
    if (this.#situation.flagged?.has(id)) return;
    const skill = skillNameFor(id);
    this.#drafted ??= new Set(
      skillLedger.drafts.map(({ patternId }) => patternId && wiki.portable.find(patternId)?.id),
    );
    const isDrafted = [...skillLedger.drafts, ...this.#drafts].some((draft) => draft.skill === skill);
    if (skills.has(skill) || skillLedger.isRejected(skill) || isDrafted || this.#drafted.has(id)) return;
    if (!this.#hasRoomFor(skill)) {
      this.#holdForRoom(skill);
      return;
    }
    const pattern = wiki.portable.find(id);
    if (!pattern || pattern.expires) return;

    const files = composeSkill(skill, pattern);
    const rejected = skillLedger.drafts
      .filter(
        (draft) =>
          skillLedger.isRejected(draft.skill) && skillProblems(draft.skill, filesOf(draft)).length === 0,
      )
      .map((draft): [string, SkillFile[]] => [draft.skill, filesOf(draft)]);
    const twin = findTwin(files, [...this.#ourSkills(), ...rejected]);
    // Unasked, the bot neither replaces what a person is reviewing nor brings back what one refused.
    if (twin && (this.#admitted.has(twin) || skillLedger.isRejected(twin))) {
      this.#hold(skill, `it says much the same as ${twin}; consider \`wikiskill curate merge\``);
    } else {
      this.#addDraft(
        { skill: twin ?? skill, patternId: pattern.id, basis: correctionsHashOf(pattern), composed: true },
        twin ? renameSkill(files, twin) : files,
      );
    }
  }

  finish(): Plan {
    const { skills, skillLedger, rules, wiki } = this.#situation;
    const reverts = [...skills].flatMap(([skill, { tree, approved = tree }]): Intent[] => {
      const request =
        skillLedger.rollbackOf(skill, approved) ??
        skillLedger.rollbackOf(skill, tree) ??
        this.#removals.find((asked) => asked.skill === skill);
      if (!request || (request.retracted && !wiki.isRetracted(request.retracted))) return [];
      const earlier = skillLedger.publications.findLast(
        (merge) => merge.skill === skill && merge.tree !== request.tree,
      );
      return [
        {
          purpose: "revert",
          skill,
          source: request.id,
          request,
          restore: isArchival(request) || request.retracted ? undefined : earlier?.tree,
        },
      ];
    });
    const ready: Candidate[] = [];
    for (const intent of this.#admitted.values()) {
      if (intent.evaluation || !rules.policy.requireEvaluation) ready.push(intent);
      else this.#hold(intent.skill, `it waits for \`wikiskill evaluate ${intent.skill}\``);
    }
    return {
      drafts: this.#drafts,
      removals: this.#removals,
      intents: [...reverts, ...ready],
      held: this.#held,
    };
  }

  #intentOf(draft: Draft): Publication | undefined {
    const { wiki, skills, skillLedger } = this.#situation;
    const { skill, patternId, base, absorbs = [] } = draft;
    const files = filesOf(draft);
    const pattern = patternId === undefined ? undefined : wiki.findFor(patternId, projectsOfSkill(files));
    if (patternId !== undefined && !pattern)
      return this.#hold(skill, `its pattern ${patternId} is retracted or has no portable lesson`);
    const gate = pattern && this.#situation.gate(pattern.evidence, draft.override);
    if (gate && !gate.passes && !draft.follows)
      return this.#hold(skill, `it does not pass the gate: ${gate.failures.join("; ")}`);
    const problems = skillProblems(skill, files);
    if (problems.length > 0)
      return this.#hold(skill, `its draft is not a valid skill: ${problems.join("; ")}`);
    if (sameFiles(files, skills.get(skill)?.files ?? []) && absorbs.length === 0) return undefined;

    const replaced = skills.has(skill) && !draft.byPerson ? [skill] : [];
    const guarded = [...replaced, ...absorbs].find((name) => skillLedger.isHandsOff(name));
    if (guarded) return this.#hold(skill, `${guarded} is pinned, or a person wrote it`);
    if (base !== undefined && base !== skills.get(skill)?.tree)
      return this.#hold(skill, "the skill has changed since its draft read it");
    const gone = absorbs.find((name) => skills.get(name)?.verdict !== "proven");
    if (gone) return this.#hold(skill, `${gone}, which it absorbs, is not published`);
    const together = skillLedger.requestFor(draft)?.together;
    return {
      purpose: "publish",
      skill,
      source: draft.id,
      files,
      draft,
      pattern,
      gate,
      together,
      evaluation: this.#verdictFor(skill, files),
    };
  }

  #verdictFor(skill: string, files: readonly SkillFile[]): Evaluation | undefined {
    return verdictFor(this.#situation.skillLedger.entries, skill, files, this.#situation.rules);
  }

  #addDraft(basis: Pick<Draft, "skill" | "patternId"> & Partial<Draft>, files: SkillFile[]): void {
    const { skillLedger, rules, now } = this.#situation;
    // Each draft of a run is a millisecond later than the last, so that they keep their order.
    const staggered = new Date(Date.parse(now) + this.#drafts.length).toISOString();
    const at = skillLedger.nextTime(basis.skill, staggered);
    const id = contentId(at, `draft ${basis.skill} ${basis.copyOf ?? basis.patternId} ${at}`);
    const draft: Draft = {
      ...basis,
      type: "draft",
      format: FORMAT,
      id,
      at,
      writer: basis.writer ?? rules.policy.bot,
      files: freeze(files),
    };
    const intent = this.#intentOf(draft);
    if (!intent) return;
    this.#drafts.push(draft);
    this.#admitted.set(draft.skill, intent);
  }

  /** Open proposals, and published skills that came from a pattern. People's own are never a target. */
  #ourSkills(): Map<string, SkillFile[]> {
    const { skills, skillLedger } = this.#situation;
    const published = [...skills].filter(
      ([name, { verdict, problems, files }]) =>
        verdict === "proven" &&
        problems.length === 0 &&
        citedPattern(files) &&
        projectsOfSkill(files).length === 0 &&
        !skillLedger.isHandsOff(name),
    );
    const open = [...this.#admitted].filter(([, intent]) => intent.purpose === "publish" && intent.pattern);
    return new Map(
      [...published, ...open.filter(([, { files }]) => projectsOfSkill(files).length === 0)].map(
        ([name, { files }]) => [name, files],
      ),
    );
  }

  #hasRoomFor(skill: string): boolean {
    const taken = [...this.#admitted.values()].filter((intent) => !isOutsideLimit(intent));
    return this.#admitted.has(skill) || taken.length < this.#situation.rules.policy.maxOpenProposals;
  }

  #holdForRoom(skill: string): void {
    const { maxOpenProposals } = this.#situation.rules.policy;
    if (this.#held.length < HELD_LISTED)
      this.#hold(skill, `it waits its turn: ${maxOpenProposals} proposals are open`);
  }

  #hold(skill: string, reason: string): undefined {
    this.#held.push({ skill, reason });
  }
}
