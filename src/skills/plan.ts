import { groupBy } from "../model/collections.ts";
import { contentId } from "../model/ids.ts";
import type { Draft, Rollback } from "../model/ledger.ts";
import type { Policy } from "../model/policy.ts";
import { proposalBranch, type Verdict } from "../model/pulls.ts";
import { FORMAT } from "../model/version.ts";
import type { Lookup, Pattern, Summary } from "../wiki/fold.ts";
import { citedPattern, composeSkill, markForReview, renameSkill, skillNameFor } from "./compose.ts";
import { filesOf, freeze, type SkillFile, type SkillFolder, sameFiles } from "./files.ts";
import type { Gate, GateCheck } from "./gate.ts";
import type { Standing } from "./standing.ts";
import { findTwin } from "./twins.ts";
import { skillProblems } from "./validate.ts";

/** A skill at the tip of the skills branch. */
export interface TipSkill extends SkillFolder {
  tree: string;
  verdict: Verdict["kind"];
}

export interface Situation {
  now: string;
  policy: Policy;
  standing: Standing;
  /** Folded without project-only lessons, since a skill goes to every project. */
  wiki: Lookup;
  gate: GateCheck;
  skills: ReadonlyMap<string, TipSkill>;
  openBranches: ReadonlySet<string>;
}

/** A pull request that should be open. */
export type Intent = { skill: string; source: string } & (
  | { purpose: "publish"; files: SkillFile[]; draft: Draft; pattern: Pattern; gate: Gate }
  | { purpose: "review"; files: SkillFile[] }
  | { purpose: "revert"; request: Rollback; restore?: string }
);

export interface Held {
  skill: string;
  reason: string;
}

export interface Plan {
  /** To be written to the ledger before any pull request is built from them. */
  drafts: Draft[];
  intents: Intent[];
  held: Held[];
}

const HELD_LISTED = 50;

/** Decides which pull requests should be open. It looks only at the present state, so a rerun repairs. */
export function planProposals(situation: Situation): Plan {
  const planner = new Planner(situation);
  const { standing, policy, wiki, openBranches } = situation;
  const isOpen = (skill: string): boolean => openBranches.has(proposalBranch("publish", skill));
  const drafts = planner.chooseDrafts();
  const reviews = planner
    .unreviewedSkills()
    .filter(({ skill }) => !drafts.some((draft) => draft.skill === skill));

  // What is already open keeps its place; then what people asked for; then what the bot found.
  const rank = (intent: Intent): number =>
    isOpen(intent.skill) ? 0 : intent.purpose !== "publish" ? 2 : standing.isRequested(intent.draft) ? 1 : 3;
  for (const intent of [...drafts, ...reviews].sort((a, b) => rank(a) - rank(b))) {
    planner.admit(intent, isOpen(intent.skill));
  }
  if (policy.autoPropose) for (const pattern of wiki.ranked) planner.volunteer(pattern);
  return planner.finish();
}

class Planner {
  readonly #situation: Situation;
  readonly #admitted = new Map<string, Intent & { files: SkillFile[] }>();
  readonly #drafts: Draft[] = [];
  readonly #held: Held[] = [];
  /** The patterns that have a draft in the ledger. */
  #drafted: Set<string | undefined> | undefined;

  constructor(situation: Situation) {
    this.#situation = situation;
  }

  /** For each skill, its newest draft that is wanted and fit to propose. */
  chooseDrafts(): (Intent & { purpose: "publish" })[] {
    const { standing, policy } = this.#situation;
    const wanted = standing.waitingDrafts.filter(
      (draft) => policy.autoPropose || standing.isRequested(draft),
    );
    return [...groupBy(wanted, (draft) => draft.skill).values()].flatMap((drafts) => {
      for (const draft of drafts.reverse()) {
        const intent = this.#intentOf(draft);
        if (intent) return [intent];
      }
      return [];
    });
  }

  unreviewedSkills(): (Intent & { purpose: "review" })[] {
    const { skills, standing } = this.#situation;
    return [...skills].flatMap(([skill, { tree, verdict, files, problems }]) => {
      if (problems.length > 0)
        return this.#hold(skill, `it is not a valid skill: ${problems.join("; ")}`) ?? [];
      if (verdict !== "refuted" || standing.isDecided(tree) || standing.rollbackOf(skill, tree)) return [];
      return [{ purpose: "review", skill, source: tree, files: markForReview(files, tree) }];
    });
  }

  admit(intent: Intent & { files: SkillFile[] }, isOpen: boolean): void {
    const isNew = !isOpen && !this.#situation.skills.has(intent.skill);
    const twin = isNew ? findTwin(intent.files, this.#ourSkills()) : undefined;
    const skill = twin ?? intent.skill;
    if (!isOpen && !this.#hasRoomFor(skill)) {
      this.#hold(intent.skill, `it waits its turn: ${this.#admitted.size} proposals are open`);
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
    const { gate, standing, skills, wiki } = this.#situation;
    if (evidence < this.#situation.policy.gate.evidence || !gate(evidence).passes) return;
    const skill = skillNameFor(id);
    this.#drafted ??= new Set(standing.drafts.map((draft) => wiki.find(draft.patternId)?.id));
    const isDrafted = [...standing.drafts, ...this.#drafts].some((draft) => draft.skill === skill);
    if (skills.has(skill) || standing.isRejected(skill) || isDrafted || this.#drafted.has(id)) return;
    if (!this.#hasRoomFor(skill)) {
      if (this.#held.length < HELD_LISTED)
        this.#hold(skill, `it waits its turn: ${this.#admitted.size} proposals are open`);
      return;
    }
    const pattern = wiki.find(id);
    if (!pattern) return;

    const files = composeSkill(skill, pattern);
    const rejected = standing.drafts
      .filter(
        (draft) =>
          standing.isRejected(draft.skill) && skillProblems(draft.skill, filesOf(draft)).length === 0,
      )
      .map((draft): [string, SkillFile[]] => [draft.skill, filesOf(draft)]);
    const twin = findTwin(files, [...this.#ourSkills(), ...rejected]);
    // Unasked, the bot neither replaces what a person is reviewing nor brings back what one refused.
    if (twin && (this.#admitted.has(twin) || standing.isRejected(twin))) {
      this.#hold(skill, `it says much the same as ${twin}; consider \`wikiskill curate merge\``);
    } else {
      this.#addDraft(
        { skill: twin ?? skill, patternId: pattern.id },
        twin ? renameSkill(files, twin) : files,
      );
    }
  }

  finish(): Plan {
    const { skills, standing } = this.#situation;
    const reverts = [...skills].flatMap(([skill, { tree }]): Intent[] => {
      const request = standing.rollbackOf(skill, tree);
      if (!request) return [];
      const published = standing.publications.filter((outcome) => outcome.skill === skill);
      const before = published.findLast((outcome) => outcome.tree === tree)?.before;
      const restore = published.some((outcome) => outcome.tree === before) ? before : undefined;
      return [{ purpose: "revert", skill, source: request.id, request, restore }];
    });
    return { drafts: this.#drafts, intents: [...reverts, ...this.#admitted.values()], held: this.#held };
  }

  #intentOf(draft: Draft): (Intent & { purpose: "publish" }) | undefined {
    const { wiki, skills } = this.#situation;
    const { skill } = draft;
    const pattern = wiki.find(draft.patternId);
    if (!pattern)
      return this.#hold(skill, `its pattern ${draft.patternId} is retracted or has no portable lesson`);
    const gate = this.#situation.gate(pattern.evidence, draft.override);
    if (!gate.passes) return this.#hold(skill, `it does not pass the gate: ${gate.failures.join("; ")}`);
    const files = filesOf(draft);
    const problems = skillProblems(skill, files);
    if (problems.length > 0)
      return this.#hold(skill, `its draft is not a valid skill: ${problems.join("; ")}`);
    if (sameFiles(files, skills.get(skill)?.files ?? [])) return undefined;
    return { purpose: "publish", skill, source: draft.id, files, draft, pattern, gate };
  }

  #addDraft(basis: Pick<Draft, "skill" | "patternId"> & Partial<Draft>, files: SkillFile[]): void {
    const { standing, policy, now } = this.#situation;
    const at = standing.nextTime(basis.skill, new Date(Date.parse(now) + this.#drafts.length).toISOString());
    const id = contentId(at, `draft ${basis.skill} ${basis.copyOf ?? basis.patternId} ${at}`);
    const draft: Draft = {
      ...basis,
      type: "draft",
      format: FORMAT,
      id,
      at,
      writer: basis.writer ?? policy.bot,
      files: freeze(files),
    };
    const intent = this.#intentOf(draft);
    if (!intent) return;
    this.#drafts.push(draft);
    this.#admitted.set(draft.skill, intent);
  }

  /** Open proposals, and published skills that came from a pattern. People's own are never a target. */
  #ourSkills(): Map<string, SkillFile[]> {
    const published = [...this.#situation.skills].filter(
      ([, { verdict, problems, files }]) =>
        verdict === "proven" && problems.length === 0 && citedPattern(files),
    );
    const open = [...this.#admitted].filter(([, { purpose }]) => purpose === "publish");
    return new Map([...published, ...open].map(([name, { files }]) => [name, files]));
  }

  #hasRoomFor(skill: string): boolean {
    return this.#admitted.has(skill) || this.#admitted.size < this.#situation.policy.maxOpenProposals;
  }

  #hold(skill: string, reason: string): undefined {
    this.#held.push({ skill, reason });
  }
}
