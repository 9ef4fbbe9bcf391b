import { groupBy } from "../../model/collections.ts";
import { messageOf } from "../../model/errors.ts";
import type { MinedFailure } from "../../model/learning.ts";
import { count, figure } from "../../model/text.ts";
import type { Recurrence } from "../../rules/mining/recurrences.ts";
import { recurrencesAmong, repeatingSessions } from "../../rules/mining/recurrences.ts";
import { fromMined, hasLesson } from "../../rules/session/unlearned.ts";
import { withTilde } from "../../system/environment.ts";
import type { Needs } from "../machine/machine.ts";
import type { Candidate, Sighting } from "./candidates.ts";
import { describe, occurrencesOf } from "./candidates.ts";
import type { PlacedSession } from "./past-sessions.ts";
import { PastSessions } from "./past-sessions.ts";
import type { Transcript } from "./transcripts.ts";
import { findTranscripts } from "./transcripts.ts";

const CANDIDATES_KEPT = 200;
const UNREAD_NAMED = 20;
const MEGABYTE = 1024 * 1024;

type Parts = Needs<"options" | "settings" | "identity" | "knowledge" | "state" | "store" | "progress">;

export interface Mined {
  ok: true;
  transcripts: number;
  /** The sessions that used a tool, and those of them that met a failure which an earlier one had got past. */
  sessions: number;
  repeating: number;
  /** The likeliest to deserve a lesson first. */
  candidates: MinedFailure[];
  /** Failures that recurred too, but that have a lesson. */
  known: number;
  warnings: string[];
}

/** Finds the failures that recurred in this machine's past sessions. They become hints here, and never records. */
export async function mine(machine: Parts): Promise<Mined> {
  return (await findCandidates(machine)).report;
}

/** As `mine`, with the places at which each candidate was met. */
export async function findCandidates(machine: Parts): Promise<{ report: Mined; candidates: Candidate[] }> {
  await machine.store.create();
  const transcripts = await findTranscripts(machine.options.env);
  const { sessions, warnings } = await readAll(machine, transcripts);
  const recurrences = recurrencesIn(sessions);

  const { dismissed } = await machine.state.failures.read();
  const unknown: Candidate[] = [];
  let known = 0;
  for (const recurrence of recurrences.filter((each) => each.sessions >= machine.settings().failThreshold)) {
    const failure = await describe(recurrence, machine.identity.redactor());
    const [project = "", ...also] = failure.projects;
    if (hasLesson(fromMined(failure), await machine.knowledge.library({ project, also }))) known++;
    else if (!dismissed.includes(failure.signature))
      unknown.push({ ...failure, occurrences: occurrencesOf(recurrence) });
  }
  if (unknown.length > CANDIDATES_KEPT)
    warnings.push(`These are the best ${CANDIDATES_KEPT} of ${figure(unknown.length)}.`);

  const candidates = unknown.slice(0, CANDIDATES_KEPT);
  const failures = candidates.map(({ occurrences: _, ...failure }) => failure);
  await machine.state.mined.overwrite({ candidates: failures });
  const report: Mined = {
    ok: true,
    transcripts: transcripts.length,
    sessions: sessions.length,
    repeating: repeatingSessions(recurrences).size,
    candidates: failures,
    known,
    warnings,
  };
  return { report, candidates };
}

async function readAll(
  machine: Parts,
  transcripts: readonly Transcript[],
): Promise<{ sessions: PlacedSession[]; warnings: string[] }> {
  const past = new PastSessions(machine);
  const unread: string[] = [];
  let bytes = 0;
  for (const [index, transcript] of transcripts.entries()) {
    const onBytes = (more: number): void => {
      bytes += more;
      machine.progress(
        `Reading transcript ${figure(index + 1)} of ${figure(transcripts.length)}, ${figure(Math.round(bytes / MEGABYTE))} MB so far`,
      );
    };
    const name = withTilde(transcript.path, machine.options.env);
    await past
      .read(transcript, onBytes)
      .catch((error: unknown) => unread.push(`${name} cannot be read: ${messageOf(error)}`));
  }
  const warnings = unread.slice(0, UNREAD_NAMED);
  if (unread.length > UNREAD_NAMED)
    warnings.push(`Nor can ${count(unread.length - UNREAD_NAMED, "other transcript")}.`);
  return { sessions: await past.placed(), warnings };
}

/** Best first. Private sessions are grouped apart, so that their text is never shown in another project. */
function recurrencesIn(sessions: readonly PlacedSession[]): Recurrence<Sighting>[] {
  const sightings = sessions.flatMap((session, sessionNumber) =>
    session.episodes.map((met) => ({ ...met, session, sessionNumber })),
  );
  const circles = groupBy(sightings, ({ session }) => (session.isPrivate ? session.project : undefined));
  return [...circles.values()]
    .flatMap((circle) => recurrencesAmong(circle))
    .sort((a, b) => b.worth - a.worth);
}
