import { validate, WikiSkillError } from "../../model/errors.ts";
import { absoluteRemote, withoutCredentials } from "../../model/remote.ts";
import { preferences } from "../../model/settings.ts";
import { siteOf } from "../approval/connection.ts";
import { discoverApi } from "../team/discovery.ts";
import type { ActionReport } from "./action-summary.ts";
import { runAction } from "./run-action.ts";

/** One run of the Action's work, outside GitHub's runner. It keeps nothing between runs. */
export async function runBot(
  env: NodeJS.ProcessEnv,
  typed: string,
  givenApi?: string,
): Promise<ActionReport> {
  const token = env.WIKISKILL_TOKEN?.trim();
  if (!token) throw new WikiSkillError("no-token", "Set WIKISKILL_TOKEN to a token of the bot's account.");
  const remote = absoluteRemote(typed);
  const { apiUrl, doubt } = givenApi
    ? { apiUrl: validate(preferences.shape.apiUrl, givenApi, "--api-url"), doubt: undefined }
    : await discoverApi(remote, env);
  const site = siteOf({ remote, apiUrl });
  if (!site)
    throw new WikiSkillError(
      "refused",
      `${withoutCredentials(remote)} is not known to be on Gitea or GitHub${doubt ? `: ${doubt}` : ""}. If it is, give its API with --api-url.`,
    );
  return runAction({ env, token, remote, site }, [], "");
}
