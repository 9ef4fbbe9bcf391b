import { toEntry } from "../../model/entries.ts";
import { digest, slugOf } from "../../model/ids.ts";
import type { FailureGroup } from "../../model/learning.ts";
import { idsOf } from "../../model/project.ts";
import { AUTO_RECORD } from "../../model/records.ts";
import { compareText, count, oneLine } from "../../model/text.ts";
import { adviceFor, classify } from "../../rules/learn/failures.ts";
import { bothEnds } from "../../rules/session/trajectory.ts";
import { sharingOf } from "../../rules/sharing/project-setting.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";
import { originOf } from "../machine/sharing.ts";

const GROUPS_KEPT = 300;
const SESSIONS_KEPT = 20;
const CANDIDATES_SHOWN = 5;
const OUTPUT_CHARS = 64_000;
const ACTION_CHARS = 60;

/** Counts a failure that no lesson knows, on this machine only. With `autoRecord`, one that recurs is recorded. */
export async function noteFailure(
  machine: Needs<"settings" | "identity" | "sharing" | "state">,
  caller: Caller,
  tool: string,
  output: string,
): Promise<void> {
  const { branch } = await machine.sharing.placementFor(originOf(caller));
  if (branch === "off") return;
  const redactor = machine.identity.redactor();
  const action = (await redactor.text(tool)).slice(0, ACTION_CHARS);
  const failure = classify(action, await redactor.text(bothEnds(output, OUTPUT_CHARS)));
  if (!failure) return;
  const { signature, ...facts } = failure;
  const { id: project } = await machine.identity.project(caller.cwd);
  const { autoRecord, failThreshold } = machine.settings();
  let due: FailureGroup | undefined;
  await machine.state.failures.update(({ groups: { [signature]: known, ...others } = {} }) => {
    const sessions = [...new Set([...(known?.sessions ?? []), digest(caller.session ?? "", 8)])].slice(
      -SESSIONS_KEPT,
    );
    // The excerpt is the first one, so it belongs to the project that it came from.
    const first = known ?? { ...facts, action, project, isPrivate: branch === "local", isRecorded: false };
    const group = { ...first, sessions, lastAt: new Date().toISOString() };
    if (autoRecord && sessions.length >= failThreshold && !group.isRecorded)
      due = Object.assign(group, { isRecorded: true });
    return {
      groups: Object.fromEntries([...Object.entries(others).slice(1 - GROUPS_KEPT), [signature, group]]),
    };
  });
  if (due) await recordFromTemplate(machine, caller, signature, due);
}

/** A line for each failure that recurs across agent sessions and still has no lesson. */
export async function repeatedFailures(
  machine: Needs<"settings" | "identity" | "sharing" | "knowledge" | "state">,
  caller: Caller,
): Promise<string[]> {
  const { groups } = await machine.state.failures.read();
  const { failThreshold } = machine.settings();
  const library = await machine.knowledge.libraryFor(caller);
  const ownIds = idsOf(await machine.identity.project(caller.cwd));
  const mayLeak = (group: FailureGroup): boolean => group.isPrivate && !ownIds.includes(group.project);
  const hasTeam = (await machine.sharing.placementFor(originOf(caller))).branch === "shared";
  return Object.values(groups)
    .filter(
      (group) =>
        group.sessions.length >= failThreshold &&
        !(hasTeam && mayLeak(group)) &&
        !library.recall(group.excerpt),
    )
    .sort((a, b) => b.sessions.length - a.sessions.length || compareText(b.lastAt, a.lastAt))
    .slice(0, CANDIDATES_SHOWN)
    .map(
      ({ action, class: kind, sessions, excerpt }) =>
        `${action} (${kind}, ${count(sessions.length, "session")}): ${excerpt}`,
    );
}

/** A template knows no cause, so the lesson is incomplete: search finds it, and it is no evidence. */
async function recordFromTemplate(
  machine: Needs<"identity" | "sharing">,
  caller: Caller,
  signature: string,
  group: FailureGroup,
): Promise<void> {
  const lesson = toEntry({
    ...(await machine.identity.envelope()),
    type: "lesson",
    host: AUTO_RECORD,
    session: caller.session,
    project: group.project,
    patternId: `${slugOf(`${group.action} ${group.class}`)}-${signature.slice(0, 6)}`,
    kind: "failure",
    title: `${group.action} keeps failing (${group.class})`,
    errorDescription: group.excerpt,
    general: adviceFor(group.class),
  });
  await machine.sharing.write({ ...originOf(caller), buildsOnLocal: group.isPrivate }, [lesson]);
}

/** A line for each failure that `mine` found in this project's past sessions, and that still has no lesson. */
export async function minedHints(
  machine: Needs<"settings" | "identity" | "knowledge" | "state">,
  caller: Caller,
): Promise<string[]> {
  const { candidates } = await machine.state.mined.read();
  const project = await machine.identity.project(caller.cwd);
  if (sharingOf(machine.settings(), project) === "off") return [];
  const library = await machine.knowledge.libraryFor(caller);
  return candidates
    .filter(
      ({ projects, error }) => projects.some((id) => idsOf(project).includes(id)) && !library.recall(error),
    )
    .slice(0, CANDIDATES_SHOWN)
    .map(({ action, sessions, error, fixes }) => {
      const fixed = fixes.map((steps) => `It worked after: ${steps.join(" → ")}`);
      return oneLine([`${action} (${count(sessions, "session")}): ${error}`, ...fixed].join(" | "));
    });
}
