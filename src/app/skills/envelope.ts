import type { Envelope } from "../machine/identity.ts";
import type { Needs } from "../machine/machine.ts";

/** The start of a skill's next ledger entry, which no slow clock can put behind its last. */
export async function envelopeFor(
  machine: Needs<"identity" | "knowledge">,
  skill: string,
): Promise<Envelope> {
  const envelope = await machine.identity.envelope();
  const skillLedger = await machine.knowledge.skillLedger();
  return { ...envelope, at: skillLedger.nextTime(skill, envelope.at) };
}
