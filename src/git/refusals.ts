import { distinct } from "../model/collections.ts";
import { WikiSkillError } from "../model/errors.ts";
import { withoutCredentials } from "../model/remote.ts";
import { complaintIn } from "./run.ts";

/** Why a server refused a push. Only `content` and `unknown` may concern some commits and not others. */
export type RefusalCause = "access" | "email" | "signature" | "protection" | "content" | "unknown";

/** The first that matches the server's words names the cause, and gives the way out. */
const CAUSES: readonly [RefusalCause, RegExp, advice: string][] = [
  [
    "email",
    /GH007|private email|(author|committer).{0,20}email/i,
    "Set user.email, with `git config --global`, to an address that the server accepts, such as your noreply one. The next sync uses it.",
  ],
  [
    "content",
    /push protection|secret (scanning|detected)|contain secrets|GH009/i,
    "The server takes something in it for a secret. If it is one, revoke it and run `wikiskill purge`; if not, allow it on the server and sync again.",
  ],
  [
    "content",
    /GH001|exceeds|too (large|big)|HTTP 413|error: 413|size limit/i,
    "It is over the server's size limit. Have that raised and sync again, or drop it with `wikiskill purge`.",
  ],
  [
    "signature",
    /signature|signed commit/i,
    "WikiSkill does not sign its commits. Lift that rule from this branch, or set knowledgeBranch in the policy to one without it.",
  ],
  [
    "protection",
    /GH006|protected branch|pull request|status check/i,
    "The branch is protected, so records need a branch of their own: set knowledgeBranch in the policy.",
  ],
  [
    "access",
    /returned error: 403|Permission to \S+ denied|marked as read only/,
    "Ask for write access. Your records wait here.",
  ],
];
const LINES_QUOTED = 14;

export class PushRefused extends WikiSkillError {
  readonly why: RefusalCause;

  constructor(url: string, branch: string, said: string) {
    const [why = "unknown", , advice = "Ask the server's administrator about that. Nothing is lost."] =
      CAUSES.find(([, words]) => words.test(said)) ?? [];
    super("push-refused", `${withoutCredentials(url)} refused a push to ${branch}: ${said}. ${advice}`);
    this.why = why;
  }
}

/** What the server said against a push, or undefined if the push did not get as far as being refused. */
export function refusalIn(rejection: string | undefined, stderr: string): string | undefined {
  const remoteLines = [...withoutCredentials(stderr).matchAll(/^remote: +(.*\p{L}.*?)\s*$/gmu)]
    .map(([, line = ""]) => line.replace(/[—–-]{3,}/g, "").trim())
    .filter((line) => !/\d+% \(|^(Enumerating|Counting|Total) /.test(line));
  const said = remoteLines.length > 0 ? remoteLines.slice(0, LINES_QUOTED).join(" ") : complaintIn(stderr);
  const isRefusal =
    rejection !== undefined ||
    /returned error: 4(03|13)|HTTP 413|Permission to \S+ denied|marked as read only|exceeds maximum/.test(
      stderr,
    );
  const status = /returned error: 4\d\d/.exec(stderr)?.[0];
  return isRefusal ? distinct([said.replace(/\.$/, ""), rejection ?? status]).join(" ") : undefined;
}
