import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { USERS } from "../github/server.js";
import { agains, lesson, passingTheGate, skillFile } from "../support/lessons.js";
import { daysAhead } from "../support/programs.js";
import { seeded } from "../support/random.js";
import { ApprovalModel } from "./approval-model.js";
import { assertHolds } from "./checks.js";

const NAMES = ["alice", "bob", "carol", "dave", "erin"];
const PATTERNS = ["stale-lockfile", "tar-not-gzip", "node-port-in-use", "fresh"];
const POLICY = ".github/wikiskill/policy.json";
const PUSH = /POST .*git-receive-pack/;

/** GitHub gives times in whole seconds, so the order of two events within one cannot be told. */
const nextSecond = () => sleep(1001 - (Date.now() % 1000));

/** Five machines and the Action, doing everything in a random order against real repositories. */
class Simulation {
  acknowledged = [];
  model = new ApprovalModel();
  /** Commits that the branch may be forced back to. Nothing could show a direct revert that a force push erased. */
  rewritable = [];
  offline = new Set();
  story = [];

  constructor(world, seed) {
    Object.assign(this, { world, random: seeded(seed) });
  }

  async start() {
    const { world, random } = this;
    this.github = await world.startGitHub();
    this.repo = this.github.repo;
    this.machines = NAMES.map((name) => world.machine(name, { user: name === "alice" ? name : "bob" }));
    for (const machine of this.machines) {
      Object.assign(machine.env, daysAhead(random.pick([0, 0.001, -0.001, 3, -400])));
      await machine.json("init", "--remote", this.github.url);
    }
    const [first] = this.machines;
    this.acknowledged.push(...(await first.record([...passingTheGate(), ...agains("tar-not-gzip", 3)])).ids);
    await first.json("sync");
    await world.action();
  }

  /** Each step with its weight. */
  steps = [
    [5, "record", (machine) => this.record(machine)],
    [3, "correct", (machine) => this.correct(machine)],
    [4, "sync", (machine) => this.sync(machine)],
    [1, "sync with two others", (machine) => this.syncTogether(machine)],
    [1, "push that fails", (machine) => this.disturbed(PUSH, { status: 500 }, () => machine.attempt("sync"))],
    [2, "push that loses its reply", (machine) => this.loseReply(machine)],
    [
      1,
      "sync with no API",
      (machine) => this.disturbed(/\/api\//, { status: 403 }, () => machine.attempt("sync")),
    ],
    [1, "go offline or online", (machine) => this.offline.delete(machine) || this.offline.add(machine)],
    [2, "the Action", () => this.world.action()],
    [
      1,
      "the Action loses a reply",
      () => this.disturbed(PUSH, { status: 502, late: true, times: 1 }, () => this.world.tryAction()),
    ],
    [3, "a reviewer merges", () => this.merge(USERS.alice)],
    [1, "someone else merges", () => this.merge(this.random.pick([USERS.bob, USERS.mergebot]))],
    [1, "revert by a push", (machine) => this.revert(machine, "push")],
    [1, "revert by a pull request", (machine) => this.revert(machine, "pull")],
    [2, "push a skill, which the Action proposes", (machine) => this.pushSkill(machine)],
    [1, "force an old commit back", (machine) => this.rewrite(machine)],
    [1, "rename the default branch", () => this.rename()],
    [1, "change the reviewers", (machine) => this.changeReviewers(machine)],
    [1, "a new machine joins", () => this.joinAfresh()],
  ].flatMap(([weight, name, act]) => Array(weight).fill({ name, act }));

  async step() {
    const { name, act } = this.random.pick(this.steps);
    const machine = this.random.pick(this.machines);
    this.rewritable.push(this.repo.git("rev-parse", "HEAD"));
    this.story.push(`${NAMES[this.machines.indexOf(machine)]}: ${name}`);
    await act(machine);
    for (const each of this.machines)
      for (const skill of each.skills())
        assert.ok(this.model.wasEverApproved(each.skillText(skill).trimEnd()), `${skill} has no proof`);
  }

  async record(machine) {
    const fields = { patternId: this.random.pick(PATTERNS), sessionId: `${this.random()}` };
    this.acknowledged.push(...(await machine.record(lesson(fields))).ids);
  }

  async correct(machine) {
    const [action, pattern] = [
      this.random.pick(["revise", "revise", "retract", "restore", "merge"]),
      this.random.pick(PATTERNS),
    ];
    const flags =
      { revise: ["--general", `${this.random()}`], merge: ["--into", this.random.pick(PATTERNS)] }[action] ??
      [];
    const { ok, id, code } = await machine.attempt(
      "curate",
      action,
      pattern,
      "--reason",
      "because",
      ...flags,
    );
    if (ok) this.acknowledged.push(id);
    else assert.match(code, /not-found|invalid-input/);
  }

  async sync(machine) {
    if (this.offline.has(machine)) {
      assert.equal((await this.disturbed(/./, { status: 503 }, () => machine.attempt("sync"))).ok, false);
    } else {
      await machine.json("sync");
      this.assertSkills(machine);
    }
  }

  syncTogether(machine) {
    const all = new Set([machine, this.random.pick(this.machines), this.random.pick(this.machines)]);
    return Promise.all([...all].map((each) => each.json("sync")));
  }

  async loseReply(machine) {
    await this.record(machine);
    await this.disturbed(PUSH, { status: 502, late: true }, () => machine.attempt("sync"));
  }

  async disturbed(pattern, fault, work) {
    const lift = this.github.disturb(pattern, fault);
    return work().finally(lift);
  }

  merge(user) {
    const pull = this.random.pick(this.repo.pulls.filter(({ state }) => state === "open"));
    const method = this.random.pick(["merge", "squash", "rebase"]);
    if (!pull) return;
    const skill = pull.branch.split("/").at(-1);
    try {
      this.repo.merge(pull, user, method);
    } catch (error) {
      // GitHub would not merge a conflict either.
      if (/conflict/i.test(`${error.stdout}${error.stderr}`)) return;
      throw error;
    }
    const text = this.repo.read(`skills/${skill}/SKILL.md`, pull.head);
    this.model.merged(user.login, { skill, text, head: pull.head });
  }

  edit(machine, work, to = this.repo.defaultBranch) {
    return machine.edit(this.github.url, work, { branch: this.repo.defaultBranch, to });
  }

  /** A person's own pull request, which Alice merges. */
  async editByPull(machine, work) {
    const head = `change-${this.story.length}`;
    await this.edit(machine, work, head);
    this.repo.merge(this.repo.open(USERS.bob, { head }), USERS.alice, this.random.pick(["merge", "squash"]));
  }

  async pushSkill(machine) {
    await this.edit(machine, { "skills/rogue/SKILL.md": skillFile("rogue", `${this.random()}`) });
    await this.world.action();
  }

  get folders() {
    return this.repo.files("skills", "HEAD").map((path) => path.split("/")[1]);
  }

  /** Removes a skill, or goes back by one or more versions in one commit. */
  async revert(machine, by) {
    const version = this.random.pick(this.model.inForce.filter(({ skill }) => this.folders.includes(skill)));
    if (!version) return;
    const folder = `skills/${version.skill}`;

    const isNewest = this.model.inForce.findLast(({ skill }) => skill === version.skill) === version;
    const putBack =
      isNewest || this.repo.treeAt("HEAD", folder) === this.repo.treeAt(version.head, folder)
        ? undefined
        : version;
    const work = async (git) => {
      await git("rm", "-r", folder);
      if (!putBack) return;
      await git("fetch", "origin", putBack.head);
      await git("checkout", putBack.head, "--", folder);
    };
    await (by === "push" ? this.edit(machine, work) : this.editByPull(machine, work));
    if (by === "push") this.rewritable = [];
    this.model.tookBack(version.skill, putBack);
  }

  async rewrite(machine) {
    const index = this.rewritable.indexOf(this.random.pick(this.rewritable));
    await this.edit(machine, (git) => git("reset", "--hard", this.rewritable[index]));
    this.rewritable.length = index;
  }

  async rename() {
    await nextSecond();
    this.repo.renameDefaultBranch(`trunk-${this.story.length}`);
  }

  /** Bob becomes a reviewer, or stops being one. */
  async changeReviewers(machine) {
    const policy = JSON.parse(this.repo.read(POLICY, "HEAD"));
    const reviewers = policy.reviewers.includes("bob") ? ["alice"] : ["alice", "bob"];
    await nextSecond();
    await this.editByPull(machine, { [POLICY]: JSON.stringify({ ...policy, reviewers }) });
    this.model.reviewers = reviewers;
    await nextSecond();
  }

  async joinAfresh() {
    this.assertSkills(await this.world.joined(`newcomer-${this.story.length}`, { user: "reader" }));
  }

  /** Straight after a sync, a machine holds exactly what the model says. */
  assertSkills(machine) {
    const held = machine.skills().map((skill) => [skill, machine.skillText(skill).trimEnd()]);
    assert.deepEqual(Object.fromEntries(held), this.model.due(this.folders));
  }

  async converge() {
    for (const machine of this.machines) await machine.json("sync", "--restore");
    await this.world.action();
    const onRemote = await assertHolds(async (...args) => this.repo.git(...args), "HEAD", this.acknowledged);
    assert.equal(onRemote, this.acknowledged.length);
    await this.joinAfresh();
    for (const machine of this.machines) {
      await machine.json("sync");
      this.assertSkills(machine);
      assert.equal(
        await assertHolds((...args) => machine.inStore(...args), "shared", this.acknowledged),
        onRemote,
      );
      // Each machine compiles by itself, and must come to the Action's very bytes.
      assert.deepEqual((await machine.attempt("compile", "--check")).files, []);
    }
  }
}

export async function simulate(world, seed, steps = 24) {
  const simulation = new Simulation(world, seed);
  try {
    await simulation.start();
    for (let step = 0; step < steps; step++) await simulation.step();
    await simulation.converge();
    return { acknowledged: simulation.acknowledged.length, approved: simulation.model.versions.length };
  } catch (cause) {
    const again = `Run it again with: npm run stress -- simulation ${seed} ${seed}`;
    throw new Error(`Seed ${seed} failed: ${cause.message}\n${simulation.story.join("\n")}\n${again}`, {
      cause,
    });
  }
}
