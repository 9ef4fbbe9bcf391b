import { USERS } from "../github/server.js";
import { caseFiles, mergeRules } from "./cases.js";
import { agains, failureKinds, lessonOf } from "./lessons.js";
import { daysAhead, writeFiles } from "./programs.js";
import { seeded } from "./random.js";
import { inDays, leaveUsage, sessionRow } from "./usage.js";

export const PUBLISHED = "wikiskill-node-missing-module";
const AGENT = `const fs = require("fs"); fs.writeFileSync("answer", fs.existsSync(process.env.HOME + "/.dsh/skills/${PUBLISHED}") ? "right" : "half");`;

/** A team two weeks in: the fixtures' real failures, one skill evaluated and merged, and others proposed. */
export async function livedInTeam(world) {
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
