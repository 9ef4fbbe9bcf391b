import { mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { GitHub, tokenOf, USERS } from "../github/server.js";
import { passingTheGate } from "./lessons.js";
import { Machine } from "./machine.js";
import { cleanEnv, PROJECT, run } from "./programs.js";

/** A scratch folder with machines and, on request, a GitHub. Nothing in it reaches beyond loopback. */
export class World {
  dir = realpathSync(mkdtempSync(join(tmpdir(), "wikiskill-test-")));
  /** Added to the environment of every machine and of the Action. */
  env = {};

  machine(name, options) {
    const machine = new Machine(join(this.dir, name), name, options);
    Object.assign(machine.env, this.env);
    return machine;
  }

  async bareRemote() {
    const path = join(this.dir, "remotes", "team", "experience.git");
    await run("git", ["init", "--quiet", "--bare", "--initial-branch=main", path], {
      env: cleanEnv(join(this.dir, "remotes")),
    });
    return path;
  }

  async startGitHub(tls) {
    this.github = await GitHub.start(join(this.dir, "github"), cleanEnv(join(this.dir, "github")), tls);
    return this.github;
  }

  /** Alice has set the repository up. With `lessons`, she has recorded and pushed them too. */
  async team({ lessons, flags = [] } = {}) {
    const github = await this.startGitHub();
    const alice = this.machine("alice");
    const setUp = await alice.json("init", "--remote", github.url, ...flags);
    if (lessons) {
      await alice.record(lessons);
      await alice.json("sync");
    }
    return { github, repo: github.repo, alice, setUp };
  }

  /** A team whose Action has opened pull request 1, for wikiskill-stale-lockfile. */
  async teamWithProposal(options) {
    const team = await this.team({ lessons: passingTheGate(), ...options });
    await this.action();
    return { ...team, pull: team.repo.pulls[0] };
  }

  async teamWithSkill(method) {
    const team = await this.teamWithProposal();
    team.repo.merge(team.pull, USERS.alice, method);
    await team.alice.json("sync");
    return team;
  }

  async joined(name, options) {
    const machine = this.machine(name, options);
    await machine.json("init", "--remote", this.github.url);
    return machine;
  }

  /** Runs the built action as the runner would: a process, given only variables. */
  async tryAction(variables = {}, program = PROJECT) {
    const runner = join(this.dir, "runner");
    const [summary, outputs] = [join(runner, "summary.md"), join(runner, "outputs")];
    const env = {
      ...cleanEnv(runner),
      ...this.env,
      INPUT_TOKEN: tokenOf("actions"),
      GITHUB_REPOSITORY: "acme/experience",
      GITHUB_SERVER_URL: this.github.origin,
      GITHUB_API_URL: this.github.apiUrl,
      GITHUB_STEP_SUMMARY: summary,
      GITHUB_OUTPUT: outputs,
      ...variables,
    };
    for (const file of [summary, outputs]) writeFileSync(file, "");
    const result = await run(process.execPath, [join(program, "action", "dist", "index.mjs")], {
      env,
      cwd: runner,
    });
    this.github.repo.runs.unshift({
      conclusion: result.code === 0 ? "success" : "failure",
      html_url: `${this.github.origin}/acme/experience/actions`,
    });
    return { ...result, summary: readFileSync(summary, "utf8"), outputs: readFileSync(outputs, "utf8") };
  }

  async action(variables, program) {
    const result = await this.tryAction(variables, program);
    if (result.code !== 0) throw new Error(`The Action failed:\n${result.stdout}\n${result.stderr}`);
    return result;
  }

  async end() {
    await this.github?.stop();
    // A background worker may still be writing. Unlike `rmSync`, this lists the folder anew when it retries.
    await rm(this.dir, { recursive: true, force: true, maxRetries: 10 });
    if (this.github?.violations.length > 0) throw new Error(this.github.violations.join("\n"));
  }
}
