// Every way in, against every kind of private source. Each cell has a word of its own, which is sought in every way out.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { openMachine } from "../../src/app/machine/machine.ts";
import { WikiSkillError } from "../../src/model/errors.ts";
import { engineOn } from "../support/engine.js";
import { daysAhead, PROJECT } from "../support/programs.js";
import { test } from "../support/test.js";
import { layOutSources } from "./private-sources.js";
import { WAYS_IN } from "./ways-in.js";

/** Letters only, since digits do not tell two failures apart. */
const spelled = (number) =>
  [...String(number).padStart(3, "0")].map((digit) => "bdfgklmnpr"[digit]).join("o");

async function fillTable(machine, sources) {
  const opened = openMachine({ env: machine.env, packageDir: PROJECT });
  await opened.state.settings.update(() => ({ autoRecord: true, guardEnabled: true }));
  const sessionOn = engineOn(machine);
  const elsewhere = sessionOn("elsewhere", { cwd: sources["a shared project"].cwd });
  const cells = [];
  for (const [wayName, way] of Object.entries(WAYS_IN))
    for (const [sourceName, source] of Object.entries(sources)) {
      if (!way.takes.includes(source.kind)) continue;
      const [mark, plain] = [`zebra${spelled(cells.length)}`, `plain${spelled(cells.length)}`];
      const agent = async (id = "only") => {
        const [name, session] = [`${plain}-${id}`, sessionOn(`${plain}-${id}`, { cwd: source.cwd })];
        await session.pass("ls");
        await source.visit?.(name, (cwd) => sessionOn(name, { cwd }).pass("ls"));
        await session.pass("ls");
        return session;
      };
      await way.send({ ...source, machine, opened, agent, elsewhere, mark, plain }).catch((error) => {
        if (source.sharing !== "off" || !(error instanceof WikiSkillError)) throw error;
      });
      cells.push({ name: `${wayName}, from ${sourceName}`, mark, sharing: source.sharing, way });
    }
  await opened.store.committer.settled();
  return cells;
}

async function waysOut(world, machine, repo) {
  // Two days on, the day's usage goes out too.
  await machine.json("sync", { env: daysAhead(2) });
  await world.action();
  const folder = join(machine.home, "export");
  await machine.json("export", "--shared", folder);
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
  return {
    "the remote's objects": await machine.git("-C", repo.dir, "cat-file", "--batch-all-objects", "--batch"),
    "pull requests": JSON.stringify(repo.pulls),
    "the export": files.map((each) => readFileSync(join(each.parentPath, each.name), "utf8")).join("\n"),
  };
}

test.concurrent.for(["after joining", "before joining, and then share --all"])(
  "no private text gets out, whichever way it came in: %s",
  { timeout: 600_000 },
  async (when, { world, machine }) => {
    const { url, repo } = await world.startGitHub();
    const sources = await layOutSources(machine);
    const isEarly = when !== "after joining";
    if (!isEarly) await machine.json("init", "--remote", url);
    const cells = await fillTable(machine, sources);
    if (isEarly) {
      await machine.json("init", "--remote", url);
      await machine.json("share", "--all");
    }
    const out = await waysOut(world, machine, repo);
    const stored = await machine.everythingStored();

    const faults = cells.flatMap(({ name, mark, sharing, way }) => {
      const found = Object.keys(out).filter((wayOut) => out[wayOut].includes(mark));
      const isForTeam = sharing === "shared" && !way.staysHere;
      // The controls show that each way does carry its mark.
      if (isForTeam) return found.includes("the export") ? [] : `${name}: did not reach the team`;
      if (found.length > 0) return `${name}: is in ${found.join(", ")}`;
      if (sharing === "off") return stored.includes(mark) ? `${name}: was stored` : [];
      return stored.includes(mark) ? [] : `${name}: was not kept`;
    });
    expect(faults).toEqual([]);
    expect(out["pull requests"]).toContain("zebra");
  },
);

test("nothing but the sharing gate writes to the journal", () => {
  const writers = readdirSync(join(PROJECT, "src"), { recursive: true })
    .filter((path) => path.endsWith(".ts"))
    .filter((path) =>
      /journal\s*\.append\(|usage\s*\.note\(/.test(readFileSync(join(PROJECT, "src", path), "utf8")),
    );
  expect(writers).toEqual([join("app", "machine", "sharing.ts")]);
});
