// Apart from the other reads, because a page needs the Markdown parser, which is slow to load.

import { validate } from "../../model/errors.ts";
import { patternId as patternIdField } from "../../model/fields.ts";
import type { Tally } from "../../model/usage.ts";
import { concernsAbout } from "../../rules/learn/concerns.ts";
import { patternPages } from "../../rules/pages/pattern-page.ts";
import { today } from "../../system/clock.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";
import { warningsOf } from "../machine/warnings.ts";
import { stalenessFor } from "./staleness.ts";
import { votesLookup } from "./votes.ts";

export async function show(
  machine: Needs<"options" | "settings" | "identity" | "knowledge" | "state">,
  caller: Caller,
  id: string,
): Promise<{ ok: true; patternId: string; page: string; votes: Tally; warnings: string[] }> {
  const pattern = (await machine.knowledge.libraryFor(caller)).require(
    validate(patternIdField, id, "The pattern id"),
  );
  const page = patternPages(pattern, "verbatim")
    .map(([, text]) => text)
    .join("\n");
  const votes = (await votesLookup(machine))(pattern);
  const isStale = await (await stalenessFor(machine, caller)).has(pattern);
  const concerns = concernsAbout(pattern, { votes, isStale, day: today() });
  return {
    ok: true,
    patternId: pattern.id,
    page,
    votes,
    warnings: [
      ...concerns.map(({ reason, next }) => `${pattern.id} is ${reason} ${next}`),
      ...(await warningsOf(machine)),
    ],
  };
}
