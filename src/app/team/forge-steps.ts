import { PATHS } from "../../model/layout.ts";
import type { Policy } from "../../model/policy.ts";
import { formatJson } from "../../model/text.ts";
import { sameLogin } from "../../rules/approval/reviewers.ts";
import type { Team } from "../approval/connection.ts";
import { proposeRuleChange } from "../approval/rule-change.ts";
import type { Machine, Needs } from "../machine/machine.ts";
import type { InitRequest } from "./join.ts";
import { firstPolicy } from "./join.ts";

export interface ForgeSteps {
  /** What a person still has to do. */
  steps: string[];
  /** Branch rules for them to apply. */
  rulesets?: object[];
}

/** Does what `init` was asked to do on the forge itself, and says what is left for a person. */
export async function stepsOnForge(
  machine: Machine,
  team: Team,
  request: InitRequest,
  created: boolean,
): Promise<ForgeSteps> {
  const { site, forge, skillsBranch } = team;
  if (!site) return { steps: [] };
  const { policy: inForce } = await machine.knowledge.rules();
  const addsBot =
    request.bot !== undefined &&
    (!sameLogin(request.bot, inForce.bot) || (site.name === "Gitea" && inForce.reviewers.length === 0));
  const policy = addsBot ? await policyWithBot(team, request, inForce) : inForce;
  const logins =
    (await forge?.loginsOf(policy.reviewers).catch(() => undefined)) ?? policy.reviewers.map(String);

  const steps = [
    ...(addsBot ? await proposeBot(machine, policy, inForce) : []),
    ...(created || addsBot ? [...site.setupSteps(policy), reviewersStep(logins)] : []),
  ];
  const wantsRules = site.protectsByPath
    ? created || addsBot || request.protected
    : request.protected && policy.knowledgeBranch;
  if (!wantsRules) return { steps };

  const rulesets = site.protections(skillsBranch, policy, logins);
  if (!site.protectsByPath)
    return { steps: [...steps, "Import each ruleset below under Settings > Rules > Rulesets."], rulesets };
  const [rule] = rulesets;
  if (request.protected && rule && (await forge?.protect?.(rule)))
    return {
      steps: [
        ...steps,
        `Nothing to do for ${skillsBranch}: it now takes records, and only ${logins.join(", ")} can merge into it.`,
      ],
    };
  const how = request.protected
    ? "Gitea did not take it from this token, or has a rule for that branch already"
    : "`wikiskill init --protected` does that, with an administrator's token";
  return { steps: [...steps, `Add the rule below under Settings > Branches. ${how}.`], rulesets };
}

async function policyWithBot(team: Team, request: InitRequest, inForce: Policy): Promise<Policy> {
  const { bot, reviewers, runner } = await firstPolicy(team, request, []);
  return {
    ...inForce,
    bot,
    runner: runner ?? inForce.runner,
    compiler: "action",
    reviewers: inForce.reviewers.length > 0 ? inForce.reviewers : reviewers,
  };
}

/** A team that was founded without a bot gets one as it would any other rule: by pull request. */
async function proposeBot(
  machine: Needs<"options" | "settings" | "identity" | "repo" | "state" | "store" | "progress">,
  policy: Policy,
  inForce: Policy,
): Promise<string[]> {
  const url = await proposeRuleChange(machine, {
    branch: "wikiskill/bot",
    title: `Let ${policy.bot} propose skills`,
    body: "This names the account whose pull requests can publish a skill, and the people who may merge them.",
    replace: async () => new Map([[PATHS.policy, { file: Buffer.from(formatJson(policy)) }]]),
  });
  const vouching = `The rules list no reviewer yet, so a maintainer or an administrator must also give the repository the topic wikiskill-approve-${url?.split("/").at(-1)}.`;
  return [
    `Merge ${url}.${inForce.reviewers.length === 0 ? ` ${vouching}` : ""}`,
    "Then run `wikiskill upgrade` for the workflow, and `wikiskill init` on every machine.",
  ];
}

function reviewersStep(logins: readonly string[]): string {
  return logins.length > 0
    ? `Only ${logins.join(", ")} can publish a skill. Add reviewers to ${PATHS.policy} by pull request.`
    : `No token named you, so any person with write access can publish a skill. List reviewers in ${PATHS.policy} by pull request.`;
}
