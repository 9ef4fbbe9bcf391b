import { groupBy } from "../model/collections.ts";
import { entryPath } from "../model/entries.ts";
import { PATHS, patternPagePath } from "../model/layout.ts";
import { LIMITS } from "../model/limits.ts";
import type { Thresholds } from "../model/policy.ts";
import type { PullText } from "../model/pulls.ts";
import { count, decodeText, figure, oneLine } from "../model/text.ts";
import { type Pattern, sessionOf } from "../wiki/fold.ts";
import { day, fenced, paragraphs, table } from "../wiki/markdown.ts";
import { isText, SKILL_FILE, type SkillFile } from "./files.ts";
import { describeOverride } from "./gate.ts";
import type { Intent, TipSkill } from "./plan.ts";
import { skillWarnings } from "./validate.ts";

// Recorded text appears only inside fences, where it cannot mention anyone, close an issue or be HTML.

/** Opens the body of a pull request that the bot closed, which unlike a person's closing rejects nothing. */
export const WITHDRAWN = "**Withdrawn by WikiSkill**";

const SESSIONS_LISTED = 8;
const ROOM_FOR_THE_REST = 20_000;

export interface PullContext {
  /** The skill as the branch has it now. */
  current?: TipSkill;
  policyGate: Thresholds;
  /** A Markdown link to a file of the repository, or its path where there is no web page. */
  linkTo: (label: string, path: string) => string;
}

export function pullTextOf(intent: Intent, context: PullContext): PullText {
  const { skill } = intent;
  switch (intent.purpose) {
    case "publish":
      return {
        title: `${context.current ? "Update" : "Publish"} skill ${skill}`,
        body: paragraphs(
          `Merging installs \`${skill}\` for every agent of the team. Closing rejects it until someone drafts it anew.`,
          context.current?.verdict === "refuted" && unreviewedWarning(),
          ...showSkill(intent.files),
          ...showEvidence(intent.pattern, context),
          ...showGate(intent, context),
          ...showUndo(skill),
        ),
      };
    case "review":
      return {
        title: `Review skill ${skill}`,
        body: paragraphs(
          `No machine installs \`${skill}\` as it stands. Merging approves it for every agent of the team; ` +
            "closing leaves it uninstalled.",
          unreviewedWarning(),
          ...showSkill(intent.files),
          ...showUndo(skill),
        ),
      };
    case "revert":
      return {
        title: `Roll back skill ${skill}`,
        body: paragraphs(
          intent.restore
            ? `Merging returns \`${skill}\` to its previous approved version on every machine.`
            : `Merging removes \`${skill}\` from every machine.`,
          `It was ${context.linkTo("requested", entryPath(intent.request))} by:`,
          fenced(`${oneLine(intent.request.writer)}: ${intent.request.reason ?? "no reason given"}`),
          "No pattern page changes. Closing keeps the skill, except on the machine that asked.",
        ),
      };
  }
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

function showSkill(files: readonly SkillFile[]): string[] {
  let room = LIMITS.pullBodyChars - ROOM_FOR_THE_REST;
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
  return ["## The skill", ...skillWarnings(files), ...shown, ...(unshown.length > 0 ? [rest] : [])];
}

function showEvidence(pattern: Pattern, { linkTo }: PullContext): string[] {
  const sessions = [...groupBy(pattern.counted, sessionOf).values()].reverse().slice(0, SESSIONS_LISTED);
  return [
    "## Evidence",
    `${linkTo(`\`${pattern.id}\``, patternPagePath(pattern.id))} was recorded in ${count(pattern.evidence, "agent session")}. ` +
      `${pattern.shown} of them had been shown the lesson` +
      (pattern.shown > 0
        ? " and met the problem anyway: check that the skill says more than the lesson did."
        : "."),
    sessions
      .flatMap((records) => records.slice(0, 1))
      .map(
        (seen) =>
          `- ${linkTo(day(seen.at), entryPath(seen))}${seen.lessonShown ? " · had been shown the lesson" : ""}`,
      )
      .join("\n"),
  ];
}

function showGate(
  { gate, draft }: Intent & { purpose: "publish" },
  { policyGate, linkTo }: PullContext,
): string[] {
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

function showUndo(skill: string): string[] {
  return [
    "## To undo",
    `Run \`wikiskill release rollback ${skill}\`, press **Revert** on this pull request, or \`git revert\` its ` +
      "commit (with `-m 1` for a merge commit). Each machine withdraws the skill at its next sync. No pattern page changes.",
  ];
}
