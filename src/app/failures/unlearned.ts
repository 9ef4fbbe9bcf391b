import { distinct } from "../../model/collections.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { idsOf } from "../../model/project.ts";
import type { Repeated } from "../../rules/session/unlearned.ts";
import { fromGroup, fromMined, hasLesson, withoutDoubles } from "../../rules/session/unlearned.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";

const DISMISSALS_KEPT = 2000;

export type Unlearned = Repeated & { isDismissed: boolean };

/** The failures that keep coming on this machine and have no lesson, the commonest first. */
export async function unlearnedFailures(
  machine: Needs<"settings" | "knowledge" | "state">,
): Promise<Unlearned[]> {
  const { groups, dismissed } = await machine.state.failures.read();
  const { candidates } = await machine.state.mined.read();
  const counted = Object.entries(groups)
    .filter(([, { sessions }]) => sessions.length >= machine.settings().failThreshold)
    .map(([key, group]) => fromGroup(key, group))
    .reverse();
  const unlearned: Unlearned[] = [];
  for (const failure of withoutDoubles([...counted, ...candidates.map(fromMined)])) {
    const [project = "", ...also] = failure.projects;
    if (hasLesson(failure, await machine.knowledge.library({ project, also }))) continue;
    unlearned.push({ ...failure, isDismissed: failure.keys.some((key) => dismissed.includes(key)) });
  }
  return unlearned;
}

/** Those that nobody has dismissed. A private project's are named only in that project. */
export async function unlearnedFor(
  machine: Needs<"settings" | "identity" | "knowledge" | "state">,
  caller: Caller,
): Promise<Unlearned[]> {
  const own = idsOf(await machine.identity.project(caller.cwd));
  const { projects: settings } = machine.settings();
  const isKeptPrivate = ({ isPrivate, projects }: Unlearned): boolean =>
    isPrivate || projects.some((id) => (settings[id]?.sharing ?? "shared") !== "shared");
  return (await unlearnedFailures(machine)).filter(
    (failure) =>
      !failure.isDismissed && (!isKeptPrivate(failure) || failure.projects.every((id) => own.includes(id))),
  );
}

/** Takes failures off the list, or with `isUndone` puts them back. It is this machine's own matter, and no record. */
export async function dismissFailures(
  machine: Needs<"settings" | "knowledge" | "state">,
  ids: readonly string[],
  isUndone = false,
): Promise<{ ok: true; ids: readonly string[] }> {
  const listed = await unlearnedFailures(machine);
  const keys = ids.flatMap((id) => {
    const failure = listed.find((each) => each.keys.includes(id.trim().toLowerCase()));
    if (failure) return failure.keys;
    throw new WikiSkillError(
      "not-found",
      `No failure without a lesson has the id ${id}. \`wikiskill report\` lists them.`,
    );
  });
  await machine.state.failures.update(({ dismissed = [] }) => ({
    dismissed: isUndone
      ? dismissed.filter((key) => !keys.includes(key))
      : distinct([...dismissed, ...keys]).slice(-DISMISSALS_KEPT),
  }));
  return { ok: true, ids };
}
