import { expect, test } from "vitest";
import { lastRollbackOf } from "../../src/rules/skills/history.ts";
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
    { type: "rollback", skill, tree: "tree-2", reason: "its pattern was retracted" },
    ...versions.map((version) => outcome("reverted", version, { commit: "removal", by: "alice" })),
  ]);

  expect(lastRollbackOf(ledger, skill)).toEqual({ by: "alice", reason: "its pattern was retracted" });
});

test("the reason for an earlier rollback is not given for a later revert", () => {
  const ledger = new SkillLedger([
    outcome("merged", 1),
    outcome("merged", 2),
    { type: "rollback", skill, tree: "tree-2", reason: "the update misleads" },
    outcome("reverted", 2, { commit: "first", by: "alice" }),
    outcome("reverted", 1, { commit: "second", by: "bob" }),
  ]);

  expect(lastRollbackOf(ledger, skill)).toEqual({ by: "bob", reason: undefined });
});
