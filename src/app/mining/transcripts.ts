import { join } from "node:path";
import { AGENT, agentHome } from "../../agents/all.ts";
import type { PastStep, TranscriptReader } from "../../importers/transcripts/steps.ts";
import type { HookedAgent } from "../../model/agents.ts";
import { invalidInput } from "../../model/errors.ts";
import { walk } from "../../system/disk.ts";
import { rowsOf } from "../../system/json-lines.ts";
import { readUserFile } from "../../system/user-files.ts";

export interface Transcript {
  agent: HookedAgent;
  path: string;
  reader(): Promise<TranscriptReader>;
}

export async function findTranscripts(env: NodeJS.ProcessEnv): Promise<Transcript[]> {
  const found: Transcript[] = [];
  for (const { name: agent, transcripts } of Object.values(AGENT)) {
    if (!transcripts) continue;
    for (const root of transcripts.folders.map((folder) => join(agentHome(agent, env), folder))) {
      for (const file of (await walk(root)).files.filter((path) => transcripts.name.test(path))) {
        const top = join(root, file.split("/")[0] ?? "");
        found.push({ agent, path: join(root, file), reader: () => transcripts.reader(top, readUserFile) });
      }
    }
  }
  return found;
}

/** Throws at the end if the file was not understood, so that it is never taken for a session with no failure. */
export async function* stepsIn(
  { path, reader: open }: Transcript,
  onBytes: (bytes: number) => void = () => {},
): AsyncGenerator<PastStep> {
  const reader = await open();
  let isEmpty = true;
  const counted = (bytes: number): void => {
    isEmpty = false;
    onBytes(bytes);
  };
  for await (const row of rowsOf(path, reader.wants, counted)) yield* reader.read(row);
  if (!isEmpty && !reader.knewLayout()) throw invalidInput("its layout is not one that WikiSkill knows");
}
