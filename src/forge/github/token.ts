import { run } from "../../system/process.ts";
import { isCloud } from "./address.ts";

const GH_TIMEOUT_MS = 5000;

/** As with gh, GH_TOKEN and GITHUB_TOKEN are for GitHub's own hosts, and are never sent to another. */
export async function findToken(env: NodeJS.ProcessEnv, host: string): Promise<string | undefined> {
  const forHost = isCloud(host)
    ? env.GH_TOKEN || env.GITHUB_TOKEN
    : env.GH_ENTERPRISE_TOKEN || env.GITHUB_ENTERPRISE_TOKEN;
  const given = env.WIKISKILL_TOKEN || env.WIKISKILL_GITHUB_TOKEN || forHost;
  if (given) return given.trim();
  const gh = await run("gh", ["auth", "token", "--hostname", host], { env, silenceMs: GH_TIMEOUT_MS }).catch(
    () => undefined,
  );
  return gh?.code === 0 ? gh.stdout.toString().trim() || undefined : undefined;
}
