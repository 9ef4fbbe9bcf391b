import { expect, test } from "vitest";
import { lastPublishedTreeOf, lastRollbackOf } from "../../src/rules/skills/history.ts";
import { SkillLedger } from "../../src/rules/skills/skill-ledger.ts";

const skill = "careful";
const outcome = (event, version, fields) => ({
  type: "outcome",
  skill,
  event,
  pull: version,
  tree: `tree-${version}`,
  ...fields,
});

test.for([
  [1, 2],
  [2, 1],
])("a removal that reverts versions %i and %i at once keeps its reason", (versions) => {
  const ledger = new SkillLedger([
    outcome("merged", 1),
    outcome("merged", 2),
    { type: "rollback", id: "asked", skill, tree: "tree-2", reason: "its pattern was retracted" },
    outcome("merged", 3, { purpose: "revert", source: "asked", tree: undefined, at: "2026-01-01T00:00:00Z" }),
    ...versions.map((version) => outcome("reverted", version, { commit: "removal", by: "alice" })),
  ]);

  expect(lastRollbackOf(ledger, skill)).toEqual({ by: "alice", reason: "its pattern was retracted" });
  expect(lastPublishedTreeOf(ledger, skill)).toBe("tree-2");
});

test("the reason for an earlier rollback is not given for a later revert", () => {
  const ledger = new SkillLedger([
    outcome("merged", 1),
    outcome("merged", 2),
    { type: "rollback", id: "asked", skill, tree: "tree-2", reason: "the update misleads" },
    outcome("reverted", 2, { commit: "first", by: "alice" }),
    outcome("reverted", 1, { commit: "second", by: "bob" }),
  ]);

  expect(lastRollbackOf(ledger, skill)).toEqual({ by: "bob", reason: undefined });
});

const dayOf = (day, ms = 0) => new Date(Date.UTC(2026, 0, day, 0, 0, 0, ms)).toISOString();
const rollback = (version, by, day) => [
  { type: "rollback", id: by, skill, tree: `tree-${version}`, reason: `says ${by}`, at: dayOf(day) },
  outcome("merged", day, { purpose: "revert", source: by, tree: undefined, by, at: dayOf(day + 1) }),
];
/** As the bot of 0.1.0 wrote it: the second revert has the first one's name and time. */
const asOldBotWrote = (...more) =>
  new SkillLedger([
    outcome("merged", 1, { at: dayOf(1) }),
    outcome("merged", 2, { at: dayOf(2) }),
    ...rollback(2, "alice", 3),
    outcome("reverted", 1, { id: "a", commit: "second", by: "alice", at: dayOf(4, 1) }),
    outcome("reverted", 2, { id: "b", commit: "first", by: "alice", at: dayOf(4, 1) }),
    ...more,
  ]);

test("a second rollback that 0.1.0 credited to the first is read as its own", () => {
  const ledger = asOldBotWrote(...rollback(1, "bob", 7));
  expect(ledger.outcomes.filter(({ event }) => event === "reverted")).toMatchObject([
    { pull: 2, by: "alice", at: dayOf(4, 1) },
    { pull: 1, by: "bob", at: dayOf(8, 1) },
  ]);
  expect(lastRollbackOf(ledger, skill)).toEqual({ by: "bob", reason: "says bob" });
  expect(lastPublishedTreeOf(ledger, skill)).toBe("tree-1");
});

test("a pushed revert that 0.1.0 credited to a rollback gets neither its name, nor the reason of a request that nobody merged", () => {
  const [unanswered] = rollback(1, "carol", 7);
  expect(lastRollbackOf(asOldBotWrote(unanswered), skill)).toEqual({ by: undefined, reason: undefined });
});
