// The reviewer spends the user's tokens, so it runs only in the agents that they have named.

import { AGENT } from "../../agents/all.ts";
import type { SetupAgent } from "../../model/agents.ts";
import { SETUP_AGENTS } from "../../model/agents.ts";
import { distinct } from "../../model/collections.ts";
import { invalidInput, WikiSkillError } from "../../model/errors.ts";
import { count } from "../../model/text.ts";
import { roughly, tokensFor } from "../../rules/reflection/cost.ts";
import type { Needs } from "../machine/machine.ts";
import { isReviewed } from "../sessions/trail.ts";
import type { ReviewerStatus } from "./spending.ts";
import { reviewerStatus } from "./spending.ts";

export type Switched = ReviewerStatus & { ok: true };

export function canReview(agent: SetupAgent): boolean {
  return agent === "dsh" || AGENT[agent].reviewer !== undefined;
}

/** Of these agents, those in which it could be switched on. */
export function yetToAgree(machine: Needs<"settings">, agents: readonly SetupAgent[]): SetupAgent[] {
  return agents.filter((agent) => canReview(agent) && !isReviewed(machine, agent));
}

/** What a person agrees to. */
export function termsOf(machine: Needs<"settings">): string {
  const { reviewsPerDay } = machine.settings();
  return (
    "When a session gets past a failure, or you correct it, and no lesson is recorded, the reviewer has that same agent " +
    "read the redacted passages in the background and record one. It can run no command and write no file.\n" +
    `It spends your tokens: ${roughly(tokensFor())} a review, and at most ${count(reviewsPerDay, "review")} a day (reviewsPerDay).`
  );
}

/** With no agent named, in those that have been connected. */
export async function switchReviewerOn(
  machine: Needs<"settings" | "state" | "store">,
  named: readonly SetupAgent[],
): Promise<Switched> {
  const { connections, settings } = machine.state;
  const unfit = named.find((agent) => !canReview(agent));
  if (unfit)
    throw new WikiSkillError("refused", `The reviewer does not run in ${unfit}. docs/reviewer.md says why.`);
  const connected = SETUP_AGENTS.filter(
    (agent) => connections.isSetUp(agent) || (agent !== "dsh" && connections.lastRun(agent)),
  );
  const agents: readonly SetupAgent[] = named.length > 0 ? named : connected.filter(canReview);
  if (agents.length === 0) throw invalidInput("No agent is connected. Run `wikiskill setup`, or name one.");

  await machine.store.create();
  await settings.update(({ reviewAgents = [] }) => ({
    reviewAgents: distinct<string>([...reviewAgents, ...agents.filter((agent) => agent !== "dsh")]),
    ...(agents.includes("dsh") && { reviewEnabled: true }),
  }));
  return { ok: true, ...(await reviewerStatus(machine)) };
}

/** With no agent named, in all. The passages that were kept for it are deleted. */
export async function switchReviewerOff(
  machine: Needs<"settings" | "state">,
  named: readonly SetupAgent[],
): Promise<Switched> {
  const agents = (named.length > 0 ? named : SETUP_AGENTS).filter((agent) => isReviewed(machine, agent));
  if (agents.length > 0)
    await machine.state.settings.update(({ reviewAgents = [] }) => ({
      reviewAgents: reviewAgents.filter((name) => !agents.some((agent) => agent === name)),
      ...(agents.includes("dsh") && { reviewEnabled: undefined }),
    }));
  for (const agent of agents) await machine.state.reflections.of(agent).empty();
  return { ok: true, ...(await reviewerStatus(machine)) };
}
