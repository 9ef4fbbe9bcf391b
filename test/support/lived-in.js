import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { lock } from "proper-lockfile";
import { inject } from "vitest";
import { USERS } from "../github/server.js";
import { caseFiles, mergeRules } from "./cases.js";
import { agains, failureKinds, lessonOf } from "./lessons.js";
import { daysAhead, writeFiles } from "./programs.js";
import { seeded } from "./random.js";
import { inDays, leaveUsage, sessionRow } from "./usage.js";
import { World } from "./world.js";

export const PUBLISHED = "wikiskill-node-missing-module";
const AGENT = `const fs = require("fs"); fs.writeFileSync("answer", fs.existsSync(process.env.HOME + "/.dsh/skills/${PUBLISHED}") ? "right" : "half");`;

/** Builds the team once for the whole run, in whichever test file asks first. In `beforeAll`, it costs no test its time. */
export async function prepareLivedInTeam() {
  const folder = inject("folderOfRun");
  const unlock = await lock(folder, { stale: 240_000, retries: { forever: true, factor: 1 } });
  try {
    if (!existsSync(join(folder, "team.json"))) await buildInto(folder);
  } finally {
    await unlock();
  }
}

async function buildInto(folder) {
  const world = new World();
  try {
    const { github, repo } = await liveTwoWeeks(world);
    const { pulls, activity, runs, daysAhead } = repo;
    const filter = (path) => !/clone-\d+$/.test(path);
    cpSync(world.dir, join(folder, "files"), { recursive: true, filter });
    const team = { dir: world.dir, origin: github.origin, forge: { pulls, activity, runs, daysAhead } };
    writeFileSync(join(folder, "team.json"), JSON.stringify(team));
  } finally {
    await world.end();
  }
}

/** A copy of the prepared team, moved to this world's folder and its GitHub's port. */
export async function livedInTeam(world) {
  await prepareLivedInTeam();
  const folder = inject("folderOfRun");
  const built = readFileSync(join(folder, "team.json"), "utf8");
  const { dir, origin } = JSON.parse(built);
  const github = await world.startGitHub();
  const moved = (text) => text.replaceAll(dir, world.dir).replaceAll(origin, github.origin);

  cpSync(join(folder, "files"), world.dir, { recursive: true });
  for (const path of readdirSync(world.dir, { recursive: true }).filter((name) =>
    /^alice.*\.json$/.test(name),
  ))
    writeFileSync(join(world.dir, path), moved(readFileSync(join(world.dir, path), "utf8")));
  const asUser = (_, value) => Object.values(USERS).find(({ login }) => login === value?.login) ?? value;
  Object.assign(github.repo, JSON.parse(moved(built), asUser).forge);
  return { github, repo: github.repo, alice: world.machine("alice") };
}

/** A team two weeks in: the fixtures' real failures, one skill evaluated and merged, and others proposed. */
async function liveTwoWeeks(world) {
  const team = await world.team();
  const { alice, repo } = team;
  const [random, kinds] = [
    seeded(3),
    failureKinds().sort(
      (a, b) =>
        Number(b.patternId.includes("missing-module")) - Number(a.patternId.includes("missing-module")),
    ),
  ];
  for (let day = -13; day <= -1; day++) {
    const fresh = kinds
      .filter((_, index) => (index < 3 ? -13 : -13 + (index % 12)) === day)
      .map((kind) => lessonOf(kind));
    const known = kinds.filter((_, index) => index < 3 || -13 + (index % 12) < day);
    const repeats = known.flatMap(({ patternId }, index) =>
      random() < 0.9 / (1 + index * 0.6) ? agains(patternId, 1, `day${day}`) : [],
    );
    await alice.record([...fresh, ...repeats], { env: daysAhead(day) });
  }
  await alice.json(
    "curate",
    "revise",
    kinds[0].patternId,
    "--when",
    "Running a script in a fresh clone",
    "--reason",
    "It only happens before an install.",
  );
  await alice.json("sync");
  repo.daysAhead = -7;
  await mergeRules(team, caseFiles("fresh-clone"));
  await world.action(daysAhead(-7));
  await alice.json(
    "config",
    "set",
    "evaluateCommand",
    `node "${writeFiles(world.dir, { "agent.cjs": AGENT })}/agent.cjs"`,
  );
  await alice.json("evaluate", PUBLISHED, { env: daysAhead(-6.9) });
  repo.daysAhead = -6.5;
  repo.merge(
    repo.pulls.find(({ title }) => title.endsWith(PUBLISHED)),
    USERS.alice,
  );
  await world.action(daysAhead(-6.5));

  for (let day = -12; day <= -1; day++) {
    const [available, chance] = day > -7 ? [[PUBLISHED], 0.06] : [[], 0.4];
    const failures = () => (random() < chance ? { [kinds[0].patternId]: 1 } : {});
    const sessions = Array.from({ length: 7 + Math.floor(random() * 6) }, () =>
      sessionRow(inDays(day), { available, failures: failures() }),
    );
    await leaveUsage(alice, day, {
      sessions,
      receipts: available.map((skill) => ({ skill, at: inDays(day), via: "skill-load" })),
    });
  }
  await alice.json("guard", "claim", "src/api", "--owner", "alice");
  await alice.json("sync");
  return team;
}
