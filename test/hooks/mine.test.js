import { expect } from "vitest";
import { lesson } from "../support/lessons.js";
import { connectMcp } from "../support/mcp.js";
import { writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";
import { claudeTranscript } from "../support/transcripts.js";

const LEASE = (name) =>
  `fatal: the ledger daemon refused the migration lease for '${name}' with DB_PASSWORD=hunter2hunter2`;
const lines = (rows) => rows.map((row) => (typeof row === "string" ? row : JSON.stringify(row))).join("\r\n");

function claudeSession(sessionId, cwd, steps) {
  const row = (part) => ({ sessionId, cwd, message: { content: [part] } });
  const rows = steps.flatMap(([command, error], id) => [
    row({ type: "tool_use", id, name: "Bash", input: { command } }),
    row({
      type: "tool_result",
      tool_use_id: id,
      is_error: error !== undefined,
      content: `Exit code 1\n${error}`,
    }),
  ]);
  return {
    [`.claude/projects/p/${sessionId}.jsonl`]: lines([
      '{"tool_use" cut short',
      "",
      { type: "new", message: 7, tool_use: [] },
      ...rows,
    ]),
  };
}

test("mine lists what recurred across sessions and agents, redacted, with its fix", async ({ machine }) => {
  const [secret, off] = [machine.folder("secret"), machine.folder("off")];
  await machine.json("config", "project", "local", { cwd: secret });
  await machine.json("config", "project", "off", { cwd: off });
  const failing = (error) => [["make deploy", error]];
  const item = {
    type: "CommandExecution",
    command: ["bash", "-lc", "npm test"],
    exit_code: 1,
    aggregated_output: LEASE("b"),
  };
  writeFiles(machine.home, {
    ...claudeSession("a", machine.cwd, [
      ["npm test", LEASE("a")],
      ["npm run unlock --token=s3cr3t-t0ken-value"],
      ["npm test"],
    ]),
    ".codex/sessions/2026/rollout-b.jsonl": lines([
      { type: "session_meta", payload: { id: "b", cwd: machine.cwd } },
      { payload: { type: "item_completed", item } },
    ]),
    ...claudeSession("c", machine.cwd, [
      ...failing("error: the only session keeps hitting this quota wall"),
      ...failing("error: the only session keeps hitting this quota wall"),
    ]),
    ...claudeSession("d", secret, failing("error: the merger codename is rejected by the vault")),
    ...claudeSession("e", secret, failing("error: the merger codename is rejected by the vault")),
    ...claudeSession("f", off, failing("error: the payroll export overflowed its buffer")),
    ...claudeSession("g", off, failing("error: the payroll export overflowed its buffer")),
  });

  expect((await machine.json("mine")).candidates).toMatchObject([
    {
      action: "npm",
      sessions: 2,
      agents: ["claude", "codex"],
      fixes: [[expect.stringContaining("npm run unlock"), "npm test"]],
    },
    { error: expect.stringContaining("merger codename"), isPrivate: true },
  ]);
  expect(await machine.everythingStored()).not.toMatch(/hunter2|s3cr3t|payroll/);
  expect((await machine.json("status")).records).toBe(0);

  const { client, call } = await connectMcp(machine);
  expect((await call("hint", {})).text).toMatch(
    /^- past-failure: npm \(2 sessions\).*It worked after: npm run unlock[^\n]*$/,
  );
  await call("record", lesson({ errorDescription: LEASE("c") }));
  expect((await call("hint", {})).text).not.toContain("past-failure");
  await client.close();
  expect(await machine.json("mine")).toMatchObject({ known: 1, candidates: [{ isPrivate: true }] });
});

test("mine counts a resumed session once, keeps to the most private project, and names what it cannot read", async ({
  machine,
}) => {
  const { cwd } = machine;
  const [secret, off] = [machine.folder("secret"), machine.folder("off")];
  await machine.json("config", "project", "local", { cwd: secret });
  await machine.json("config", "project", "off", { cwd: off });
  const stuck = { command: "python3 -m pytest | tail", output: "/usr/bin/python3: No module named pytest" };
  const steps = [stuck, { command: "bin/test" }];
  const visiting = (folder, output) => [{ command: `cd ${folder} && make`, exit: 2, output }];
  const twice = (id, fields) => ({
    ...claudeTranscript({ id: `${id}-1`, cwd, day: 5, ...fields }),
    ...claudeTranscript({ id: `${id}-2`, cwd, day: 6, ...fields }),
  });
  writeFiles(machine.home, {
    ...claudeTranscript({ id: "z-first", cwd, steps }),
    ...claudeTranscript({ id: "resumed", cwd, day: 1, steps: [...steps, stuck], copyOf: "z-first" }),
    ...claudeTranscript({ id: "later", cwd, day: 2, steps: [stuck] }),
    ...twice("secret", { steps: visiting(secret, "error: the merger codename is rejected by the vault") }),
    ...twice("off", { steps: visiting(off, "error: the payroll export overflowed its buffer") }),
    ...twice("reviewer", { cwd: machine.root, steps }),
    ".claude/projects/p/empty.jsonl": "",
    ".claude/projects/p/summary.jsonl": '{"type":"summary","leafUuid":"a"}',
    ".codex/sessions/new.jsonl": '{"version":99}',
    ".gemini/tmp/p/chats/cut.json": '{"sessionId":',
  });

  const mined = await machine.json("mine");
  expect(mined).toMatchObject({
    sessions: 4,
    repeating: 1,
    candidates: [
      { sessions: 2, isPrivate: false, fixes: [["bin/test"]] },
      { error: expect.stringContaining("merger"), isPrivate: true },
    ],
    warnings: [expect.stringContaining("new.jsonl cannot be read"), expect.stringContaining("cut.json")],
  });
  expect(await machine.text("mine")).toMatch(/^1 of your 4 sessions repeated a failure/);
});
