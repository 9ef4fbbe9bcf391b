import { readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { conversation } from "../support/hooks.js";
import { lesson } from "../support/lessons.js";
import { connectMcp } from "../support/mcp.js";
import { daysAhead, writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";

const ERROR = "fatal: Need to specify how to reconcile divergent branches.";
const pulling = (general, fields) =>
  lesson({
    patternId: "pull",
    title: "git pull refuses",
    rootCause: "The branches have diverged.",
    errorDescription: ERROR,
    general,
    ...fields,
  });
const needs = async (machine, options = {}) =>
  (await machine.json("curate", "status", options)).items.map(
    ({ patternId, kind }) => `${patternId} ${kind}`,
  );
const briefed = async (machine, options = {}) => (await machine.json("brief", options)).patternIds;

describe.concurrent("a lesson", () => {
  test("that is contradicted is told with both fixes, until one call settles it", async ({ machine }) => {
    await machine.record(pulling("Use git pull --rebase"));
    const { client, call } = await connectMcp(machine);
    expect((await call("record", pulling("Pull with --rebase."))).note).not.toContain("differs");
    const { note } = await call("record", pulling("Never rebase; use git pull --no-rebase"));
    expect(note).toContain('differs from yours: "Use git pull --rebase"');
    expect(await conversation(machine).fail("git pull", ERROR)).toMatch(
      /Fix \(\d{4}-.*--rebase \| Disputed .*\(\d{4}-.*--no-rebase/,
    );
    expect(await needs(machine)).toEqual(["pull disputed"]);

    await call("curate", JSON.parse(/\{"action":"revise".*?\}/.exec(note)[0]));
    expect(await needs(machine)).toEqual([]);
    await call("record", pulling("Use git pull --rebase"));
    expect(await needs(machine)).toEqual([]);
    const again = await call("record", pulling("Fetch, then reset to origin"));
    await call("curate", JSON.parse(/\{"action":"confirm".*?\}/.exec(again.note)[0]));
    await call("record", pulling("Delete the clone"));
    await call("curate", { action: "confirm", patternId: "pull", keep: "standing", reason: "no" });
    await client.close();
    expect(await machine.text("brief")).toMatch(
      /Fix: Never rebase; use git pull --no-rebase \| Also: Fetch, then reset to origin\n/,
    );
  });

  test("shows its age, expires, and can be confirmed", async ({ machine }) => {
    await machine.record([pulling("Use git pull --rebase"), lesson({ expires: "30 days" })]);
    expect(
      (
        await machine.attempt("record", "--file", "-", {
          input: JSON.stringify(lesson({ expires: "03/04/2030" })),
        })
      ).error,
    ).toContain("day or month first");
    Object.assign(machine.env, daysAhead(740));
    expect(await conversation(machine).fail("git pull", ERROR)).toContain("last 2 years ago");
    expect([await briefed(machine), await needs(machine)]).toEqual([["pull"], ["stale-lockfile expired"]]);
    await machine.json("curate", "confirm", "stale-lockfile", "--reason", "still broken upstream");
    expect([await briefed(machine), await needs(machine)]).toEqual([["stale-lockfile", "pull"], []]);
  });

  test("follows a rename, and is stale in its own project once its files have gone", async ({ machine }) => {
    const commit = async () => {
      await machine.git("add", "--all");
      await machine.git("commit", "--quiet", "--message", "Change");
    };
    await machine.git("init", "--quiet");
    writeFiles(machine.cwd, { "src/old.ts": "export const lock = 1;\n", "README.md": "" });
    await commit();
    await machine.record(lesson({ files: ["src/old.ts"], errorDescription: ERROR }));
    renameSync(join(machine.cwd, "src/old.ts"), join(machine.cwd, "src/new.ts"));
    await commit();
    expect([await briefed(machine), await needs(machine)]).toEqual([["stale-lockfile"], []]);
    expect((await machine.json("recall", "--file", "src/new.ts")).results).toHaveLength(1);

    rmSync(join(machine.cwd, "src/new.ts"));
    await commit();
    expect([await briefed(machine), await needs(machine)]).toEqual([[], ["stale-lockfile stale"]]);
    expect(await conversation(machine).fail("git pull", ERROR)).toContain("may be stale");
    expect(await briefed(machine, { cwd: machine.folder("other") })).toEqual(["stale-lockfile"]);
    await machine.json("curate", "confirm", "stale-lockfile", "--reason", "it holds anywhere");
    expect(await briefed(machine)).toEqual(["stale-lockfile"]);
  });

  test("loses one record, or one session's or writer's, and keeps the rest", async ({ machine }) => {
    const { ids } = await machine.record([
      pulling("Delete the clone", { sessionId: "a" }),
      pulling("Use --rebase", { sessionId: "b" }),
      lesson({ sessionId: "c" }),
      lesson({ sessionId: "b" }),
    ]);
    await machine.git("config", "--global", "user.name", "Bob");
    await machine.record(lesson({ patternId: "bobs" }));
    const listed = async (...flags) =>
      (await machine.json("list", ...flags)).results.map(({ patternId }) => patternId).sort();
    expect([
      await listed("--session", "b"),
      await listed("--writer", "bob"),
      await listed("--until", "1 Jan 2020"),
    ]).toEqual([["pull", "stale-lockfile"], ["bobs"], []]);

    await machine.json("curate", "retract", "--record", ids[0], "--reason", "wrong");
    expect((await machine.json("search", "pull")).results[0].general).toBe("Use --rebase");
    await machine.json("curate", "retract", "--session", "b", "--reason", "confused");
    await machine.json("curate", "retract", "--writer", "Bob", "--reason", "a trial");
    expect([await listed(), await listed("--state", "retracted")]).toEqual([
      ["stale-lockfile"],
      ["bobs", "pull"],
    ]);
    expect(await machine.attempt("curate", "retract", "--session", "b", "--reason", "again")).toMatchObject({
      exit: 1,
      code: "not-found",
    });
  });

  test("is merged with all its twins by one printed command, but not with one that opposes it", async ({
    machine,
  }) => {
    const twins = ["rejects", "refuses", "dislikes", "fails on", "stops at", "trips over"].map(
      (verb, index) => lesson({ patternId: `twin-${index}`, title: `npm ci ${verb} the lockfile` }),
    );
    await machine.record([
      ...twins,
      pulling("Use git pull --rebase"),
      pulling("Never use --rebase", { patternId: "pull-2" }),
    ]);
    const printed = await machine.text("curate", "duplicates");
    const commands = printed.match(/(?<=wikiskill )curate merge .*/g);
    expect([commands.length, printed]).toEqual([1, expect.stringContaining("A possible dispute: pull says")]);
    await machine.json(...commands[0].split(" "));
    expect([(await machine.json("status")).patterns, await needs(machine)]).toEqual([3, ["pull disputed"]]);
  });

  test("that only looks like others can be kept apart from them", async ({ machine }) => {
    await machine.record(["a", "b", "c"].map((patternId) => lesson({ patternId })));
    expect(await needs(machine)).toEqual(["a twins"]);
    expect((await machine.attempt("curate", "separate", "a", "--reason", "alone")).code).toBe(
      "invalid-input",
    );
    await machine.json("curate", "separate", "a", "b", "c", "--reason", "other tools");
    expect([await needs(machine), (await machine.json("status")).patterns]).toEqual([[], 3]);
  });

  test("is revised many times over with records that stay small", async ({ machine }) => {
    await machine.record(lesson());
    const input = Array.from({ length: 30 }, (_, index) =>
      JSON.stringify({
        action: "revise",
        patternId: "stale-lockfile",
        general: `Use way ${index}`,
        reason: "r",
      }),
    ).join("\n");
    const { id } = await machine.json("curate", "batch", "-", { input });
    await machine.json("export", "out");
    const stored = JSON.parse(
      readFileSync(
        join(machine.cwd, "out/knowledge/raw", id.slice(0, 4), id.slice(4, 6), id.slice(6, 8), `${id}.json`),
        "utf8",
      ),
    );
    expect([stored.supersedes.length, (await machine.json("show", "stale-lockfile")).page]).toEqual([
      1,
      expect.not.stringContaining("Concurrent"),
    ]);
    expect(await machine.json("compile", "--check", "--dir", "out")).toMatchObject({
      changed: 0,
      records: 31,
    });
    expect((await machine.attempt("export", ".")).error).toContain("is not empty");
  });
});
