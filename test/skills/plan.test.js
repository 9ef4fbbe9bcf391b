import { expect, test } from "vitest";
import { policy } from "../../src/model/policy.ts";
import { composeSkill } from "../../src/rules/skills/compose.ts";
import { basisOf } from "../../src/rules/skills/evaluation.ts";
import { filesOf, freeze, textFile } from "../../src/rules/skills/files.ts";
import { correctionsHashOf } from "../../src/rules/skills/following.ts";
import { DEFAULT_RUBRIC, gateOf } from "../../src/rules/skills/gate.ts";
import { planProposals } from "../../src/rules/skills/plan/plan.ts";
import { SkillLedger } from "../../src/rules/skills/skill-ledger.ts";
import { lookupsIn } from "../../src/rules/wiki/fold.ts";
import { skillFile } from "../support/lessons.js";
import { contentsOf, patternOf, stored } from "../support/records.js";

const TEXTS = {
  lock: {
    title: "npm ci rejects the lockfile",
    rootCause: "Edited by hand",
    general: "Use the package manager",
  },
  port: {
    title: "A server cannot bind its port",
    rootCause: "An orphan listens",
    general: "Ask for a free one",
  },
};
const seen = (patternId, sessions = 2, text = TEXTS[patternId]) =>
  Array.from({ length: sessions }, (_, n) =>
    stored("lesson", { patternId, ...text, session: `session-${n}` }),
  );
const [LOCK, PORT, TWIN] = [seen("lock", 3), seen("port"), seen("twin", 2, TEXTS.lock)];
const REVISION = stored("revise", {
  patternId: "lock",
  supersedes: [],
  text: { general: "Run npm install first" },
});
const RETRACTION = stored("retract", {
  patternId: "lock",
  supersedes: [],
  records: LOCK.map(({ id }) => id),
});

const SKILL = "wikiskill-lock";
const HANDWRITTEN = [textFile("SKILL.md", skillFile("mine"))];

let serial = 0;
const entry = (type, fields) => ({
  type,
  id: `entry-${++serial}`,
  at: new Date(Date.UTC(2026, 1, 1, 0, serial)).toISOString(),
  skill: SKILL,
  ...fields,
});
const draftOf = (records, fields) => {
  const pattern = patternOf(records);
  const skill = `wikiskill-${pattern.id}`;
  const files = freeze(composeSkill(skill, pattern));
  return entry("draft", {
    skill,
    patternId: pattern.id,
    basis: correctionsHashOf(pattern),
    composed: true,
    files,
    ...fields,
  });
};
const ending = (event, { id, skill }, fields) =>
  entry("outcome", {
    event,
    skill,
    source: id,
    purpose: "publish",
    venue: "github",
    pull: serial,
    ...fields,
  });
const onBranch = (files, verdict, fields) => ({ tree: "v1", verdict, files, problems: [], ...fields });

const [DRAFT, PORT_DRAFT, TWIN_DRAFT] = [LOCK, PORT, TWIN].map((records) => draftOf(records));
const IMPORTED = entry("draft", {
  skill: "mine",
  files: freeze(HANDWRITTEN),
  imported: { history: "Adopted" },
});
const askFor = ({ id, skill }, fields) => entry("publish", { skill, draft: id, ...fields });

/** The skill of `lock` is published, and then these things happened. */
const published = (...later) => ({
  ledger: [
    DRAFT,
    ending("merged", DRAFT, { tree: "v1" }),
    ...later.map(([type, fields]) => entry(type, fields)),
  ],
  skills: { [SKILL]: onBranch(filesOf(DRAFT), "proven") },
});
const PIN = ["pin", { pinned: true }];
const patch = (base) => ["draft", { base, files: freeze([textFile("SKILL.md", skillFile(SKILL))]) }];

const rulesWith = (changes) => ({
  policy: policy.parse({ gate: { lessons: 1, patterns: 1, evidence: 2 }, ...changes }),
  rubric: DEFAULT_RUBRIC,
  cases: {},
});
const verdict = (decision) =>
  entry("verdict", { basis: basisOf(filesOf(DRAFT), rulesWith()), result: { decision } });

function plan({ records = LOCK, ledger = [], skills = {}, open = [], flagged = [], ...changes }) {
  const rules = rulesWith(changes);
  const wiki = lookupsIn(contentsOf(records).records);
  return planProposals({
    now: "2026-06-01T00:00:00.000Z",
    rules,
    wiki,
    gate: gateOf(wiki.all, rules),
    skillLedger: new SkillLedger(ledger),
    skills: new Map(Object.entries(skills)),
    openBranches: new Set(open.map((skill) => `wikiskill/skill/${skill}`)),
    flagged: new Set(flagged),
  });
}

/** A line for each thing that the plan does. */
function linesOf({ drafts, removals, intents, held }) {
  return [
    ...drafts.map(({ skill }) => `draft ${skill}`),
    ...removals.map(({ skill }) => `ask to remove ${skill}`),
    ...intents.map(({ purpose, skill, restore }) => `${purpose} ${skill}${restore ? ` to ${restore}` : ""}`),
    ...held.map(({ skill, reason }) => `hold ${skill}: ${reason}`),
  ].map((line) => line.replaceAll("wikiskill-", ""));
}

const ONE_PLACE = { records: [...LOCK, ...PORT], maxOpenProposals: 1 };
const LOCK_WAITS = "hold lock: it waits its turn: 1 proposals are open";

// biome-ignore format: a table reads best with one case to a line
const CASES = [
  ["a pattern that passes the gate", {}, ["draft lock", "publish lock"]],
  ["too little evidence", { records: seen("lock", 1) }, []],
  ["a pattern that was voted harmful", { flagged: ["lock"] }, []],
  ["a workaround that expires", { records: seen("lock", 2, { expires: "2030-01-01" }) }, []],
  ["a waiting draft", { ledger: [DRAFT] }, ["publish lock"]],
  ["a draft whose pull request was closed", { ledger: [DRAFT, ending("closed", DRAFT)] }, []],
  ["no autoPropose", { autoPropose: false, ledger: [DRAFT] }, []],
  ["no autoPropose, but a request", { autoPropose: false, ledger: [DRAFT, askFor(DRAFT)] }, ["publish lock"]],
  ["a draft below the gate", { records: LOCK.slice(0, 1), ledger: [DRAFT] }, ["hold lock: it does not pass the gate: evidence from 1 session of 2 needed"]],
  ["the same, overridden", { records: LOCK.slice(0, 1), ledger: [draftOf(LOCK, { override: { evidence: 1 } })] }, ["publish lock"]],
  ["a draft of a retracted pattern", { records: [...LOCK, RETRACTION], ledger: [DRAFT] }, ["hold lock: its pattern lock is retracted or has no portable lesson"]],
  ["an imported draft that nobody asked for", { records: [], ledger: [IMPORTED] }, []],

  ["one place: the best evidenced", ONE_PLACE, ["draft lock", "publish lock", "hold port: it waits its turn: 1 proposals are open"]],
  ["one place: a request comes first", { ...ONE_PLACE, ledger: [DRAFT, PORT_DRAFT, askFor(PORT_DRAFT)] }, ["publish port", LOCK_WAITS]],
  ["one place: what is open keeps it", { ...ONE_PLACE, ledger: [DRAFT, PORT_DRAFT, askFor(DRAFT)], open: ["wikiskill-port"] }, ["publish port", LOCK_WAITS]],
  ["one place: an adoption needs none", { maxOpenProposals: 1, ledger: [DRAFT, IMPORTED, askFor(IMPORTED, { together: true })] }, ["publish mine", "publish lock"]],

  ["a twin of a proposal", { records: [...LOCK, ...TWIN] }, ["draft lock", "publish lock", "hold twin: it says much the same as lock; consider `wikiskill curate merge`"]],
  ["a twin of a rejected skill", { records: [...LOCK, ...TWIN], ledger: [DRAFT, ending("closed", DRAFT)] }, ["hold twin: it says much the same as lock; consider `wikiskill curate merge`"]],
  ["a drafted twin of a published skill", { ...published(["draft", TWIN_DRAFT]), records: [...LOCK, ...TWIN] }, ["draft lock", "publish lock", "hold twin: it says much the same as lock, so it is proposed as a change to that skill"]],

  ["a required verdict that is missing", { requireEvaluation: true, ledger: [DRAFT] }, ["hold lock: it waits for `wikiskill evaluate lock`"]],
  ["one that accepts", { requireEvaluation: true, ledger: [DRAFT, verdict("accepted")] }, ["publish lock"]],
  ["one that rejects", { requireEvaluation: true, ledger: [DRAFT, verdict("rejected")] }, ["hold lock: its evaluation was rejected"]],

  ["a skill that was pushed", { records: [], skills: { mine: onBranch(HANDWRITTEN, "refuted") } }, ["review mine"]],
  ["one whose merge cannot be judged yet", { records: [], skills: { mine: onBranch(HANDWRITTEN, "unknown") } }, []],
  ["one that a person refused", { records: [], skills: { mine: onBranch(HANDWRITTEN, "refuted") }, ledger: [ending("closed", { id: "v1", skill: "mine" })] }, []],
  ["one that is not valid", { records: [], skills: { mine: onBranch([], "refuted", { problems: ["has no SKILL.md"] }) } }, ["hold mine: it is not a valid skill: has no SKILL.md"]],

  ["a published skill", published(), []],
  ["its lesson is revised", { ...published(), records: [...LOCK, REVISION] }, ["draft lock", "publish lock"]],
  ["the same, pinned", { ...published(PIN), records: [...LOCK, REVISION] }, []],
  ["the lesson of an open proposal is revised", { ledger: [DRAFT], open: [SKILL], records: [...LOCK, REVISION] }, ["draft lock", "publish lock"]],
  ["its lesson is retracted", { ...published(), records: [...LOCK, RETRACTION] }, ["ask to remove lock", "revert lock"]],
  ["and has been restored since", published(["rollback", { tree: "v1", retracted: "lock" }]), []],
  ["a patch", published(patch("v1")), ["publish lock"]],
  ["a patch of another version", published(patch("v0")), ["hold lock: the skill has changed since its draft read it"]],
  ["a patch of a pinned skill", published(PIN, patch("v1")), ["hold lock: lock is pinned, or a person wrote it"]],
  ["a rollback", published(["rollback", { tree: "v1" }]), ["revert lock"]],
  ["one with an earlier version", published(["outcome", { event: "merged", tree: "v0" }], ["rollback", { tree: "v1" }]), ["revert lock to v0"]],
  ["an archiving takes all versions", published(["outcome", { event: "merged", tree: "v0" }], ["rollback", { tree: "v1", cause: "unwanted" }]), ["revert lock"]],
];

test.each(CASES)("%s", (_, situation, expected) => {
  expect(linesOf(plan(situation))).toEqual(expected);
});

test.each(CASES)("a rerun writes nothing more: %s", (_, situation) => {
  const first = plan(situation);
  const ledger = [...(situation.ledger ?? []), ...first.drafts, ...first.removals];
  const { drafts, removals, intents } = plan({ ...situation, ledger });
  expect([drafts, removals]).toEqual([[], []]);
  expect(intents.map(({ source }) => source)).toEqual(first.intents.map(({ source }) => source));
});
