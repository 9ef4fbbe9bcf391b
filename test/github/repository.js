// One repository of the stand-in: a real bare git repository, its pull requests and its activity log.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const ZERO = "0".repeat(40);

export class Refusal extends Error {
  constructor(status, message, errors) {
    super(message);
    this.reply = { status, body: { message, errors } };
  }
}

export class Repository {
  pulls = [];
  activity = [];
  isPrivate = true;
  actionsMayOpenPulls = true;
  workflowState = "active";
  runs = [];
  topics = [];
  #bypass = new Map();
  daysAhead = 0;
  #rules = new Map();

  constructor(root, env) {
    this.root = root;
    this.dir = join(root, "acme", "experience.git");
    this.env = env;
    execFileSync("git", ["init", "--quiet", "--bare", "--initial-branch=main", this.dir], { env });
    this.git("config", "http.receivepack", "true");
    this.git("config", "receive.fsckObjects", "true");
    this.git("config", "receive.hideRefs", "refs/pull");
  }

  git(...args) {
    return execFileSync("git", ["-C", this.dir, ...args], {
      env: this.env,
      encoding: "utf8",
      stdio: "pipe",
      maxBuffer: 1 << 28,
    }).trimEnd();
  }

  get defaultBranch() {
    return this.git("symbolic-ref", "--short", "HEAD");
  }

  /** As on GitHub, open pull requests follow the branch, and finished ones keep its old name. */
  renameDefaultBranch(name) {
    const old = this.defaultBranch;
    this.git("branch", "--move", old, name);
    for (const pull of this.pulls)
      if (pull.state === "open" && pull.baseBranch === old) pull.baseBranch = name;
  }

  branches() {
    const lines = this.git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads").split(
      "\n",
    );
    return new Map(lines.filter(Boolean).map((line) => line.split(" ")));
  }

  read(path, ref = "main") {
    return this.git("show", `${ref}:${path}`);
  }

  files(folder, ref = "main") {
    return this.git("ls-tree", "-r", "--name-only", ref, "--", folder).split("\n").filter(Boolean);
  }

  /** A file's folder, or nothing, as a commit has it. */
  treeAt(commit, path) {
    return this.git("ls-tree", commit, path).split(/\s/)[2];
  }

  rulesOf(branch) {
    return this.#rules.get(branch) ?? [];
  }

  /** Of a ruleset, only "pull requests required" is enforced. */
  importRuleset({ conditions, rules, bypass_actors: bypass = [] }) {
    for (const ref of conditions.ref_name.include) this.#bypass.set(ref.replace("refs/heads/", ""), bypass);
    for (const ref of conditions.ref_name.include) this.#rules.set(ref.replace("refs/heads/", ""), rules);
    const guarded = [...this.#rules].filter(([, all]) => all.some(({ type }) => type === "pull_request"));
    const tests = guarded.map(
      ([branch]) =>
        `[ "$1" != refs/heads/${branch} ] || { echo "GH013: Changes must be made through a pull request"; exit 1; }`,
    );
    writeFileSync(join(this.dir, "hooks", "update"), `#!/bin/sh\n${tests.join("\n")}\n`, { mode: 0o755 });
  }

  /** Logs what a push did, and follows GitHub in marking a pull request merged once its head is on the base. */
  notePush(before, actor, type = "push") {
    const after = this.branches();
    for (const branch of new Set([...before.keys(), ...after.keys()])) {
      const [from = ZERO, to = ZERO] = [before.get(branch), after.get(branch)];
      if (from === to) continue;
      const kind =
        from === ZERO
          ? "branch_creation"
          : to === ZERO
            ? "branch_deletion"
            : this.#contains(to, from)
              ? type
              : "force_push";
      this.activity.unshift({
        ref: `refs/heads/${branch}`,
        before: from,
        after: to,
        activity_type: kind,
        actor,
        timestamp: this.#now(),
      });
    }
    for (const pull of this.pulls.filter(({ state }) => state === "open")) {
      const head = after.get(pull.branch);
      if (head && head !== pull.head) this.#follow(pull, head);
      if (!head) this.close(pull);
      else if (this.#contains(after.get(pull.baseBranch), head)) this.#markMerged(pull, actor, head);
    }
  }

  open(user, { head: branch, base: baseBranch = this.defaultBranch, title = "A change", body = "" }) {
    if (user.login === "github-actions[bot]" && !this.actionsMayOpenPulls) {
      throw new Refusal(403, "GitHub Actions is not permitted to create or approve pull requests.");
    }
    const invalid = (message) =>
      new Refusal(422, "Validation Failed", [{ resource: "PullRequest", code: "custom", message }]);
    const branches = this.branches();
    if (body.length > 65_536) throw invalid("body is too long (maximum is 65536 characters)");
    if (this.pulls.some((pull) => pull.branch === branch && pull.state === "open"))
      throw invalid(`A pull request already exists for acme:${branch}.`);
    if (!branches.has(branch) || this.#contains(branches.get(baseBranch), branches.get(branch)))
      throw invalid(`No commits between ${baseBranch} and ${branch}`);
    const pull = {
      number: this.pulls.length + 1,
      state: "open",
      user,
      branch,
      baseBranch,
      title,
      body,
      createdAt: this.#now(),
      approvals: [],
    };
    this.#follow(pull, branches.get(branch));
    this.pulls.push(pull);
    return pull;
  }

  close(pull) {
    Object.assign(pull, { state: "closed", closedAt: this.#now() });
  }

  /** The merge button. */
  merge(pull, user, method = "squash") {
    const needsApproval = this.rulesOf(pull.baseBranch).some(({ type }) => type === "pull_request");
    const isApproved = pull.approvals.some((login) => login !== pull.user.login);
    const mayBypass =
      user.isAdmin &&
      this.#bypass
        .get(pull.baseBranch)
        ?.some(({ actor_type: type, actor_id: id }) => type === "RepositoryRole" && id === 5);
    if (pull.state !== "open" || (needsApproval && !isApproved && !mayBypass))
      throw new Refusal(405, "Pull Request is not mergeable");
    const before = this.branches();
    const base = before.get(pull.baseBranch);
    const work = mkdtempSync(join(this.root, "merge-"));
    const git = (...args) =>
      this.git("-C", work, "-c", `user.name=${user.login}`, "-c", "user.email=web@example.invalid", ...args);
    try {
      this.git("worktree", "add", "--quiet", "--detach", work, base);
      if (method === "merge") git("merge", "--no-ff", "-m", `Merge pull request #${pull.number}`, pull.head);
      // No button does this. Gitea showed that a forge can name such a commit as a merge.
      if (method === "ours") git("merge", "--strategy=ours", "-m", "Take nothing", pull.head);
      if (method === "rebase") git("cherry-pick", `${base}..${pull.head}`);
      if (method === "squash") {
        git("merge", "--squash", pull.head);
        git("commit", "--allow-empty", "-m", `${pull.title} (#${pull.number})`);
      }
      const commit = git("rev-parse", "HEAD");
      this.git("update-ref", `refs/heads/${pull.baseBranch}`, commit, base);
      this.#markMerged(pull, user, commit);
      this.notePush(before, user, "pr_merge");
      return commit;
    } finally {
      rmSync(work, { recursive: true, force: true });
      this.git("worktree", "prune");
    }
  }

  #now() {
    return new Date(Date.now() + this.daysAhead * 86_400_000).toISOString().replace(/\.\d+/, "");
  }

  #follow(pull, head) {
    Object.assign(pull, { head, base: this.branches().get(pull.baseBranch) });
    this.git("update-ref", `refs/pull/${pull.number}/head`, head);
  }

  #markMerged(pull, user, commit) {
    this.close(pull);

    Object.assign(pull, { mergedBy: user, mergeCommit: commit });
  }

  #contains(tip, commit) {
    try {
      this.git("merge-base", "--is-ancestor", commit, tip);
      return true;
    } catch {
      return false;
    }
  }
}
