import { gateOf } from "../../rules/skills/gate.ts";
import type { Scope } from "../../rules/wiki/visibility.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";

/** In a larger wiki only a pattern's own evidence can open the gate, so only then is it worth checking. */
const SMALL_WIKI = 200;

/** An agent writes a better skill than the bot composes. So the one whose record opens the gate is asked to. */
export async function invitationToDraft(
  machine: Needs<"knowledge">,
  caller: Caller,
  id: string,
  scope: Scope,
): Promise<string | undefined> {
  const all = await machine.knowledge.library("all");
  const pattern = all.catalog.find(id, scope);
  const needed = (await machine.knowledge.policy()).gate.evidence;
  const mayHaveOpened = pattern?.evidence === needed || all.catalog.cards.length <= SMALL_WIKI;
  if (!pattern || pattern.evidence < needed || !mayHaveOpened) return undefined;
  const rules = await machine.knowledge.rules();
  if (!gateOf({ ranked: all.cards }, rules)(pattern.evidence).passes) return undefined;

  const skillLedger = await machine.knowledge.skillLedger();
  const drafts = skillLedger.drafts.filter(
    ({ patternId }) => patternId && all.canonical(patternId) === pattern.id,
  );
  const isAnswered = drafts.some((draft) => !draft.composed || skillLedger.isDecided(draft.id));
  if (isAnswered) return undefined;
  if (!caller.isAgent)
    return `It now has the evidence for a skill: \`wikiskill propose draft ${pattern.id}\`.`;
  return [
    `It now has the evidence for a skill, and you are the best placed to write it. Read all of it with wikiskill_search {"patternId":"${pattern.id}"},`,
    `then call wikiskill_propose with {"action":"draft","patternId":"${pattern.id}"}, a description and instructions.`,
    "The description says when to load it, with the words and error codes that should trigger it.",
    "The instructions say when to use it and when not, how to recognise the problem, the numbered steps with their commands, and how to verify.",
    "Leave out advice that nobody confirmed, and any one machine's paths. A person reviews it.",
  ].join(" ");
}
