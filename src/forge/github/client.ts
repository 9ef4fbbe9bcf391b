import type { Octokit } from "@octokit/rest";
import { fieldsOf } from "../../model/collections.ts";
import { messageOf, WikiSkillError } from "../../model/errors.ts";

export const PULL_REQUEST_SETTING =
  'Settings > Actions > General > "Allow GitHub Actions to create and approve pull requests"';

export interface Client {
  octokit: Octokit;
  repo: { owner: string; repo: string };
}

/** Why GitHub did not do as asked. It says so only in words, so those are read once, here. */
type Fault =
  | "no-answer"
  | "bot-not-permitted"
  | "rate-limit"
  | "bad-token"
  | "hidden"
  | "exists"
  | "own-pull"
  | "conflict"
  | "other";

export class GitHubError extends WikiSkillError {
  readonly fault: Fault;

  constructor(cause: unknown) {
    const { status } = fieldsOf(fieldsOf(cause).response);
    const detail = messageOf(cause)
      .replace(/ - https:\S+/, "")
      .slice(0, 300);
    const fault = faultOf(status, detail);
    super("github-failed", explain(fault, `GitHub answered ${status} (${detail}).`, detail), { cause });
    this.fault = fault;
  }
}

export function isFault(error: unknown, ...faults: Fault[]): boolean {
  return error instanceof GitHubError && faults.includes(error.fault);
}

/** Turns "you may not see that" into undefined. Any other fault still throws. */
export function unlessHidden(error: unknown): undefined {
  if (isFault(error, "hidden", "bad-token")) return undefined;
  throw error;
}

function faultOf(status: unknown, detail: string): Fault {
  if (status === undefined) return "no-answer";
  if (/not permitted to create or approve pull requests/.test(detail)) return "bot-not-permitted";
  if (status === 429 || /rate limit/i.test(detail)) return "rate-limit";
  if (status === 401) return "bad-token";
  if (status === 403 || status === 404) return "hidden";
  if (/approve your own/.test(detail)) return "own-pull";
  if (status === 409) return "conflict";
  return /already exists/.test(detail) ? "exists" : "other";
}

function explain(fault: Fault, answer: string, detail: string): string {
  switch (fault) {
    case "no-answer":
      return `GitHub's API did not answer (${detail}).`;
    case "bot-not-permitted":
      return `The Action may not open pull requests. Switch on ${PULL_REQUEST_SETTING}, for the organisation too.`;
    case "rate-limit":
      return "GitHub's rate limit is used up. Try again later.";
    case "bad-token":
      return "GitHub refused the token (401). Renew it, or run `gh auth login`.";
    case "hidden":
      return `${answer} The token needs access to this repository's contents and pull requests.`;
    default:
      return answer;
  }
}
