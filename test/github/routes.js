// The REST routes that WikiSkill calls. A handler returns only what matters; openapi.js adds the rest.
import { Refusal } from "./repository.js";
import { USERS } from "./users.js";

const REPO = "/repos/{owner}/{repo}";
const account = (user) => (user ? { login: user.login, id: user.id, type: user.type } : null);

function pullReply(pull, origin) {
  const side = (ref, sha) => ({ ref, sha, repo: { id: 1, full_name: "acme/experience" } });
  return {
    number: pull.number,
    html_url: `${origin}/acme/experience/pull/${pull.number}`,
    state: pull.state,
    title: pull.title,
    body: pull.body,
    user: account(pull.user),
    head: side(pull.branch, pull.head),
    base: side(pull.baseBranch, pull.base),
    created_at: pull.createdAt,
    closed_at: pull.state === "closed" ? pull.closedAt : null,
    merged_at: pull.mergedBy ? pull.closedAt : null,
    // Until the merge, GitHub puts a trial merge here.
    merge_commit_sha: pull.mergeCommit ?? "f".repeat(40),
  };
}

const wholePull = (pull, origin) => ({
  ...pullReply(pull, origin),
  merged: Boolean(pull.mergedBy),
  merged_by: account(pull.mergedBy),
});

function find(repo, { pull_number }) {
  const pull = repo.pulls[pull_number - 1];
  if (!pull) throw new Refusal(404, "Not Found");
  return pull;
}

export const ROUTES = {
  "GET /meta": () => ({ verifiable_password_authentication: false }),
  "GET /user": ({ user }) => {
    if (user?.type !== "User") throw new Refusal(user ? 403 : 401, "Resource not accessible by integration");
    return { ...account(user), user_view_type: "public" };
  },
  "GET /user/{account_id}": ({ params }) => {
    const found = Object.values(USERS).find(({ id }) => id === Number(params.account_id));
    if (!found) throw new Refusal(404, "Not Found");
    return { ...account(found), user_view_type: "public" };
  },
  [`GET ${REPO}`]: ({ repo }) => ({
    id: 1,
    private: repo.isPrivate,
    default_branch: repo.defaultBranch,
    topics: repo.topics,
    allow_squash_merge: true,
  }),
  [`GET ${REPO}/pulls`]: ({ repo, query: { state = "open", base, head }, origin }) =>
    repo.pulls
      .filter(
        (pull) =>
          [pull.state, "all"].includes(state) &&
          (!base || pull.baseBranch === base) &&
          (!head || `acme:${pull.branch}` === head),
      )
      .map((pull) => pullReply(pull, origin))
      .reverse(),
  [`POST ${REPO}/pulls`]: ({ repo, user, body, origin }) => wholePull(repo.open(user, body), origin),
  [`GET ${REPO}/pulls/{pull_number}`]: ({ repo, params, origin }) => wholePull(find(repo, params), origin),
  [`PATCH ${REPO}/pulls/{pull_number}`]: ({ repo, params, body: { state, ...text }, origin }) => {
    const pull = Object.assign(find(repo, params), text);
    if (state === "closed") repo.close(pull);
    return wholePull(pull, origin);
  },
  [`POST ${REPO}/pulls/{pull_number}/reviews`]: ({ repo, params, user }) => {
    const pull = find(repo, params);
    if (pull.user === user)
      throw new Refusal(422, "Unprocessable Entity", ["Can not approve your own pull request"]);
    pull.approvals.push(user.login);
    return { state: "APPROVED" };
  },
  [`POST ${REPO}/pulls/{pull_number}/requested_reviewers`]: ({ repo, params, body, origin }) => {
    const pull = find(repo, params);
    if (!body.reviewers.every((login) => USERS[login.toLowerCase()]))
      throw new Refusal(422, "Reviews may only be requested from collaborators.");
    pull.requested = [...(pull.requested ?? []), ...body.reviewers];
    return pullReply(pull, origin);
  },
  [`PUT ${REPO}/pulls/{pull_number}/merge`]: ({ repo, params, user, body }) => {
    const pull = find(repo, params);
    if (body.sha && body.sha !== pull.head)
      throw new Refusal(409, "Head branch was modified. Review and try the merge again.");
    return { merged: true, sha: repo.merge(pull, user, body.merge_method) };
  },

  [`GET ${REPO}/activity`]: ({ repo, query: { ref, activity_type: type, direction } }) => {
    const entries = repo.activity
      .filter((entry) => (!ref || entry.ref === ref) && (!type || entry.activity_type === type))
      .map((entry) => ({ ...entry, actor: account(entry.actor) }));
    return direction === "asc" ? entries.reverse() : entries;
  },
  [`GET ${REPO}/rules/branches/{branch}`]: ({ repo, params }) => repo.rulesOf(params.branch),
  [`GET ${REPO}/actions/permissions/workflow`]: ({ repo, user }) => {
    if (!user.isAdmin) throw new Refusal(403, "Must have admin rights to Repository.");
    return { can_approve_pull_request_reviews: repo.actionsMayOpenPulls };
  },
  [`GET ${REPO}/actions/workflows/{workflow_id}`]: ({ repo }) => ({ state: repo.workflowState }),
  [`GET ${REPO}/actions/workflows/{workflow_id}/runs`]: ({ repo }) => ({
    total_count: repo.runs.length,
    workflow_runs: repo.runs,
  }),
};
