import { basename, isAbsolute, join, relative } from "node:path";
import { AGENT, agentHome } from "../../agents/all.ts";
import type { PastStep, TranscriptReader } from "../../importers/transcripts/steps.ts";
import { messageOf } from "../../model/errors.ts";
import type { MinedFailure } from "../../model/learning.ts";
import type { Sharing } from "../../model/settings.ts";
import { figure } from "../../model/text.ts";
import { classify } from "../../rules/learn/failures.ts";
import type { Recurrence } from "../../rules/learn/recurrences.ts";
import { FixWatch, Recurrences, taskOf } from "../../rules/learn/recurrences.ts";
import { complaintsIn } from "../../rules/search/failures/lines.ts";
import { programOf } from "../../rules/session/commands.ts";
import { bothEnds } from "../../rules/session/trajectory.ts";
import { sharingOf } from "../../rules/sharing/project-setting.ts";
import type { Redactor } from "../../rules/sharing/redact.ts";
import { walk } from "../../system/disk.ts";
import { rowsOf } from "../../system/json-lines.ts";
import { readUserFile } from "../../system/user-files.ts";
import type { Needs } from "../machine/machine.ts";

type Parts = Needs<"settings" | "identity">;

const CANDIDATES_KEPT = 200;
const OUTPUT_CHARS = 16_000;
const ERROR_CHARS = 400;
/** A longer command is named by its program alone. To cut it could part a secret from its name. */
const COMMAND_CHARS = 400;
const MEGABYTE = 1024 * 1024;

export interface Mined {
  ok: true;
  transcripts: number;
  candidates: MinedFailure[];
  /** Failures that recurred too, but that have a lesson. */
  known: number;
  warnings: string[];
}

interface Transcript {
  agent: string;
  path: string;
  reader(): Promise<TranscriptReader>;
}

/** Finds the failures that recurred in this machine's past sessions. They become hints here, and never records. */
export async function mine(
  machine: Needs<"options" | "settings" | "identity" | "knowledge" | "state" | "store" | "progress">,
): Promise<Mined> {
  await machine.store.create();
  const transcripts = await findTranscripts(machine.options.env);
  const miner = new Miner(machine);
  const warnings: string[] = [];
  let bytes = 0;
  for (const [index, transcript] of transcripts.entries()) {
    const onBytes = (more: number): void => {
      bytes += more;
      machine.progress(
        `Reading transcript ${figure(index + 1)} of ${figure(transcripts.length)}, ${figure(Math.round(bytes / MEGABYTE))} MB so far`,
      );
    };
    await miner
      .read(transcript, onBytes)
      .catch((error: unknown) => warnings.push(`${transcript.path} cannot be read: ${messageOf(error)}`));
  }

  const library = await machine.knowledge.library("all");
  const recurring = miner.recurrences.seenIn(machine.settings().failThreshold);
  const unknown = recurring.filter(({ error = "" }) => !library.recall(error));
  if (unknown.length > CANDIDATES_KEPT)
    warnings.push(`These are the ${CANDIDATES_KEPT} most frequent of ${figure(unknown.length)}.`);
  const candidates = await Promise.all(
    unknown.slice(0, CANDIDATES_KEPT).map((group) => redacted(group, machine.identity.redactor())),
  );
  await machine.state.mined.overwrite({ candidates });
  return {
    ok: true,
    transcripts: transcripts.length,
    candidates,
    known: recurring.length - unknown.length,
    warnings,
  };
}

async function findTranscripts(env: NodeJS.ProcessEnv): Promise<Transcript[]> {
  const found: Transcript[] = [];
  for (const { name: agent, transcripts } of Object.values(AGENT)) {
    if (!transcripts) continue;
    const root = join(agentHome(agent, env), transcripts.folder);
    for (const file of (await walk(root)).files.filter((path) => transcripts.name.test(path))) {
      const top = join(root, file.split("/")[0] ?? "");
      found.push({ agent, path: join(root, file), reader: () => transcripts.reader(top, readUserFile) });
    }
  }
  return found;
}

class Miner {
  readonly recurrences = new Recurrences();
  readonly #machine: Parts;
  readonly #places = new Map<string, { project: string; sharing: Sharing }>();

  constructor(machine: Parts) {
    this.#machine = machine;
  }

  async read({ agent, path, reader }: Transcript, onBytes: (bytes: number) => void): Promise<void> {
    const { clues, read } = await reader();
    const watch = new FixWatch();
    for await (const row of rowsOf(path, clues, onBytes))
      for (const step of read(row))
        await this.#take({ ...step, session: step.session ?? path }, agent, watch);
  }

  async #take(
    { session, cwd, command, changed, failure }: PastStep & { session: string },
    agent: string,
    watch: FixWatch,
  ): Promise<void> {
    // With no folder, nothing shows whether its project is off.
    if (cwd === undefined) return;
    const { project, sharing } = await this.#placeOf(cwd);
    if (sharing === "off") return;
    if (changed !== undefined)
      return watch.succeeded(`edit ${isAbsolute(changed) ? relative(cwd, changed) : changed}`);
    if (command === undefined) return;

    const action = basename(programOf(command) ?? "");
    if (failure === undefined)
      return watch.succeeded(
        command.length > COMMAND_CHARS ? structuredClone(`${action} …`) : command,
        taskOf(command),
      );
    const output = bothEnds(failure, OUTPUT_CHARS);
    const { signature } = classify(action, output) ?? {};
    if (signature === undefined) return;

    const group = this.recurrences.add({
      signature,
      action: structuredClone(action),
      session,
      agent,
      project,
      isPrivate: sharing === "local",
    });
    watch.failed(group, taskOf(command));
    if (group.sessions.size < 2 || group.error !== undefined) return;
    const complaints = complaintsIn(await this.#machine.identity.redactor().text(output));
    // A part of a string would keep the whole output in memory.
    group.error = structuredClone(complaints.slice(0, ERROR_CHARS));
  }

  async #placeOf(cwd: string): Promise<{ project: string; sharing: Sharing }> {
    const known = this.#places.get(cwd);
    if (known) return known;
    const project = await this.#machine.identity.project(cwd);
    const sharing = sharingOf(this.#machine.settings(), project);
    // A folder that has gone may have been a private project's.
    const place = {
      project: project.id,
      sharing: project.isUnknown && sharing === "shared" ? "local" : sharing,
    };
    this.#places.set(cwd, place);
    return place;
  }
}

async function redacted(
  { sessions, error = "", fixes, action, ...group }: Recurrence,
  redactor: Redactor,
): Promise<MinedFailure> {
  const clean = (steps: string[]): Promise<string[]> => Promise.all(steps.map((step) => redactor.text(step)));
  return {
    ...group,
    action: await redactor.text(action),
    error,
    sessions: sessions.size,
    fixes: await Promise.all(fixes.map(clean)),
  };
}
