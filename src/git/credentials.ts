import type { Repo } from "./run.ts";
import { git } from "./run.ts";

/** git runs this in a shell each time, so the token itself is never written down. */
const HELPER = `!f() { test -z "$WIKISKILL_TOKEN" || printf 'username=x-access-token\\npassword=%s\\n' "$WIKISKILL_TOKEN"; }; f`;

/** Has this repository sign in to one server with WIKISKILL_TOKEN. */
export async function takeTokenFromEnvironment(repo: Repo, origin: string): Promise<void> {
  const key = `credential.${origin}.helper`;
  // The empty value sets the machine's other helpers aside. Their token is often for the project alone.
  await git(repo, ["config", "--replace-all", key, ""]);
  await git(repo, ["config", "--add", key, HELPER]);
}
