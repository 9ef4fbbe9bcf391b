import { accountOf } from "../../agents/profiles.ts";
import type { AgentName } from "../../model/agents.ts";
import { messageOf } from "../../model/errors.ts";
import { count } from "../../model/text.ts";
import type { Needs } from "../machine/machine.ts";
import { restrictable } from "../reflection/headless-reviewer.ts";
import { hasReachedLimit } from "../reflection/spending.ts";
import type { Finding } from "./findings.ts";
import { fail, fine, warn } from "./findings.ts";

/** Why the reviewer does not get on in this agent, if it does not. */
export async function checkReviewer(
  machine: Needs<"options" | "settings" | "state">,
  agent: AgentName,
): Promise<Finding> {
  const { reflections } = machine.state;
  const { env } = machine.options;
  const { problem, testedOn, lastRuns } = await reflections.state.read();
  const { at, failure } = lastRuns[agent] ?? {};
  const files = await reflections.of(agent).jobs();
  const jobs = await Promise.all(files.map((file) => file.read().catch(() => undefined)));
  const waiting = `${count(jobs.length, "review waits", "reviews wait")}.`;

  if (agent === "dsh" && problem) return fail(problem);
  const obstacle =
    agent === "dsh" ? undefined : await restrictable(agent, env).then(() => undefined, messageOf);
  if (obstacle)
    return fail(`${obstacle} ${waiting}`, `Install it, or run \`wikiskill reviewer off ${agent}\`.`);
  if (failure && jobs.length > 0)
    return fail(
      `Its last review failed at ${at}: ${failure.replace(/[.!?]?$/, (end) => end || ".")} ${waiting}`,
      `See that ${agent} is logged in and within its quota. Its next session tries again.`,
    );
  if (jobs.length > 0 && (await hasReachedLimit(machine)))
    return warn(`It has reached today's limit. ${waiting}`, "Wait until tomorrow, or raise reviewsPerDay.");
  if (jobs.some((job) => job && job.account !== accountOf(agent, env)))
    return fine(
      `${waiting} Some are for another profile or server of ${agent}, and run with its next session.`,
    );
  if (agent === "dsh")
    return fine(testedOn ? `It works on ${testedOn}.` : "It tests itself at DSH's next session.");
  return fine(at ? `It last ran at ${at}.` : "No session has needed it yet.");
}
