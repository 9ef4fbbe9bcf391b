import { describe, expect, test } from "vitest";
import { joinUsage } from "../../src/model/usage.ts";
import { LessonUsage } from "../../src/rules/report/lesson-figures.ts";
import { reportPage, sortLessons } from "../../src/rules/report/page.ts";
import { summaryOf } from "../../src/rules/report/summary.ts";
import { fromGroup, fromMined, hasLesson, withoutDoubles } from "../../src/rules/session/unlearned.ts";
import { Catalog } from "../../src/store/catalog/catalog.ts";
import { Library } from "../../src/store/catalog/library.ts";
import { seeded } from "../support/random.js";
import { stored } from "../support/records.js";
import { sessionRow } from "../support/usage.js";

const TEAMS = Number(process.env.TEAMS ?? 40);
const wikiWith = (revisions = []) => ({
  canonical: (id) => id,
  find: (id) => ({ id, title: id, revisions }),
});

/**
 * Sessions that each meet one lesson's failure and one that has none. A call mends a failure with the chance `ease`,
 * times the machine's `speed`, times the lesson's `gain` if it was told. A session ends after up to 40 calls.
 */
function simulate(random, { sessions, lessons, machines = [{ speed: 1, holdout: 0.3 }] }) {
  const episode = (chance) => {
    const calls = Math.max(1, Math.ceil(Math.log(random()) / Math.log(1 - Math.min(chance, 0.99))));
    return calls <= 1 + random() * 40 ? { calls } : {};
  };
  return Array.from({ length: sessions }, () => {
    const [machine, lesson] = [random.pick(machines), random.pick(lessons)];
    const holdout = machine.holdout ? random() < machine.holdout : undefined;
    const { id: patternId, ease = 0.15, gain = 1 } = lesson;
    return sessionRow("2026-03-01T00:00:00.000Z", {
      source: { writer: "alice", machine: machines.indexOf(machine) },
      holdout,
      toldBytes: 400,
      episodes: [
        { patternId, told: !holdout, ...episode(ease * machine.speed * (holdout ? 1 : gain)) },
        { told: false, ...episode(0.15 * machine.speed) },
      ],
    });
  });
}

const findingsIn = (sessions) =>
  new LessonUsage({ sessions }, wikiWith()).met().map(({ finding }) => finding);

/** The share of simulated teams whose report says so of any lesson. */
function shareSaying(wanted, world) {
  const teams = Array.from({ length: TEAMS }, (_, seed) => findingsIn(simulate(seeded(seed), world)));
  const share =
    teams.filter((findings) => findings.some((finding) => wanted.includes(finding))).length / TEAMS;
  if (process.env.TEAMS) console.log(expect.getState().currentTestName, wanted, share);
  return share;
}

describe("by simulation", () => {
  const useless = (count, fields) =>
    Array.from({ length: count }, (_, index) => ({ id: `l${index}`, ...fields }));
  const noHoldout = [{ speed: 1 }];

  test.each([
    ["one", { sessions: 100, lessons: useless(1) }],
    ["twenty", { sessions: 1200, lessons: useless(20) }],
    ["twenty, with no holdout", { sessions: 1200, lessons: useless(20), machines: noHoldout }],
    [
      "one, where the slow machine holds out most",
      {
        sessions: 400,
        lessons: useless(1),
        machines: [
          { speed: 4, holdout: 0.1 },
          { speed: 0.5, holdout: 0.6 },
        ],
      },
    ],
  ])("useless lessons are not among those that did most: %s", (_, world) => {
    expect(shareSaying(["helps", "quicker"], world)).toBeLessThanOrEqual(0.03);
  });

  test("a useless lesson about an easy failure is at most observed to be quicker, and a holdout exposes it", () => {
    const lessons = useless(1, { ease: 0.7 });
    expect(shareSaying(["helps"], { sessions: 100, lessons, machines: noHoldout })).toBe(0);
    expect(shareSaying(["quicker"], { sessions: 100, lessons, machines: noHoldout })).toBeGreaterThan(0.9);
    expect(shareSaying(["helps", "quicker"], { sessions: 100, lessons })).toBeLessThanOrEqual(0.03);
  });

  test("a lesson that trebles the chance of a fix is found, and is not sent to the inbox", () => {
    const lessons = [{ id: "good", gain: 3 }];
    expect(shareSaying(["helps"], { sessions: 100, lessons })).toBeGreaterThan(0.85);
    expect(shareSaying(["does not help"], { sessions: 8, lessons })).toBeLessThanOrEqual(0.03);
  });

  test("a lesson whose failure stays is sent to the inbox", () => {
    const world = { sessions: 20, lessons: useless(1, { ease: 0.005 }), machines: noHoldout };
    expect(shareSaying(["does not help"], world)).toBeGreaterThan(0.9);
  });
});

test("a new fix, or a person's word, starts a lesson's record afresh", () => {
  const sessions = [1, 2, 3, 4, 5].map((day) =>
    sessionRow(`2026-03-0${day}`, { episodes: [{ patternId: "a", told: true }] }),
  );
  const findingAfter = (revise) =>
    new LessonUsage({ sessions }, wikiWith([{ at: "2026-03-04", text: {}, ...revise }])).met()[0].finding;
  expect(
    [{ confirmed: true }, { text: { title: "x" } }, { text: { general: "x" } }, { excused: true }].map(
      findingAfter,
    ),
  ).toEqual(["does not help", "does not help", "too little data", "too little data"]);
});

test("a page with little data claims nothing, and recorded text stays in its cell", () => {
  const sessions = simulate(seeded(1), {
    sessions: 4,
    lessons: [{ id: "a", gain: 6 }],
    machines: [{ speed: 1 }],
  });
  const lessons = new LessonUsage({ sessions }, wikiWith()).met();
  const unlearned = [
    { id: "f", action: "Bash", error: "`a | b`\n# <img src=x>", sessions: 3 },
    { id: "g", action: "npm", error: "No `x` in @acme/ui | #12", sessions: 2 },
  ];
  const page = reportPage({
    ...summaryOf(sessions, "me"),
    since: "a",
    until: "b",
    lessons,
    unlearned,
    unheard: [],
  });
  expect(sortLessons(lessons).best).toEqual([]);
  expect(page).toMatch(
    /too little data to say[\s\S]*Counting is off[\s\S]*No holdout was drawn[\s\S]*about 400 tokens/,
  );
  expect(page).toContain("| `a \\| b` # \\<img src=x> | Bash | 3 |");
  expect(page).toContain("| `` No `x` in @acme/ui \\| #12 `` | npm | 2 |");
});

test("a session's whole row stands in for its shared one only while that leaves lessons out", () => {
  const row = (fields) => ({ ...sessionRow("2026-03-01", fields), id: "one" });
  const part = (fields) => ({ receipts: [], votes: [], sessions: [], ...fields });
  const whole = part({ wholeRows: [row({ shown: ["mine"] })] });
  const shownWith = (shared) =>
    joinUsage([whole, part({ sessions: [row(shared)] })]).sessions.map(({ shown }) => shown);
  expect([shownWith({ unnamed: 1 }), shownWith({ shown: ["mine", "later"] })]).toEqual([
    [["mine"]],
    [["mine", "later"]],
  ]);
});

describe("a failure with no lesson", () => {
  const LINE = "Error: the migration runner gave up on the orders schema";
  const CAUSE = "psycopg.errors.LockNotAvailable: could not obtain lock on relation pg_catalog.orders_audit";
  const group = (fields) =>
    fromGroup("key", {
      action: "Bash make",
      excerpt: LINE,
      sessions: ["a", "b", "c"],
      project: "p",
      isPrivate: false,
      ...fields,
    });
  const wikiKnowing = (errorDescription) =>
    new Library(Catalog.of([stored("lesson", { errorDescription })]), "all");

  test("has one once a lesson quotes another line of its output, unless that lesson was known then", () => {
    const output = `${CAUSE}\n${LINE}`;
    const found = [undefined, { output, known: [] }, { output, known: ["stale-lockfile"] }].map((sample) =>
      hasLesson(group({ sample }), wikiKnowing(CAUSE)),
    );
    expect(found).toEqual([false, true, false]);
  });

  test("has one if an earlier release kept only the start of the error that a lesson quotes", () => {
    expect(hasLesson(group({ excerpt: CAUSE.slice(0, 40) }), wikiKnowing(`${CAUSE}\n${LINE}`))).toBe(true);
  });

  test("is listed once, though sessions counted it and mine found it too", () => {
    const mined = (error, fields) =>
      fromMined({ signature: error, error, sessions: 5, projects: ["p"], isPrivate: false, ...fields });
    const listed = withoutDoubles([group(), mined(`${LINE}\nmake: *** [migrate] Error 1`), mined(CAUSE)]);
    expect(listed.map(({ error, sessions }) => [error, sessions])).toEqual([
      [LINE, 5],
      [CAUSE, 5],
    ]);
  });
});
