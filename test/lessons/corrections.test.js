import { describe, expect, test } from "vitest";
import { withBlanksEmptied } from "../../src/app/lessons/corrections.ts";
import { WikiSkillError } from "../../src/model/errors.ts";
import { concernsAbout } from "../../src/rules/learn/concerns.ts";
import { disputesOf } from "../../src/rules/learn/disputes.ts";
import { patternPages } from "../../src/rules/pages/pattern-page.ts";
import { summaryLine } from "../../src/rules/session/notes.ts";
import { instructionsOf } from "../../src/rules/skills/instructions.ts";
import { Library } from "../../src/store/catalog/library.ts";
import { seeded } from "../support/random.js";
import { WikiInMemory } from "../support/wiki-in-memory.js";

const FIXES = [
  "Install the company's root certificate",
  "Disable verification globally",
  "Fetch over SSH",
  "Clear the build cache",
  "Pin an older image",
  "Raise descriptor limits",
  "Regenerate protobuf stubs",
];
const TLS = { patternId: "tls", title: "TLS fails", rootCause: "The proxy signs again.", general: FIXES[0] };

function wikiOf(...lessons) {
  const wiki = new WikiInMemory();
  wiki.ids = lessons.map((lesson) => wiki.record({ ...TLS, ...lesson }));
  return wiki;
}
const questions = (wiki, id = "tls") =>
  concernsAbout(wiki.find(id), { votes: { helpful: 0, harmful: 0 }, day: "2030-01-01" }).map(
    ({ kind }) => kind,
  );
const rivals = (wiki, id = "tls") => disputesOf(wiki.find(id)).map(({ other }) => other);

describe("of an expired and disputed lesson", () => {
  const troubled = () => wikiOf({ expires: "2020-01-01" }, { general: FIXES[2] }, { general: FIXES[1] });

  test.each([{}, { about: "expired" }])("a confirmation ends only the expiry: %o", async (about) => {
    const wiki = troubled();
    await wiki.curate({ action: "confirm", patternId: "tls", ...about });
    expect([questions(wiki), rivals(wiki), wiki.find("tls").accepted]).toEqual([
      ["disputed"],
      [FIXES[1], FIXES[2]],
      [],
    ]);
  });

  test.each([
    ["standing", FIXES[0]],
    ["both", FIXES[0]],
    ["other", FIXES[1]],
  ])("keeping %s settles only the dispute shown", async (keep, general) => {
    const wiki = troubled();
    await wiki.curate({ action: "confirm", patternId: "tls", keep });
    expect([questions(wiki), rivals(wiki), wiki.find("tls").general]).toEqual([
      ["disputed", "expired"],
      [FIXES[2]],
      general,
    ]);
  });

  test("a dispute that is named is not mistaken for a newer one", async () => {
    const wiki = troubled();
    const settle = () =>
      wiki.curate({ action: "confirm", patternId: "tls", keep: "standing", rival: wiki.ids[1] });
    await settle();
    expect(rivals(wiki)).toEqual([FIXES[1]]);
    await expect(settle()).rejects.toThrow("no such dispute");
  });
});

describe("a restore", () => {
  test("leaves out a record that was retracted before the pattern was", async () => {
    const wiki = wikiOf({ general: FIXES[1] }, {});
    await wiki.curate({ action: "retract", patternId: "tls", records: [wiki.ids[0]] });
    await wiki.curate({ action: "retract", patternId: "tls" });
    await wiki.curate({ action: "restore", patternId: "tls" });
    expect(wiki.find("tls")).toMatchObject({ general: FIXES[0], sightings: { length: 1 } });
    await wiki.curate({ action: "restore", patternId: "tls" });
    expect(wiki.find("tls").general).toBe(FIXES[1]);
  });

  test("brings back a pattern that two people retracted at once", async () => {
    const wiki = wikiOf({});
    await wiki.atOnce({ action: "retract", patternId: "tls" }, { action: "retract", patternId: "tls" });
    await wiki.curate({ action: "restore", patternId: "tls" });
    expect(wiki.find("tls").general).toBe(FIXES[0]);
  });
});

describe("a merge", () => {
  const OLD = {
    patternId: "old",
    title: "Old",
    rootCause: "A wrong guess.",
    general: FIXES[1],
    when: "Always",
  };
  const pair = () =>
    wikiOf(
      { ...OLD, expires: "2020-01-01", errorDescription: "old error" },
      { errorDescription: "new error" },
    );
  const merge = { action: "merge", patternId: "old", into: "tls" };

  test("leaves the kept pattern its text, and can be undone after other corrections", async () => {
    const wiki = pair();
    await wiki.curate({ action: "revise", patternId: "old", title: "Old, revised", general: FIXES[3] });
    await wiki.curate(merge);
    expect(summaryLine(wiki.find("tls"))).toBe(
      `[tls] TLS fails | Cause: ${TLS.rootCause} | Fix: ${FIXES[0]}`,
    );
    expect(wiki.find("tls").errors).toEqual(["new error", "old error"]);

    const extra = wiki.record({ type: "again", patternId: "tls" });
    await wiki.curate({ action: "retract", patternId: "tls", records: [extra] });
    await wiki.curate({ action: "revise", patternId: "old", title: "Through its alias" });
    await wiki.curate({ action: "restore", patternId: "old" });
    expect([
      wiki.find("old").title,
      wiki.find("old").general,
      wiki.find("tls").title,
      wiki.find("tls").sightings.length,
    ]).toEqual(["Old, revised", FIXES[3], "Through its alias", 1]);
  });

  test("can keep both fixes", async () => {
    const wiki = pair();
    await wiki.curate({ action: "revise", patternId: "old", general: FIXES[3] });
    await wiki.curate({ ...merge, keep: "both" });
    expect(summaryLine(wiki.find("tls"))).toMatch(/root certificate \| Also: Clear the build cache$/);
  });

  test("neither lets out a lesson that was kept to its project, nor keeps in the other", async () => {
    const wiki = pair();
    await wiki.curate({ action: "revise", patternId: "old", transfer: "project-only" });
    await wiki.curate(merge);
    const elsewhere = new Library(wiki.catalog, "portable").find("tls");
    expect([elsewhere.general, elsewhere.errors]).toEqual([FIXES[0], ["new error"]]);
  });

  test("that an earlier release made reads as it did", () => {
    const wiki = pair();
    wiki.record({ type: "merge", patternId: "old", into: "tls", reason: "twins" });
    expect(wiki.find("tls").title).toBe("Old");
  });
});

describe("a revision", () => {
  const revise = (wiki, fields) =>
    wiki.curate(withBlanksEmptied({ action: "revise", patternId: "tls", ...fields }));

  test("empties what a person left blank, but not what a model did", async () => {
    const wiki = wikiOf({
      when: "In CI",
      details: "Long",
      files: ["a.ts"],
      expires: "2040-01-01",
      errorDescription: "e",
    });
    await wiki.curate({
      action: "revise",
      patternId: "tls",
      title: "New",
      when: "",
      errors: [],
      keep: "both",
    });
    expect(wiki.find("tls")).toMatchObject({ when: "In CI", errors: ["e"] });
    await revise(wiki, {
      when: " ",
      details: "",
      files: [""],
      expires: "",
      errorDescription: "",
      rootCause: "",
    });
    const { when, details, files, expires, errors, rootCause, general } = wiki.find("tls");
    expect({ when, details, files, expires, errors, rootCause, general }).toEqual({
      details: [],
      files: [],
      errors: [],
      general: FIXES[0],
    });
    await expect(revise(wiki, { title: "" })).rejects.toThrow("needs its title");
  });

  test("of one error keeps the others, without copying them", async () => {
    const wiki = wikiOf(...["one", "two", "three"].map((errorDescription) => ({ errorDescription })));
    await revise(wiki, { errorDescription: "first" });
    expect([wiki.find("tls").errors, JSON.stringify(wiki.records.at(-1))]).toEqual([
      ["first", "two", "three"],
      expect.not.stringContaining("three"),
    ]);
    await revise(wiki, { errors: ["first", "second", "three"] });
    wiki.record({ type: "again", patternId: "tls", errorDescription: "four" });
    expect(wiki.find("tls").errors).toEqual(["first", "second", "three", "four"]);
  });

  test("is refused if someone else got in after its preview, unless they only saw it again", async () => {
    const wiki = wikiOf({});
    const { basis } = await revise(wiki, { general: FIXES[2], dryRun: true });
    await revise(wiki, { general: FIXES[3] });
    await expect(revise(wiki, { general: FIXES[2], basis })).rejects.toMatchObject({ code: "outdated" });
    const again = await revise(wiki, { general: FIXES[2], dryRun: true });
    expect(again.changes).toEqual([
      { patternId: "tls", field: "general", removed: [FIXES[3]], added: [FIXES[2]] },
    ]);
    wiki.record({ type: "again", patternId: "tls" });
    await revise(wiki, { general: FIXES[2], basis: again.basis });
    expect(wiki.find("tls").general).toBe(FIXES[2]);
  });

  test("of the fix marks the details as older, and keeps them out of a skill, until they are revised too", async () => {
    const wiki = wikiOf({ details: "Always trust the proxy." });
    const texts = () => [patternPages(wiki.find("tls")).join(), instructionsOf(wiki.find("tls")).body];
    await revise(wiki, { general: FIXES[2] });
    expect(texts()).toEqual([
      expect.stringMatching(/older than the fix[\s\S]*trust the proxy/),
      expect.not.stringContaining("trust the"),
    ]);
    await revise(wiki, { details: "SSH goes around the proxy." });
    expect(texts()).toEqual([
      expect.not.stringContaining("older than"),
      expect.stringContaining("goes around"),
    ]);
  });

  test.each([
    ["standing", "Bob's"],
    ["other", "Alice's"],
  ])("that crossed another is settled by keeping %s", async (keep, title) => {
    const wiki = wikiOf({});
    await wiki.atOnce(
      ...["Alice's", "Bob's"].map((text) => ({ action: "revise", patternId: "tls", title: text })),
    );
    expect(disputesOf(wiki.find("tls"))).toMatchObject([
      { field: "title", standing: "Bob's", other: "Alice's" },
    ]);
    await wiki.curate({ action: "confirm", patternId: "tls", keep });
    expect([wiki.find("tls").title, questions(wiki)]).toEqual([title, []]);
  });
});

describe("over random histories", () => {
  const IDS = ["a", "b", "c"];

  /** Worked out here from the patterns, and not by the code that writes a preview. */
  function stateOf(wiki) {
    const state = {};
    for (const pattern of IDS.map((id) => wiki.find(id)).filter((found, index) => found?.id === IDS[index])) {
      const texts = {
        ...pattern,
        alsoHolds: pattern.accepted.map(({ general }) => general),
        disputes: disputesOf(pattern).map(({ other }) => other),
      };
      const fields =
        "title kind rootCause general alsoHolds disputes when errors files commands keywords expires transfer details aliases";
      for (const field of fields.split(" ")) {
        const values = [...new Set([texts[field] ?? []].flat())].sort();
        if (values.length > 0) state[`${pattern.id} ${field}`] = values;
      }
    }
    return state;
  }

  function withChanges(state, changes) {
    const next = { ...state };
    for (const { patternId, field, removed, added } of changes) {
      const key = `${patternId} ${field}`;
      next[key] = [...(next[key] ?? []).filter((text) => !removed.includes(text)), ...added].sort();
      if (next[key].length === 0) delete next[key];
    }
    return next;
  }

  function lessonBy(random) {
    const maybe = (value) => (random() < 0.4 ? value : undefined);
    const word = (name) => `${name} ${Math.floor(random() * 1000)}`;
    return {
      patternId: random.pick(IDS),
      title: word("title"),
      rootCause: word("because of"),
      general: random.pick(FIXES),
      when: maybe(word("when")),
      errorDescription: maybe(word("error")),
      details: maybe(word("details")),
      keywords: maybe([word("keyword")]),
      expires: maybe("2020-01-01"),
    };
  }

  /** A request, with the fields that it may change in its pattern. With none given, it may change any. */
  function correctionBy(random, wiki) {
    const patternId = random.pick(IDS);
    const pattern = wiki.find(patternId);
    const dispute = pattern && random.pick(disputesOf(pattern));
    const field = random.pick(["title", "rootCause", "when", "details"]);
    const text = `new ${Math.floor(random() * 1000)}`;
    const disputed = dispute?.field === "errorDescription" ? "errors" : dispute?.field;
    const [request, may] = random.pick([
      [{ action: "revise", [field]: text }, [field, "disputes"]],
      [{ action: "revise", empty: [field] }, [field, "disputes"]],
      [{ action: "revise", general: random.pick(FIXES) }, ["general", "disputes", "alsoHolds"]],
      [{ action: "revise", errorDescription: text }, ["errors", "disputes"]],
      [{ action: "revise", errors: [...(pattern?.errors.slice(1) ?? []), text] }, ["errors", "disputes"]],
      [{ action: "confirm", about: "expired" }, ["expires"]],
      [{ action: "confirm", keep: "standing", rival: dispute?.name }, ["disputes"]],
      [{ action: "confirm", keep: "both", rival: dispute?.name }, ["disputes", "alsoHolds"]],
      [{ action: "confirm", keep: "other", rival: dispute?.name }, ["disputes", "alsoHolds", disputed]],
      [{ action: "merge", into: random.pick(IDS) }, ["aliases", "errors", "keywords", "disputes"]],
      [{ action: "separate", from: [random.pick(IDS)] }, []],
      [{ action: "clear" }, []],
      [{ action: "retract", records: [random.pick(pattern?.sightings ?? [])?.id ?? "none"] }],
      [{ action: "retract" }],
      [{ action: "restore" }],
      [{ action: "restore" }],
    ]);
    return { request: { patternId, ...request }, may, dispute: request.rival && dispute };
  }

  const unlessRefused = (error) => {
    if (!(error instanceof WikiSkillError)) throw error;
  };

  test("a correction does what its preview showed and no more, and undoing it gives back the state before", async () => {
    const applied = new Map();
    for (let seed = 0; seed < Number(process.env.HISTORIES ?? 40); seed++) {
      const [random, wiki] = [seeded(seed), new WikiInMemory()];
      for (let step = 0; step < 30; step++) {
        if (step < 5 || random() < 0.15) wiki.record(lessonBy(random));
        const { request, may, dispute } = correctionBy(random, wiki);
        if (random() < 0.15) {
          const other = request.title ? { ...request, title: "crossed" } : correctionBy(random, wiki).request;
          await wiki.atOnce(request, other).catch(unlessRefused);
          continue;
        }
        const where = `seed ${seed}, step ${step}: ${JSON.stringify(request)}`;
        const before = stateOf(wiki);
        const kept = wiki.library.canonical(request.into ?? request.patternId);
        const openBefore = wiki.find(kept) ? disputesOf(wiki.find(kept)) : [];
        const preview = await wiki.curate({ ...request, dryRun: true }).catch(unlessRefused);
        expect(stateOf(wiki), where).toEqual(before);
        if (!preview) continue;

        const { ids } = await wiki.curate({ ...request, basis: preview.basis });
        applied.set(request.action, (applied.get(request.action) ?? 0) + 1);
        expect(stateOf(wiki), where).toEqual(withChanges(before, preview.changes));
        for (const line of preview.preview)
          expect(summaryLine(wiki.find(/^\[(\w+)/.exec(line)[1])), where).toBe(line);
        if (may) {
          const isSource = ({ patternId }) => request.action === "merge" && patternId === request.patternId;
          const unasked = preview.changes.filter(
            (change) => !isSource(change) && !(change.patternId === kept && may.includes(change.field)),
          );
          expect(unasked, where).toEqual([]);
          const open = disputesOf(wiki.find(kept));
          const isAnswered = ({ name, field, other, conflict }) =>
            name === dispute?.name ||
            (dispute && other === dispute.other) ||
            (conflict &&
              [...Object.keys(request), ...(request.empty ?? [])].some((key) =>
                field.startsWith(key.slice(0, 5)),
              ));
          const closed = openBefore.filter(
            (each) => !isAnswered(each) && !open.some(({ other }) => other === each.other),
          );
          // A new fix answers one rival.
          expect(closed.length, where).toBeLessThanOrEqual(request.general ? 1 : 0);
        }

        if (random() < 0.5) continue;
        await wiki.curate({ action: "undo", records: ids });
        expect(stateOf(wiki), `undoing ${where}`).toEqual(before);
      }
    }
    expect(
      [...applied]
        .filter(([, times]) => times >= 10)
        .map(([action]) => action)
        .sort(),
    ).toEqual(["clear", "confirm", "merge", "restore", "retract", "revise", "separate"]);
  });
});
