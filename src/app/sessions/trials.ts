// What an agent would be told, for `recall`, the search tool and the dashboard. It comes from the engine itself.

import type { Happening } from "../../model/session-events.ts";
import type { Hit } from "../../rules/wiki/fold.ts";
import type { Results, SearchResult } from "../lessons/read.ts";
import { resultsOf, toSearchResult } from "../lessons/read.ts";
import type { Caller } from "../machine/caller.ts";
import type { Machine } from "../machine/machine.ts";
import { warningsOf } from "../machine/warnings.ts";
import { unsavedSession } from "./agent-session.ts";
import { respond } from "./engine.ts";
import { OneEventHost } from "./one-event-host.ts";

export interface Trial {
  /** Word for word what the agent gets. */
  text: string;
  notes: Hit[];
  pointers: Hit[];
}

/** The answer of a new session to one event. Nothing is recorded or counted. */
export async function tryEvent(machine: Machine, caller: Caller, happening: Happening): Promise<Trial> {
  const host = new OneEventHost(machine);
  const session = unsavedSession(host, () => caller, { recall: true, nudge: true, isTrial: true });
  const { text, notes, pointers, found } = await respond(session, happening);
  const hitsOf = (ids: readonly string[]): Hit[] =>
    ids.flatMap((id) => found.hits?.find(({ pattern }) => pattern.id === id) ?? []);
  return { text, notes: hitsOf(notes), pointers: hitsOf(pointers) };
}

export function failureWith(output: string): Happening {
  return { kind: "after-tool", call: { tool: "shell", command: "", outcome: "failed", output } };
}

/** The lessons for a failure's output. */
export async function recall(machine: Machine, caller: Caller, output: string): Promise<Results> {
  const { notes } = await tryEvent(machine, caller, failureWith(output));
  return resultsOf(machine, caller, notes);
}

type Pointer = Pick<SearchResult, "patternId" | "title" | "score" | "why" | "general">;

/** What an agent gets for this request and these files. A note, for an error that it quotes, has its fix too. */
export async function pointers(
  machine: Machine,
  caller: Caller,
  text: string,
  files: readonly string[],
): Promise<{ ok: true; results: Pointer[]; warnings: string[] }> {
  const told = await tryEvent(machine, caller, { kind: "request", text, files });
  const results = [...told.notes, ...told.pointers].map((hit) => {
    const { patternId, title, score, why, general } = toSearchResult(hit);
    return { patternId, title, score, why, general: told.notes.includes(hit) ? general : undefined };
  });
  return { ok: true, results, warnings: await warningsOf(machine) };
}
