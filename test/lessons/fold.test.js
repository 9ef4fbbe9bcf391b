import { describe, expect, test } from "vitest";
import { fold, patternOf, stored } from "../support/records.js";

describe("a pattern", () => {
  test("keeps its first root cause, and gathers later ones", () => {
    const pattern = patternOf([
      stored("lesson", { rootCause: "first" }),
      stored("lesson", { rootCause: "second" }),
      stored("lesson", { rootCause: "second" }),
    ]);
    expect(pattern).toMatchObject({ rootCause: "first", otherCauses: ["second"] });
  });

  test("counts each session once, and a writer without one once a day", () => {
    const sameSession = Array.from({ length: 50 }, () => stored("lesson", { session: "one" }));
    const sessionless = [
      stored("again"),
      stored("again"),
      stored("again", { writer: "bob" }),
      stored("again", { at: "2026-02-01T00:00:00Z" }),
    ];
    expect(patternOf(sameSession).evidence).toBe(1);
    expect(patternOf([...sameSession, ...sessionless]).evidence).toBe(4);
  });

  test("counts the sessions that had been shown it", () => {
    const records = [
      stored("lesson", { session: "a" }),
      stored("again", { session: "b", lessonShown: true }),
      stored("again", { session: "b", lessonShown: true }),
    ];
    expect(patternOf(records)).toMatchObject({ evidence: 2, shown: 1 });
  });

  test("is universal only if all its portable lessons say so", () => {
    const of = (...transfers) =>
      patternOf(transfers.map((transfer) => stored("lesson", { transfer }))).transfer;
    expect([of("universal", "project-only"), of("universal", "conditional"), of("project-only")]).toEqual([
      "universal",
      "conditional",
      "project-only",
    ]);
  });

  test("shows a project-only lesson to its own project alone", () => {
    const records = [
      stored("lesson", { transfer: "project-only", project: "p", rootCause: "private", session: "a" }),
      stored("lesson", { session: "b" }),
    ];
    expect(patternOf(records, { project: "p" })).toMatchObject({ rootCause: "private", evidence: 2 });
    for (const scope of [{ project: "q" }, "portable"])
      expect(patternOf(records, scope)).toMatchObject({ otherCauses: [], evidence: 1 });
  });

  test("takes no evidence from an incomplete lesson, even once it is revised", () => {
    const incomplete = stored("lesson", { rootCause: undefined });
    expect(patternOf([incomplete])).toMatchObject({ complete: false, evidence: 0 });
    const revise = stored("revise", { text: { rootCause: "found" }, supersedes: [] });
    expect(patternOf([incomplete, revise])).toMatchObject({ complete: true, evidence: 0 });
  });
});

describe("corrections", () => {
  test("a revision beats every lesson, later ones too, and leaves no trace of the old text", () => {
    const records = [
      stored("lesson"),
      stored("revise", { text: { general: "better" }, supersedes: [] }),
      stored("lesson", { general: "later" }),
    ];
    expect(patternOf(records)).toMatchObject({
      general: "better",
      otherMethods: [],
      title: "npm ci rejects the lockfile",
    });
  });

  test("of two concurrent revisions the later stands and the other is shown, until one supersedes both", () => {
    const [one, two] = ["one", "two"].map((title) => stored("revise", { text: { title }, supersedes: [] }));
    const records = [stored("lesson"), two, one];
    expect(patternOf(records)).toMatchObject({ title: "two", conflicts: [{ field: "title", revise: one }] });
    const fromSlowClock = stored("revise", {
      at: "2020-01-01T00:00:00Z",
      text: { title: "three" },
      supersedes: [one.id, two.id],
    });
    expect(patternOf([...records, fromSlowClock])).toMatchObject({ title: "three", conflicts: [] });
  });

  test("a retraction stands until restored, and spares lessons that it did not name", () => {
    const old = stored("lesson", { title: "old" });
    const retract = stored("retract", { records: [old.id] });
    expect([...fold([old, retract]).retracted.keys()]).toEqual(["stale-lockfile"]);
    expect(patternOf([old, retract, stored("again")])).toBeUndefined();
    expect(patternOf([old, retract, stored("lesson", { title: "new" })]).title).toBe("new");
    expect(patternOf([old, retract, stored("restore", { supersedes: [retract.id] })]).title).toBe("old");
  });

  test("a merge takes in later records too, and a cycle resolves to the smallest id", () => {
    const lessons = ["a", "b", "c", "d"].map((patternId) =>
      stored("lesson", { patternId, session: patternId }),
    );
    const merges = ["db", "bc", "cb"].map(([patternId, into]) => stored("merge", { patternId, into }));
    const { patterns } = fold([...lessons, ...merges, stored("again", { patternId: "d", session: "e" })]);
    expect([...patterns.keys()]).toEqual(["b", "a"]);
    expect(patterns.get("b")).toMatchObject({ aliases: ["c", "d"], evidence: 4 });
  });
});
