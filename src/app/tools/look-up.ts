import { distinct } from "../../model/collections.ts";
import { invalidInput, validate } from "../../model/errors.ts";
import { digest } from "../../model/ids.ts";
import { searchInput } from "../../model/tool-inputs.ts";
import { today } from "../../system/clock.ts";
import { search } from "../lessons/read.ts";
import type { Caller } from "../machine/caller.ts";
import type { Machine, Needs } from "../machine/machine.ts";
import { originOf } from "../machine/sharing.ts";
import { pointers, recall } from "../sessions/trials.ts";

/** The search tool. A model may fill in several ways to ask, so the surest one that finds something answers. */
export async function lookUpLessons(machine: Machine, caller: Caller, args: unknown): Promise<object> {
  const { query, error, request, files = [], patternId, limit } = validate(searchInput, args);
  const ways = distinct([
    error === undefined ? undefined : () => recall(machine, caller, error),
    query === undefined ? undefined : () => search(machine, caller, query, limit),
    request === undefined && files.length === 0
      ? undefined
      : () => pointers(machine, caller, request ?? "", files),
  ]);

  if (patternId !== undefined) {
    try {
      const shown = await (await import("../lessons/show.ts")).show(machine, caller, patternId);
      // A count must not fail a read.
      await noteOpening(machine, caller, shown.patternId).catch(() => {});
      return shown;
    } catch (fault) {
      if (ways.length === 0) throw fault;
    }
  }
  let answer: { results: unknown[] } | undefined;
  for (const ask of ways) if (!answer?.results.length) answer = await ask();
  if (!answer) throw invalidInput("Give one of query, error, request and patternId.");
  return answer;
}

async function noteOpening(
  machine: Needs<"settings" | "sharing" | "knowledge">,
  caller: Caller,
  patternId: string,
): Promise<void> {
  if (!machine.settings().trackSessions) return;
  const origin = {
    ...originOf(caller),
    buildsOnLocal: !(await machine.knowledge.library("all")).isShared(patternId),
  };
  const name = digest(`open ${caller.session ?? caller.defaultSession} ${patternId}`, 16);
  await machine.sharing.noteUsage(origin, today(), { opens: [patternId] }, name);
}
