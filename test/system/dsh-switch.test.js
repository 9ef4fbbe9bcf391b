import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { call, Dsh } from "../dsh/dsh.js";
import { test } from "../dsh/test.js";
import { FIXTURES, PROJECT, writeFiles } from "../support/programs.js";

const OLD = join(FIXTURES, "wikiskill-experience");
const SKILL = "wikiskill-edit-before-read";
const contentsOf = (dir) =>
  readdirSync(dir, { recursive: true, withFileTypes: true }).map((entry) => [
    entry.name,
    entry.isFile() && readFileSync(join(entry.parentPath, entry.name), "utf8"),
  ]);

test.for(["its default place", "where root points"])(
  "an old wiki at %s is taken over, and its skill can be rolled back",
  async (place, { dsh, machine, world }) => {
    const wiki = join(machine.home, place === "its default place" ? ".dsh/experience/wiki" : "my wiki");
    cpSync(join(OLD, "wiki"), wiki, { recursive: true });
    cpSync(join(OLD, "skills"), machine.skillDir, { recursive: true });
    dsh.configure({ root: place === "its default place" ? "" : "~/my wiki", p2MinRepeat: 7 });

    const first = await dsh.task(`/${SKILL} hello`, [
      call("propose", { action: "status" }),
      call("release", { action: "status" }),
    ]);
    expect(first.requests[0].system).toContain("[edit_before.read]");
    expect(JSON.parse(first.requests[1].result)).toMatchObject({
      records: 5,
      scenes: 4,
      deferredCount: 1,
      rubricFrozen: true,
      thresholds: { minRepeat: 7 },
    });
    expect(JSON.parse(first.requests[2].result)).toMatchObject({
      published: [SKILL],
      draftCount: 1,
      skillRoot: machine.skillDir,
    });
    expect(await machine.inStore("show", "local:.github/wikiskill/rubric.md")).toContain("version: 1");

    const rollback = { action: "rollback", name: "edit_before.read" };
    const script = [
      { tool: "skill", args: { name: SKILL } },
      call("release", { action: "receipts" }),
      call("release", rollback),
      call("release", { ...rollback, approvalToken: "USER-APPROVED" }),
    ];
    const { requests } = await dsh.task(`/${SKILL} again`, script);
    expect(requests[1].result).toContain("Read the target again");
    expect(JSON.parse(requests[2].result).receipts.map(({ via }) => via)).toEqual(
      expect.arrayContaining(["name-gesture", "skill-load"]),
    );
    expect(requests.slice(3).map(({ result }) => JSON.parse(result))).toMatchObject([
      { dryRun: true, removed: false },
      { dryRun: false, removed: true },
    ]);
    expect([machine.skills(), contentsOf(wiki)]).toEqual([[], contentsOf(join(OLD, "wiki"))]);
    expect(await machine.json("init", "--remote", await world.bareRemote())).toMatchObject({
      pushed: 0,
      notice: expect.stringContaining("5 earlier records"),
    });
  },
);

test.for(["before", "after"])(
  "with the old plugin installed %s this one, DSH starts and says how to remove it",
  async (order, { machine, model }) => {
    // It stands in for the old plugin where the two collide: the row id and a tool's name.
    const old = writeFiles(machine.folder("old-plugin"), {
      "package.json": JSON.stringify({
        name: "dsh-wikiskill-experience",
        version: "0.1.0",
        type: "module",
        main: "index.js",
        dsh: { bundle: { patch: "./patch.yml" } },
      }),
      "patch.yml": JSON.stringify([
        { insert: [{ id: "wikiskill-experience", name: "dsh-wikiskill-experience" }] },
      ]),
      "index.js": `export const inject = ["tools"];
      export function apply(ctx) {
        ctx.tools.register({ name: "wikiskill_record", description: "old", parameters: { type: "object" }, output: { schema: {}, render: () => [] }, execute: () => 0 });
      }`,
    });
    const dsh = new Dsh(machine, model);
    for (const spec of order === "before" ? [old, PROJECT] : [PROJECT, old]) await dsh.add(spec);
    const { code, stdout, stderr, requests } = await dsh.configure({ p2Enabled: false }).task("Hello");
    expect({ code, stdout, stderr }).toEqual({
      code: 0,
      stdout: "done\n",
      stderr: expect.stringContaining("dsh plugin --profile headless remove dsh-wikiskill-experience"),
    });
    const names = requests[0].tools.map(({ name }) => name);
    if (order === "before")
      expect([names.includes("wikiskill_search"), names.includes("wikiskill_propose")]).toEqual([
        true,
        false,
      ]);
  },
);
