import { join } from "node:path";
import { writeCommits } from "../../git/commits.ts";
import { advanceRef } from "../../git/refs.ts";
import { writeFolder } from "../../git/tree-commits.ts";
import {
  formatOldRecord,
  readOldDrafts,
  readOldReceipts,
  readOldReleases,
} from "../../importers/wikiskill-experience.ts";
import type { Entry } from "../../model/entries.ts";
import { codeOf } from "../../model/errors.ts";
import { contentId, dayOf } from "../../model/ids.ts";
import { PATHS } from "../../model/layout.ts";
import { PURPOSE } from "../../model/ledger.ts";
import { proposalBranch } from "../../model/pulls.ts";
import { isSighting } from "../../model/records.ts";
import { count } from "../../model/text.ts";
import { composeSkill, skillNameFor } from "../../rules/skills/compose.ts";
import { freeze, SKILL_FILE, textFile } from "../../rules/skills/files.ts";
import { skillProblems } from "../../rules/skills/validate.ts";
import { appendToMirror, OLD_PLUGIN, readOldFile, retireFlatSkill } from "../../store/old-wiki.ts";
import { REFS } from "../../store/records/branches.ts";
import { localVenue } from "../approval/venue.ts";
import type { Machine, Needs } from "../machine/machine.ts";
import { machineId } from "../machine/machine-id.ts";
import { originOf } from "../machine/sharing.ts";
import { skillDirs } from "../machine/skill-dirs.ts";
import { commitProposal } from "../proposals/branch.ts";
import { reconcileSkills } from "../skills/installs.ts";
import { importLessons } from "./import.ts";

/**
 * Takes over from dsh-wikiskill-experience, once for each old wiki, and says what it did. The wiki is
 * only read, and all of it stays on this machine until the user shares it. Every step can be repeated.
 */
export async function takeOver(machine: Machine, root: string): Promise<string[]> {
  const { store } = machine;
  await store.create();
  return machine.state.withLock("proposals", async () => {
    if ((await machine.state.installs.read()).takenOver.includes(root)) return [];
    const { imported = 0, skipped = [] } = await importLessons(
      machine,
      { path: join(root, "raw"), cwd: root },
      {
        keepLocal: true,
      },
    ).catch((error: unknown) => {
      if (codeOf(error) !== "not-found") throw error;
      return { imported: undefined, skipped: undefined };
    });
    const origin = { ...originOf({ host: "import", cwd: root }), nature: "inherited" as const };
    await machine.sharing.write(origin, [
      ...(await oldDrafts(machine, root)),
      ...(await oldReceipts(machine, root)),
    ]);
    await machine.store.committer.settled();
    await keepRubric(machine, root);
    const adoptions: string[] = [];
    for (const skill of readOldReleases((await readOldFile(root, "p3/releases.md")) ?? ""))
      adoptions.push(await adopt(machine, skill));
    await reconcileSkills(machine, undefined);
    await machine.state.installs.update(({ takenOver = [] }) => ({ takenOver: [...takenOver, root] }));
    return [
      `Imported ${count(imported, "lesson")} from ${root}.`,
      ...skipped.map(({ path, reason }) => `Skipped ${path}: ${reason}`),
      ...adoptions,
    ];
  });
}

/** The old plugin's `mirrorProjectLayer`: a copy of each lesson inside its project. */
export async function mirrorRecord(
  machine: Needs<"knowledge">,
  project: string,
  { id, patternId }: { id: string; patternId: string },
): Promise<void> {
  const record = (await machine.knowledge.read()).catalog
    .recordsOf(patternId)
    .entries.find((each) => each.id === id);
  if (record && isSighting(record)) await appendToMirror(project, dayOf(record.at), formatOldRecord(record));
}

async function oldDrafts(machine: Needs<"identity" | "knowledge">, root: string): Promise<Entry[]> {
  const wiki = await machine.knowledge.library("portable");
  const envelope = await machine.identity.envelope();
  return readOldDrafts((await readOldFile(root, "p2/deferred-proposals.md")) ?? "").flatMap(
    ({ at, patternId }) => {
      const pattern = wiki.find(patternId);
      if (!pattern) return [];
      const skill = skillNameFor(patternId);
      return [
        {
          ...envelope,
          type: "draft",
          id: contentId(at, `draft ${patternId} ${at}`),
          at,
          skill,
          patternId,
          files: freeze(composeSkill(skill, pattern)),
        },
      ];
    },
  );
}

async function oldReceipts(machine: Needs<"identity" | "state">, root: string): Promise<Entry[]> {
  const receipts = readOldReceipts((await readOldFile(root, "p3/hit-receipts.md")) ?? "");
  const at = receipts.at(-1)?.at;
  if (!at) return [];
  return [
    {
      ...(await machine.identity.envelope()),
      type: "usage",
      id: contentId(at, JSON.stringify(receipts)),
      at,
      machine: await machineId(machine),
      receipts,
      votes: [],
      sessions: [],
    },
  ];
}

async function keepRubric(machine: Needs<"identity" | "repo">, root: string): Promise<void> {
  const rubric = await readOldFile(root, "p2/rubric.md");
  if (rubric === undefined) return;
  const { repo } = machine;
  const changes = [{ path: PATHS.rubric, content: await machine.identity.redactor().text(rubric) }];
  const commit = {
    message: `Keep the rubric of ${OLD_PLUGIN}\n`,
    author: await machine.identity.author(),
    changes,
  };
  await advanceRef(repo, REFS.local, (tip) => writeCommits(repo, tip, [commit]));
}

/** The user approved this skill in the old plugin. That becomes a local merge, which a rollback can undo. */
async function adopt(
  machine: Needs<"options" | "settings" | "identity" | "knowledge" | "repo" | "state">,
  skill: string,
): Promise<string> {
  const dir = (await skillDirs(machine))[0]?.path ?? "";
  const text = await readOldFile(dir, `${skill}.md`);
  if (text === undefined) return `${skill} is no longer in ${dir}.`;
  const files = [textFile(SKILL_FILE, await machine.identity.redactor().text(text))];
  const problems = skillProblems(skill, files);
  if (problems.length > 0) return `${skill} was left as it is: ${problems.join("; ")}.`;

  const venue = await localVenue(machine);
  const branch = proposalBranch(PURPOSE.ratify, skill);
  const title = `Adopt skill ${skill}`;
  const tree = await writeFolder(venue.repo, files);
  await venue.moveBranch(
    branch,
    await commitProposal(venue, title, [{ skill, purpose: "publish", source: tree, tree }]),
    await venue.branchTip(branch),
  );
  await venue.forge.merge(
    await venue.forge.open(branch, { title, body: `${OLD_PLUGIN} published this skill.` }),
  );
  await retireFlatSkill(dir, skill, machine.state.root);
  return `Adopted ${skill} as approved on this machine.`;
}
