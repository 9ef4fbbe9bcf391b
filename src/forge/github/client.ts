import type { Octokit } from "@octokit/rest";
import { messageOf, WikiSkillError } from "../../model/errors.ts";

export const PULL_REQUEST_SETTING =
  'Settings > Actions > General > "Allow GitHub Actions to create and approve pull requests"';

export interface Client {
  octokit: Octokit;
  repo: { owner: string; repo: string };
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
