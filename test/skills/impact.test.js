import { expect, test } from "vitest";
import { policy } from "../../src/model/policy.ts";
import { classify } from "../../src/rules/learn/failures.ts";
import { checkUp } from "../../src/rules/skills/checkup.ts";
import { judge } from "../../src/rules/skills/evaluation.ts";
import { wikiImpact } from "../../src/rules/skills/impact.ts";
import { SkillLedger } from "../../src/rules/skills/skill-ledger.ts";
import { lookupsIn } from "../../src/rules/wiki/fold.ts";
import { failureKinds } from "../support/lessons.js";
import { seeded } from "../support/random.js";
import { stored } from "../support/records.js";
import { sessionRow } from "../support/usage.js";

const RUNS = 1000;
const week = (number) => new Date(Date.UTC(2026, 5, 1 + 7 * number)).toISOString();
const merge = { type: "outcome", event: "merged", purpose: "publish", skill: "s", tree: "t", at: week(0) };
const ward = {
  policy: policy.parse({}),
  skillLedger: new SkillLedger([{ type: "draft", id: "d", skill: "s", patternId: "stale-lockfile" }, merge]),
  wiki: lookupsIn([stored("lesson", { errorDescription: "lockfile out of sync" })]).all,
};

/** The share of seeded runs in which one of the weekly checks asks for a revert. */
function revertRate({ before, weekly, weeks, rate }) {
  let reverts = 0;
  for (let seed = 0; seed < RUNS; seed++) {
    const random = seeded(seed);
    const rows = (length, at, chance, available) =>
      Array.from({ length }, () =>
        sessionRow(at, { available, failures: random() < chance ? { "stale-lockfile": 1 } : {} }),
      );
    const sessions = rows(before, week(-1), 0.2, []);
    for (let number = 1; number <= weeks; number++) {
      sessions.push(...rows(weekly, week(number), rate, ["s"]));
      const entries = checkUp(
        { ...ward, now: week(number), usage: { receipts: [], sessions } },
        [merge],
        "github",
      );
      if (!entries.some(({ cause }) => cause === "harm")) continue;
      reverts++;
      break;
    }
  }
  return reverts / RUNS;
}

test.for([
  [50, 8],
  [200, 8],
  [200, 40],
  [1000, 40],
])(
  "over 26 weekly checks, a skill with no effect is rarely blamed: %i sessions before, %i a week",
  async ([before, weekly], { annotate }) => {
    const rate = revertRate({ before, weekly, weeks: 26, rate: 0.2 });
    await annotate(`Revert proposed in ${rate} of the runs`);
    expect(rate).toBeLessThanOrEqual(0.05);
  },
);

test("a skill that doubles a 20% failure rate is found by 200 sessions on each side", async ({
  annotate,
}) => {
  const rate = revertRate({ before: 200, weekly: 8, weeks: 25, rate: 0.4 });
  await annotate(`Revert proposed in ${rate} of the runs`);
  expect(rate).toBeGreaterThanOrEqual(0.8);
});

test("the control group is compared only with sessions that were in the same draw", () => {
  const rows = (holdout, failing) =>
    Array.from({ length: 100 }, (_, n) =>
      sessionRow(week(1), { holdout, failures: n < failing ? { a: 1 } : {} }),
    );
  expect(wikiImpact([...rows(true, 40), ...rows(false, 10), ...rows(undefined, 100)])).toMatchObject({
    finding: "better",
    difference: -0.3,
  });
});

test.each([
  [[0.1, 0.2, 0.3], [0.3, 0.2, 0.1], "deferred"],
  [[0.5, 0.5, 0.5], [0.5, 0.5, 0.51], "accepted"],
  [[1, 1, 1], [1, 1, 0], "rejected"],
])("%j against %j is %s, and three runs never look certain", (without, withIt, decision) => {
  const trials = [without, withIt].flatMap((scores, side) =>
    scores.map((score) => ({ case: "a", withCandidate: side === 1, score })),
  );
  const result = judge(trials);
  expect([result.decision, result.interval[0] < 0, result.interval[1] > 0]).toEqual([decision, true, true]);
});

test.each([
  "MISSING_CREDENTIAL: no API key",
  "bash: pnpm: command not found",
  "sh: 1: jq: not found",
  "write blocked by the sandbox policy",
])("%j is never learned", (output) => {
  expect(classify("bash", output)).toBeUndefined();
});

test("a failure keeps its signature under other names, and at most 160 characters", () => {
  const { failures } = failureKinds().find(({ patternId }) => patternId === "node-missing-module");
  const classified = failures.map(({ output }) => classify("bash node", output));
  expect(new Set(classified.map(({ signature }) => signature)).size).toBe(1);
  expect(classified[0]).toMatchObject({
    class: "missing-path",
    excerpt: expect.stringMatching(/^.{10,160}$/),
  });
});
