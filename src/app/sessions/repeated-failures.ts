import { distinct } from "../../model/collections.ts";
import { toEntry } from "../../model/entries.ts";
import { digest, slugOf } from "../../model/ids.ts";
import type { FailureGroup } from "../../model/learning.ts";
import { idsOf } from "../../model/project.ts";
import { AUTO_RECORD } from "../../model/records.ts";
import type { Symptom } from "../../model/session.ts";
import { count, oneLine } from "../../model/text.ts";
import { adviceFor, classify } from "../../rules/learn/failures.ts";
import { isTooVague } from "../../rules/search/failures/signature.ts";
import type { MetFailure } from "../../rules/session/open-failures.ts";
import { kindOf } from "../../rules/session/symptoms.ts";
import { bothEnds } from "../../rules/session/trajectory.ts";
import { isPrivate } from "../../rules/sharing/placement.ts";
import { sharingOf } from "../../rules/sharing/project-setting.ts";
import { unlearnedFor } from "../failures/unlearned.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";
import { originOf } from "../machine/sharing.ts";

const GROUPS_KEPT = 600;
const SESSIONS_KEPT = 20;
const CANDIDATES_SHOWN = 5;
const ACTION_CHARS = 60;
const SAMPLE_CHARS = 3000;

/** In how many other sessions this machine has met a failure. A damaged count is none. */
export function earlierSessionsOf({ state }: Needs<"state">, caller: Caller, symptom: Symptom): number {
  try {
    const { sessions = [] } = state.failures.readNow().groups[kindOf(symptom)] ?? {};
    return sessions.filter((session) => session !== hashOfSession(caller)).length;
  } catch {
    return 0;
  }
}

/** Counts redacted failures that no lesson knows, on this machine only. With `autoRecord`, one that recurs is recorded. */
export async function noteFailures(
  machine: Needs<"settings" | "identity" | "sharing" | "state">,
  caller: Caller,
  tool: string,
  met: readonly MetFailure[],
  output: string,
): Promise<void> {
  const placement = await machine.sharing.placementFor(originOf(caller));
  // A line such as "exit code 1" would make one failure of many.
  const counted = met.filter(
    ({ patternId, source, line }) =>
      patternId === undefined && (source === "environment" || (source !== "passing" && !isTooVague(line))),
  );
  if (placement.branch === "off" || counted.length === 0) return;
  const action = tool.slice(0, ACTION_CHARS);
  // What a session has brought from a private project is no part of the one that it now works in.
  const isBrought = placement.branch === "local" && placement.reason === "other-local-project";
  const project = isBrought ? "" : (await machine.identity.project(caller.cwd)).id;
  const { autoRecord, failThreshold } = machine.settings();
  const due = new Map<string, FailureGroup>();
  // Only a failure that recurs is worth the space.
  const isListed = ({ earlierSessions }: MetFailure): boolean => earlierSessions + 1 >= failThreshold;
  const sample = counted.some(isListed) ? await sampleOf(machine, met, output) : undefined;

  await machine.state.failures.update(({ groups: stored = {} }) => {
    const groups = new Map(Object.entries(stored));
    for (const failure of counted) {
      const { line } = failure;
      const key = kindOf(failure);
      const known = groups.get(key);
      const classified = classify(action, line);
      const sessions = distinct([...(known?.sessions ?? []), hashOfSession(caller)]).slice(-SESSIONS_KEPT);
      // The excerpt is the first one, so it belongs to the project that it came from.
      const first = known ?? {
        action,
        class: classified?.class ?? "other",
        excerpt: oneLine(line),
        project,
        isPrivate: isPrivate(placement),
        isRecorded: false,
      };
      const isDue =
        autoRecord && classified !== undefined && sessions.length >= failThreshold && !first.isRecorded;
      const group = {
        ...first,
        sample: known?.sample ?? (isListed(failure) ? sample : undefined),
        sessions,
        isRecorded: first.isRecorded || isDue,
        lastAt: new Date().toISOString(),
      };
      if (isDue) due.set(key, group);
      groups.delete(key);
      groups.set(key, group);
    }
    return { groups: Object.fromEntries([...groups].slice(-GROUPS_KEPT)) };
  });
  for (const [key, group] of due) await recordFromTemplate(machine, caller, key, group);
}

async function sampleOf(
  { identity }: Needs<"identity">,
  met: readonly MetFailure[],
  output: string,
): Promise<FailureGroup["sample"]> {
  // It is redacted before it is shortened, so that no secret has lost its name.
  const redacted = await identity.redactor().text(bothEnds(output, 8 * SAMPLE_CHARS));
  return { output: bothEnds(redacted, SAMPLE_CHARS), known: distinct(met.map(({ patternId }) => patternId)) };
}

function hashOfSession({ session = "" }: Caller): string {
  return digest(session, 8);
}

/** A line for each failure that recurs across agent sessions and still has no lesson. */
export async function repeatedFailures(
  machine: Needs<"settings" | "identity" | "knowledge" | "state">,
  caller: Caller,
): Promise<string[]> {
  return (await unlearnedFor(machine, caller))
    .filter(({ counted, action, error }) => counted && classify(action, error))
    .slice(0, CANDIDATES_SHOWN)
    .map(
      ({ action, counted, sessions, error }) =>
        `${action} (${counted?.class}, ${count(sessions, "session")}): ${error}`,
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
    project: group.project || undefined,
    patternId: `${slugOf(`${group.action} ${group.class}`)}-${signature.slice(0, 6)}`,
    kind: "failure",
    title: `${group.action} keeps failing (${group.class})`,
    errorDescription: group.excerpt,
    general: adviceFor(group.class),
  });
  await machine.sharing.write({ ...originOf(caller), nature: group.isPrivate ? "personal" : "work" }, [
    lesson,
  ]);
}

/** A line for each failure that `mine` found in this project's past sessions, and that still has no lesson. */
export async function minedHints(
  machine: Needs<"settings" | "identity" | "knowledge" | "state">,
  caller: Caller,
): Promise<string[]> {
  const project = await machine.identity.project(caller.cwd);
  if (sharingOf(machine.settings(), project) === "off") return [];
  return (await unlearnedFor(machine, caller))
    .flatMap(({ mined }) => mined ?? [])
    .filter(({ projects }) => projects.some((id) => idsOf(project).includes(id)))
    .slice(0, CANDIDATES_SHOWN)
    .map(({ action, sessions, error, fixes }) => {
      const fixed = fixes.map((steps) => `It worked after: ${steps.join(" → ")}`);
      return oneLine([`${action} (${count(sessions, "session")}): ${error}`, ...fixed].join(" | "));
    });
}
