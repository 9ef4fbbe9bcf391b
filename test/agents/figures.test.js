import { expect, onTestFinished, vi } from "vitest";
import { lesson } from "../support/lessons.js";
import { writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";
import { Agent } from "./agent.js";
import { ScriptedModel } from "./scripted-model.js";

const ERROR = "fatal: the ledger daemon refused the migration lease for orders";

test("Claude Code's own hooks feed the report", async ({ machine }) => {
  const model = await ScriptedModel.start();
  onTestFinished(() => model.stop());
  await machine.git("init", "--quiet");
  writeFiles(machine.cwd, { "migrate.sh": `[ -e released ] || { echo "${ERROR}" >&2; exit 3; }` });
  await machine.record(lesson({ patternId: "lease", errorDescription: ERROR }));
  const agent = new Agent("claude", machine, model);
  await machine.json("setup", "claude");

  await agent.task(
    "Migrate",
    ["sh migrate.sh", "touch released", "sh migrate.sh"].map((command) => agent.shell(command)),
  );
  const report = await vi.waitFor(
    async () => {
      const found = await machine.json("report");
      expect(found.lessons).toMatchObject([
        { patternId: "lease", told: { failures: 1, gone: 1, medianCalls: 2 } },
      ]);
      return found;
    },
    { timeout: 60_000, interval: 1000 },
  );
  expect(report).toMatchObject({ sessions: 1, repeats: { met: 1, told: 1 }, people: [{ writer: "alice" }] });
  expect(report.cost.tokens).toBeGreaterThan(100);
});
