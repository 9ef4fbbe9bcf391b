import type { Rules } from "../../../model/policy.ts";
import { proposalBranch } from "../../../model/pulls.ts";
import type { Lookups } from "../../wiki/fold.ts";
import type { GateCheck } from "../gate.ts";
import type { TipSkill } from "../intents.ts";
import type { SkillLedger } from "../skill-ledger.ts";

/** All that a plan is made from. */
export interface Situation {
  now: string;
  rules: Rules;
  skillLedger: SkillLedger;
  wiki: Lookups;
  gate: GateCheck;
  /** The patterns that agents have voted harmful. */
  flagged?: ReadonlySet<string>;
  skills: ReadonlyMap<string, TipSkill>;
  openBranches: ReadonlySet<string>;
}

export function hasOpenProposal({ openBranches }: Situation, skill: string): boolean {
  return openBranches.has(proposalBranch("publish", skill));
}
