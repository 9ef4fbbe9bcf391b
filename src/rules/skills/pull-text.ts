import { entryPath } from "../../model/entries.ts";
import { PATHS, skillFolder } from "../../model/layout.ts";
import type { Draft, Evaluation, Rollback, VenueName } from "../../model/ledger.ts";
import { PURPOSE, VENUE } from "../../model/ledger.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Thresholds } from "../../model/policy.ts";
import type { PullText } from "../../model/pulls.ts";
import { count, decodeText, figure, oneLine } from "../../model/text.ts";
import type { LessonFigures } from "../report/lesson-figures.ts";
import type { Pattern } from "../wiki/fold.ts";
import { fenced, paragraphs, table } from "../wiki/markdown.ts";
import { describeResult } from "./evaluation.ts";
import {
  showEvidence,
  showFigures,
  showNarrowEvidence,
  showRevision,
  showUnconfirmed,
} from "./evidence-text.ts";
import { isText, projectsOfSkill, SKILL_FILE, type SkillFile } from "./files.ts";
import type { Gate } from "./gate.ts";
import { describeOverride } from "./gate.ts";
import type { Intent, Publication, TipSkill } from "./intents.ts";
import { isArchival } from "./skill-ledger.ts";
import { skillWarnings } from "./validate.ts";

// Recorded text appears only inside fences, where it cannot mention anyone, close an issue or be HTML.

/** Opens the body of a pull request that the bot closed, which unlike a person's closing rejects nothing. */
export const WITHDRAWN = "**Withdrawn by WikiSkill**";

const CASES_LISTED = 30;
const ADOPTIONS_SHOWN = 25;
const ROOM_FOR_THE_REST = 25_000;
const NO_GATE =
  "**The gate was skipped:** this is patched, restored or imported text, and cites no evidence.";

const REACH = { [VENUE.team]: "every machine of the team", [VENUE.local]: "this machine" };

export interface PullContext {
  venue: VenueName;
  /** The skills as the branch has them now. */
  skills: ReadonlyMap<string, TipSkill>;
  policyGate: Thresholds;
  /** What came of the lessons that are proposed. */
  figures: readonly LessonFigures[];
  /** A Markdown link to a file of the repository, or its path where there is no web page. */
  linkTo: (label: string, path: string) => string;
}

/** Several intents share a pull request only when imported skills are adopted. */
export function pullTextOf(intents: readonly [Intent, ...Intent[]], context: PullContext): PullText {
  const [intent] = intents;
  const { skill } = intent;
  const current = context.skills.get(skill);
  const reach = REACH[context.venue];
  switch (intent.purpose) {
    case "publish": {
      if (intent.together)
        return adoptionText(
          intents.filter((each) => each.purpose === "publish"),
          context,
        );
      const { pattern, gate, draft } = intent;
      if (draft.follows && draft.byPerson && pattern) return checkText(intent, pattern, context);
      const absorbed = draft.absorbs?.map((name) => `\`${name}\``).join(", ");
      return {
        title: absorbed
          ? `Consolidate skills into ${skill}`
          : `${current ? "Update" : "Publish"} skill ${skill}`,
        body: paragraphs(
          `Merging installs \`${skill}\` on ${reach}. Closing rejects it until someone drafts it anew.`,
          showProjects(intent.files) ?? (pattern && showNarrowEvidence(pattern)),
          ...(draft.follows && pattern ? showRevision(pattern) : []),
          absorbed &&
            `It also archives ${absorbed}, as absorbed into \`${skill}\`. Check that nothing of theirs is lost.`,
          current?.verdict === "refuted" && unreviewedWarning(),
          "## The skill",
          ...showSkill(intent.files),
          ...(pattern ? showUnconfirmed(pattern) : []),
          ...showEvaluation(intent.evaluation),
          ...(pattern && gate
            ? [
                ...showEvidence(pattern, context.linkTo),
                ...showFigures(pattern, context.figures),
                ...showGate(gate, draft, context),
              ]
            : ["## Gate", NO_GATE]),
          ...showUndo(skill, context),
        ),
      };
    }
    case PURPOSE.ratify:
      return {
        title: `Review skill ${skill}`,
        body: paragraphs(
          `No machine installs \`${skill}\` as it stands. Merging approves it for ${reach}; ` +
            "closing leaves it uninstalled.",
          unreviewedWarning(),
          "## The skill",
          ...showSkill(intent.files),
          ...showEvaluation(intent.evaluation),
          ...showUndo(skill, context),
        ),
      };
    case "revert":
      return {
        title: `${removalVerb(intent.request)} skill ${skill}`,
        body: paragraphs(
          intent.restore
            ? `Merging returns \`${skill}\` to its previous approved version on ${reach}.`
            : `Merging removes \`${skill}\` from ${reach}.`,
          `It was ${context.linkTo("requested", entryPath(intent.request))} by:`,
          fenced(`${oneLine(intent.request.writer)}: ${intent.request.reason ?? "no reason given"}`),
          intent.request.cause === "harm" &&
            "This compares sessions before and after, so something else that changed meanwhile may be the cause.",
          isArchival(intent.request) && `\`wikiskill skill restore ${skill}\` proposes it again.`,
          intent.request.cause
            ? `No pattern page changes. Closing keeps the skill; \`wikiskill skill pin ${skill}\` keeps the bot from asking again.`
            : "No pattern page changes. Closing keeps the skill, except on the machine that asked.",
        ),
      };
  }
}

function removalVerb(request: Rollback): string {
  if (request.retracted) return "Remove";
  return isArchival(request) ? "Archive" : "Roll back";
}

function showProjects(files: readonly SkillFile[]): string | undefined {
  const projects = projectsOfSkill(files).map((id) => `\`${id}\``);
  return projects.length > 0
    ? `It is installed only in checkouts of ${projects.join(", ")}. \`wikiskill config project\` prints a checkout's id.`
    : undefined;
}

/** The bot does not overwrite what a person wrote. */
function checkText({ skill, files }: Publication, pattern: Pattern, context: PullContext): PullText {
  return {
    title: `Check skill ${skill} against its revised lesson`,
    body: paragraphs(
      `A person wrote \`${skill}\`, so its text is left as it is. If it no longer fits its lesson, please edit it on this ` +
        `branch, or draft it anew with \`wikiskill propose draft ${pattern.id} --from FOLDER\`. Merging as it is says that it still holds.`,
      ...showRevision(pattern),
      "## The skill",
      ...showSkill(files),
      ...showUndo(skill, context),
    ),
  };
}

function adoptionText(skills: readonly Publication[], context: PullContext): PullText {
  const room = (LIMITS.pullBodyChars - ROOM_FOR_THE_REST) / skills.length;
  const sections = skills
    .slice(0, ADOPTIONS_SHOWN)
    .flatMap(({ skill, files, draft, evaluation }) => [
      `## \`${skill}\``,
      fenced(draft.imported?.history ?? ""),
      showProjects(files),
      ...showSkill(files, room),
      evaluation && `Its evaluation was ${describeResult(evaluation.result)}.`,
    ]);
  return {
    title: `Adopt ${count(skills.length, "imported skill")}`,
    body: paragraphs(
      `These skills were written outside WikiSkill. Merging installs them all on ${REACH[context.venue]}; closing rejects them all.`,
      NO_GATE,
      ...sections,
      skills.length > ADOPTIONS_SHOWN && `**${skills.length - ADOPTIONS_SHOWN} more are in the diff only.**`,
      ...showUndo("NAME", context),
    ),
  };
}

/** The file that stays in archive/. */
export function archiveNoteOf(skill: string, absorbedInto?: string): string {
  return paragraphs(
    `# ${skill}`,
    absorbedInto
      ? `Absorbed into [${absorbedInto}](../${skillFolder(absorbedInto)}/${SKILL_FILE}).`
      : "Archived.",
    `\`wikiskill skill restore ${skill}\` proposes it again.`,
  );
}

function showEvaluation(evaluation: Evaluation | undefined): string[] {
  if (!evaluation)
    return ["## Evaluation", "None holds for these files, this rubric, these cases and this model."];
  const { result, basis, writer } = evaluation;
  const rows = result.cases
    .slice(0, CASES_LISTED)
    .map(
      ({ name, baseline, candidate }) =>
        `${baseline.toFixed(2)} -> ${candidate.toFixed(2)}  ${oneLine(name)}`,
    );
  return [
    "## Evaluation",
    `It was ${describeResult(result)}. That holds for the files above, so an edit of this branch voids it.`,
    fenced([...rows, oneLine(`On ${basis.model}, as reported by ${writer}.`)].join("\n")),
  ];
}

export function withdrawalText(reason: string): string {
  return paragraphs(
    `${WITHDRAWN}. This is not a rejection: it is proposed again if the reason goes away.`,
    fenced(reason),
  );
}

function unreviewedWarning(): string {
  return (
    "> [!WARNING]\n> This skill is on the branch without a reviewer's merge, so the diff does not show all that " +
    "you would approve. Read the whole text below."
  );
}

function showSkill(files: readonly SkillFile[], limit = LIMITS.pullBodyChars - ROOM_FOR_THE_REST): string[] {
  let room = limit;
  const shown: string[] = [];
  const unshown: string[] = [];
  for (const file of files.toSorted(
    (a, b) => Number(b.path === SKILL_FILE) - Number(a.path === SKILL_FILE),
  )) {
    const name = `${file.path}${file.executable ? " (executable)" : ""}`;
    const language = file.path.endsWith(".md") ? "markdown" : "text";
    const block =
      isText(file) && `\`${name.replaceAll("`", "'")}\`\n\n${fenced(decodeText(file.bytes), language)}`;
    if (block && block.length <= room) {
      room -= block.length;
      shown.push(block);
    } else {
      unshown.push(`${name}, ${figure(file.bytes.length)} bytes`);
    }
  }
  const rest =
    `**${count(unshown.length, "file is", "files are")} binary or too long to show here. ` +
    `Read all of the folder on this pull request's branch before you merge.**\n\n${fenced(unshown.slice(0, 20).join("\n"))}`;
  return [...skillWarnings(files), ...shown, ...(unshown.length > 0 ? [rest] : [])];
}

function showGate(gate: Gate, draft: Draft, { policyGate, linkTo }: PullContext): string[] {
  const { figures, thresholds } = gate;
  const override = draft.override && [
    `> [!IMPORTANT]\n> **Override.** The drafter changed the gate: ${describeOverride(draft.override, policyGate)}.`,
    fenced(`${oneLine(draft.writer)}: ${draft.override.reason ?? "no reason given"}`),
  ];
  return [
    "## Gate",
    table(
      ["", "Now", "Needed"],
      [
        ["Lessons", figure(figures.lessons), thresholds.lessons],
        ["Distinct patterns", figure(figures.patterns), thresholds.patterns],
        ["Sessions for this pattern", figure(figures.evidence), thresholds.evidence],
        [linkTo("Rubric", PATHS.rubric), gate.rubricFrozen ? "frozen" : "not frozen", "frozen"],
      ],
    ),
    ...(override ?? ["No override."]),
  ];
}

function showUndo(skill: string, { venue }: PullContext): string[] {
  if (venue === VENUE.local)
    return ["## To undo", `Run \`wikiskill release rollback ${skill}\`. No pattern page changes.`];
  return [
    "## To undo",
    `Run \`wikiskill release rollback ${skill}\`, press **Revert** if the forge offers it, or \`git revert\` its ` +
      "commit (with `-m 1` for a merge commit). Each machine withdraws the skill at its next sync. No pattern page changes.",
  ];
}
