import { run } from "../../system/process.ts";

const GH_TIMEOUT_MS = 5000;

export async function findToken(env: NodeJS.ProcessEnv, host: string): Promise<string | undefined> {
  const given = env.WIKISKILL_GITHUB_TOKEN || env.GH_TOKEN || env.GITHUB_TOKEN;
  if (given) return given.trim();
  const gh = await run("gh", ["auth", "token", "--hostname", host], { env, silenceMs: GH_TIMEOUT_MS }).catch(
    () => undefined,
  );
  return (gh?.code === 0 && gh.stdout.toString().trim()) || undefined;
}
