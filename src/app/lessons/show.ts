// Apart from the other reads, because a page needs the Markdown parser, which is slow to load.

import { validate } from "../../model/errors.ts";
import { patternId as patternIdField } from "../../model/fields.ts";
import type { Tally } from "../../model/usage.ts";
import { isOftenHarmful } from "../../model/usage.ts";
import { patternPages } from "../../rules/pages/pattern-page.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";
import { warningsOf } from "../machine/warnings.ts";
import { votesLookup } from "./votes.ts";

export async function show(
  machine: Needs<"options" | "settings" | "knowledge" | "state">,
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
  const flag = isOftenHarmful(votes)
    ? [`${pattern.id} is often voted harmful, so agents are not told of it. Revise, retract or clear it.`]
    : [];
  return {
    ok: true,
    patternId: pattern.id,
    page,
    votes,
    warnings: [...flag, ...(await warningsOf(machine))],
  };
}
