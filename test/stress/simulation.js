import assert from "node:assert/strict";
import { USERS } from "../github/server.js";
import { agains, lesson, passingTheGate, skillFile } from "../support/lessons.js";
import { daysAhead } from "../support/programs.js";
import { seeded } from "../support/random.js";
import { assertHolds } from "./checks.js";

const NAMES = ["alice", "bob", "carol", "dave", "erin"];
const PATTERNS = ["stale-lockfile", "tar-not-gzip", "node-port-in-use", "fresh"];
const PUSH = /POST .*git-receive-pack/;

/** Five machines and the Action, doing everything in a random order against real repositories. */
class Simulation {
  acknowledged = [];
  /** Each SKILL.md that a reviewer has merged, and the merges that stand. */
  approved = new Set();
  standing = [];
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
    [2, "revert", (machine) => this.revert(machine)],
    [
      1,
      "push a skill",
      (machine) =>
        machine.edit(this.github.url, { "skills/rogue/SKILL.md": skillFile("rogue", `${this.random()}`) }),
    ],
  ].flatMap(([weight, name, act]) => Array(weight).fill({ name, act }));

  async step() {
    const [{ name, act }, machine] = [this.random.pick(this.steps), this.random.pick(this.machines)];
    this.story.push(`${NAMES[this.machines.indexOf(machine)]}: ${name}`);
    await act(machine);
    for (const each of this.machines)
      for (const skill of each.skills())
        assert.ok(this.approved.has(each.skillText(skill).trimEnd()), `${skill} has no proof`);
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
    if (user !== USERS.alice) return;
    this.approved.add(this.repo.read(`skills/${skill}/SKILL.md`, pull.head));
    this.standing.push({ skill, tree: this.repo.git("rev-parse", `${pull.head}:skills/${skill}`) });
  }

  async revert(machine) {
    const skill = this.random.pick(this.standing)?.skill;
    if (!skill) return;
    await machine.edit(this.github.url, (git) => git("rm", "-r", `skills/${skill}`));
    this.standing = this.standing.filter((merge) => merge.skill !== skill);
  }

  /** Straight after a sync, a machine holds exactly the skills whose approved tree is at the tip. */
  assertSkills(machine) {
    const tip = this.repo.git("ls-tree", "main", "skills/");
    const due = this.standing.filter(({ skill, tree }) =>
      new RegExp(`${tree}\tskills/${skill}$`, "m").test(tip),
    );
    assert.deepEqual(machine.skills(), [...new Set(due.map(({ skill }) => skill))].sort());
  }

  async converge() {
    for (const machine of this.machines) await machine.json("sync");
    await this.world.action();
    const onRemote = await assertHolds(async (...args) => this.repo.git(...args), "main", this.acknowledged);
    assert.equal(onRemote, this.acknowledged.length);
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
    return { acknowledged: simulation.acknowledged.length, approved: simulation.approved.size };
  } catch (cause) {
    const again = `Run it again with: npm run stress -- simulation ${seed} ${seed}`;
    throw new Error(`Seed ${seed} failed: ${cause.message}\n${simulation.story.join("\n")}\n${again}`, {
      cause,
    });
  }
}
