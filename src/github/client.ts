import { retry } from "@octokit/plugin-retry";
import { throttling } from "@octokit/plugin-throttling";
import { Octokit } from "@octokit/rest";
import { messageOf, WikiSkillError } from "../model/errors.ts";
import { VERSION } from "../model/version.ts";
import type { GitHubAddress } from "./address.ts";

/** The next version drops `merge_commit_sha`, which proofs need. */
const API_VERSION = "2022-11-28";
const RATE_LIMIT_RETRIES = 2;

export const PULL_REQUEST_SETTING =
  'Settings > Actions > General > "Allow GitHub Actions to create and approve pull requests"';

export interface ClientOptions {
  token?: string;
  timeoutSeconds: number;
  /** The longest rate limit worth waiting out. */
  patienceSeconds: number;
  signal?: AbortSignal;
}

export interface Client {
  octokit: Octokit;
  repo: { owner: string; repo: string };
}

const PacedOctokit = Octokit.plugin(throttling, retry);

export function connect(
  { apiUrl, owner, repo }: Omit<GitHubAddress, "host">,
  options: ClientOptions,
): Client {
  const shouldWait = (seconds: number, _request: unknown, _octokit: unknown, retries: number): boolean =>
    seconds <= options.patienceSeconds && retries < RATE_LIMIT_RETRIES;
  const timedFetch: typeof fetch = (url, init) => {
    const timeout = AbortSignal.timeout(options.timeoutSeconds * 1000);
    return fetch(url, {
      ...init,
      signal: options.signal ? AbortSignal.any([timeout, options.signal]) : timeout,
    });
  };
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
  octokit.hook.before("request", (request) => {
    request.headers["x-github-api-version"] = API_VERSION;
  });
  octokit.hook.error("request", (error) => {
    throw new GitHubError(error);
  });
  return { octokit, repo: { owner, repo } };
}

export class GitHubError extends WikiSkillError {
  /** Absent when GitHub did not answer. */
  readonly status: number | undefined;

  constructor(cause: unknown) {
    const status: number | undefined = Object(cause).response?.status;
    super(
      "github-failed",
      explain(
        status,
        messageOf(cause)
          .replace(/ - https:\S+/, "")
          .slice(0, 300),
      ),
      { cause },
    );
    this.status = status;
  }
}

/** Turns "you may not see that" into undefined. Any other fault still throws. */
export function unlessHidden(error: unknown): undefined {
  const isHidden = error instanceof GitHubError && [401, 403, 404].includes(error.status ?? 0);
  if (isHidden && !/rate limit/i.test(error.message)) return undefined;
  throw error;
}

function explain(status: number | undefined, detail: string): string {
  if (status === undefined) return `GitHub's API did not answer (${detail}).`;
  if (/not permitted to create or approve pull requests/.test(detail)) {
    return `The Action may not open pull requests. Switch on ${PULL_REQUEST_SETTING}, for the organisation too.`;
  }
  if (status === 429 || /rate limit/i.test(detail)) return "GitHub's rate limit is used up. Try again later.";
  if (status === 401) return "GitHub refused the token (401). Renew it, or run `gh auth login`.";
  if (status === 403 || status === 404) {
    return `GitHub answered ${status} (${detail}). The token needs access to this repository's contents and pull requests.`;
  }
  return `GitHub answered ${status} (${detail}).`;
}
