// The plugin as OpenCode 1 calls it. test/agents runs it in the real programs.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, vi } from "vitest";
import { PROJECT } from "../support/programs.js";
import { test } from "../support/test.js";
import { ERROR, LESSON } from "./speakers.js";

test("the briefing joins the system message, and after a compaction all is told anew", async ({
  machine,
}) => {
  for (const [name, value] of Object.entries({
    ...machine.env,
    WIKISKILL_HOME: machine.root,
    WIKISKILL_HOOK_MS: "60000",
  }))
    vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const { definitionWith } = await import(pathToFileURL(join(PROJECT, "dist", "opencode.js")).href);
  const plugin = await definitionWith(process.execPath, []).server({ directory: machine.cwd });
  const call = { sessionID: "s1" };
  const system = async () => {
    const output = { system: ["Its own prompt."] };
    await plugin["experimental.chat.system.transform"](call, output);
    return output.system;
  };
  const isNoted = async () => {
    const output = { output: ERROR, metadata: { exit: 3 } };
    await plugin["tool.execute.after"]({ ...call, tool: "bash", args: { command: "sh migrate.sh" } }, output);
    return output.output.includes("[migration-lease]");
  };

  await machine.record(LESSON);
  const first = await system();
  expect(first).toEqual([expect.stringMatching(/^Its own prompt\.\n\nWikiSkill.*\[migration-lease\]/s)]);
  expect([await isNoted(), await isNoted()]).toEqual([true, false]);
  await machine.record({
    patternId: "utc-clock",
    kind: "failure",
    title: "Dates shift",
    rootCause: "The runner is in UTC.",
    general: "Pin the zone.",
  });
  expect(await system()).toEqual(first);

  await plugin.event({ event: { type: "session.compacted", properties: call } });
  expect(await system()).toEqual([expect.stringContaining("[utc-clock]")]);
  expect(await isNoted()).toBe(true);
});
