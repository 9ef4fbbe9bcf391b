import { retry } from "@octokit/plugin-retry";
import { throttling } from "@octokit/plugin-throttling";
import { Octokit } from "@octokit/rest";
import { VERSION } from "../../model/version.ts";
import { request } from "../../system/http.ts";
import type { ConnectOptions } from "../forge.ts";
import type { GitHubAddress } from "./address.ts";
import { type Client, GitHubError } from "./client.ts";

/** The next version drops `merge_commit_sha`, which proofs need. */
const API_VERSION = "2022-11-28";
const RATE_LIMIT_RETRIES = 2;

const PacedOctokit = Octokit.plugin(throttling, retry);

export function connect(
  { apiUrl, owner, repo }: Omit<GitHubAddress, "host">,
  options: ConnectOptions,
): Client {
  const shouldWait = (seconds: number, _request: unknown, _octokit: unknown, retries: number): boolean =>
    seconds <= options.patienceSeconds && retries < RATE_LIMIT_RETRIES;
  const timedFetch = (url: string, init: object): Promise<Response> =>
    request(url, { ...init, signal: options.signal }, options.timeoutSeconds * 1000);
  const quiet = (): void => {};
  const octokit = new PacedOctokit({
    auth: options.token,
    baseUrl: apiUrl,
    userAgent: `wikiskill/${VERSION}`,
    request: { fetch: timedFetch },
    log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
    throttle: { onRateLimit: shouldWait, onSecondaryRateLimit: shouldWait },
    retry: {
      retries: options.patienceSeconds > 0 ? 3 : 1,
      doNotRetry: [400, 401, 403, 404, 405, 409, 410, 422, 429],
    },
  });
  octokit.hook.before("request", ({ headers }) => {
    headers["x-github-api-version"] = API_VERSION;
  });
  octokit.hook.error("request", (error) => {
    throw new GitHubError(error);
  });
  return { octokit, repo: { owner, repo } };
}
