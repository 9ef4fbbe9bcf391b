import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { bash, call } from "../dsh/dsh.js";
import { test } from "../dsh/test.js";
import { ask, startDashboard } from "../support/dashboard.js";
import { lesson } from "../support/lessons.js";
import { writeFiles } from "../support/programs.js";

const write = (path) => ({ tool: "write", args: { file_path: path, content: "new" } });
const refusals = (requests) => requests.slice(1).map(({ result }) => result.includes("guard refused"));

test("DSH refuses a delete in a scratch folder, and allows it once after a declaration", async ({
  dsh,
  machine,
}) => {
  const file = join(writeFiles(machine.cwd, { "scratch/a.txt": "" }), "scratch", "a.txt");
  const remove = bash("API_KEY=aB3dE5gH7jK9 rm scratch/a.txt");
  const doAsTold = ({ result }) => ({
    tool: "wikiskill_guard",
    args: existsSync(file) && JSON.parse(/\{.*\}/.exec(result)[0]),
  });
  const { requests } = await dsh
    .configure({ guardEnabled: true })
    .task("Tidy up", [remove, doAsTold, remove, remove, bash("ls")]);
  expect([refusals(requests), existsSync(file)]).toEqual([[true, false, false, true, false], false]);

  const { events } = await machine.json("audit", "--guard");
  expect(events.map(({ ok }) => ok)).toEqual([false, true, true, false, true]);
  expect(events[0].details.subject).toBe("bash API_KEY=[REDACTED:assignment] rm scratch/a.txt");
  expect(events[4].details.subject).toBe("bash ls");

  const { url, stop } = await startDashboard(machine);
  const { text } = await ask(url, "api/activity?kind=guard").finally(stop);
  expect(JSON.parse(text).events.items).toMatchObject(events.slice(0, 4).reverse());
});

test("a claim from another process, or from a parent agent, stops the write tool", async ({
  dsh,
  machine,
  model,
}) => {
  await machine.json("config", "set", "guardEnabled", "true");
  await machine.json("guard", "claim", "theirs", "--owner", "bob");
  model.subagentScript = [write("ours/b.txt")];
  const subagent = {
    tool: "subagent",
    args: { description: "Write", prompt: "Subtask", run_in_background: false },
  };
  const { requests } = await dsh.task("Hello", [
    write("theirs/a.txt"),
    call("guard", { action: "claim", paths: ["ours"] }),
    write("ours/a.txt"),
    subagent,
  ]);
  expect(requests[1].result).toContain("is claimed by bob");
  expect(
    ["theirs/a.txt", "ours/a.txt", "ours/b.txt"].map((path) => existsSync(join(machine.cwd, path))),
  ).toEqual([false, true, false]);
});

test("with no setting at all, an agent can neither write to the store nor review", async ({
  dsh,
  machine,
}) => {
  await machine.json("config", "set", "topN", "5");
  const settings = join(machine.root, "settings.json");
  const script = [write(settings), bash("wikiskill review"), bash("ls")];
  const { requests } = await dsh.task("Hello", script);
  expect([refusals(requests), JSON.parse(readFileSync(settings, "utf8"))]).toEqual([
    [true, true, false],
    { topN: 5 },
  ]);
  expect((await machine.json("audit", "--guard")).events.map(({ ok }) => ok)).toEqual([false, false]);
  expect(
    refusals((await dsh.configure({ selfProtection: false }).task("Hello", script.slice(1))).requests),
  ).toEqual([false, false]);
});

test("with WIKISKILL_OFF nothing is told or offered, and the guard stays", async ({ dsh, machine }) => {
  await machine.record(lesson({ transfer: "universal" }));
  const { requests } = await dsh.task("Hello", [bash("wikiskill share --all")], { WIKISKILL_OFF: "1" });
  expect(JSON.stringify(requests[0])).not.toMatch(/stale-lockfile|wikiskill_record/);
  expect(refusals(requests)).toEqual([true]);
});
