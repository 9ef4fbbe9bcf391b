// The rules and readers behind `mine`, with no process started.
import { describe, expect, test } from "vitest";
import { claudeReader } from "../../src/importers/transcripts/claude.ts";
import { codexReader } from "../../src/importers/transcripts/codex.ts";
import { geminiReader } from "../../src/importers/transcripts/gemini.ts";
import { EpisodeLog } from "../../src/rules/mining/episodes.ts";
import { recurrencesAmong, repeatingSessions } from "../../src/rules/mining/recurrences.ts";

const ran = (command, output = "") => ({ tool: "Bash", command, outcome: "succeeded", output });
const failed = (command, output) => ({ ...ran(command, output), outcome: "failed" });
const edited = (file) => ({ tool: "Edit", files: [file], isEdit: true, outcome: "succeeded", output: "" });

function episodesOf(calls) {
  const log = new EpisodeLog();
  for (const call of calls) log.add(call, call.files ?? []);
  return log.episodes;
}

/** Each argument is one session's calls. */
function recurrencesOf(...sessions) {
  const sightings = sessions.flatMap((calls, sessionNumber) =>
    episodesOf(calls).map((episode) => ({ episode, sessionNumber })),
  );
  return recurrencesAmong(sightings).sort((a, b) => b.worth - a.worth);
}

const sizesOf = (...outputs) =>
  recurrencesOf(...outputs.map((output) => [failed("make", output)])).map(({ sessions }) => sessions);

const NO_PYTEST = "/usr/bin/python3: No module named pytest";
const UNCHECKED = "a.go:1:2: Error return value of `f.Close` is not checked (errcheck)";

describe("failures are one kind", () => {
  test.each([
    ["a rule's messages", UNCHECKED, "b/c.go:9:1: Error return value is not checked (errcheck)"],
    ["a missing program's wordings", NO_PYTEST, "sh: 1: pytest: not found"],
    [
      "one message's names",
      "db.OperationalError: no such table: books",
      "db.OperationalError: no such table: a_b",
    ],
  ])("across %s", (_, ...outputs) => expect(sizesOf(...outputs)).toEqual([2]));

  test.each([
    [UNCHECKED, "a.go:1:2: G104: Errors unhandled (gosec)"],
    [NO_PYTEST, "/usr/bin/python3: No module named numpy"],
    ["TypeError: a.b is not a function", "TypeError: cart.total is not a function"],
  ])("but not %s and %s", (...outputs) => expect(sizesOf(...outputs)).toEqual([1, 1]));
});

test("missing scratch files, bare verdicts and errors that were only read are no failures to learn", () => {
  const session = [
    failed("cat /tmp/a.py", "cat: /tmp/a.py: No such file or directory"),
    failed("python3 a.py", "python3: can't open file '/tmp/a.py': [Errno 2] No such file or directory"),
    failed("mise run lint", "ERROR task failed"),
    ran("cat lint.log", UNCHECKED),
  ];
  expect(recurrencesOf(session, session)).toEqual([]);
});

test("a trap that caught two sessions ranks above a slip that caught twenty", () => {
  const slip = [
    failed("python3 a.py", "IndentationError: unexpected indent"),
    edited("a.py"),
    ran("python3 a.py"),
  ];
  const trap = [failed("python3 -m pytest", NO_PYTEST), ran("bin/test")];
  const ranked = recurrencesOf(...Array(20).fill(slip), trap, trap);
  expect(ranked.map(({ sessions }) => sessions)).toEqual([2, 20]);
  expect([...repeatingSessions(ranked)]).toEqual([21]);
});

test("a session repeats a failure only after an earlier one has got past it", () => {
  const stuck = [failed("python3 -m pytest", NO_PYTEST)];
  expect([...repeatingSessions(recurrencesOf(stuck, stuck, [...stuck, ran("bin/test")], stuck))]).toEqual([
    3,
  ]);
});

test.each([
  ["another program", [failed("python3 -m pytest", NO_PYTEST), ran("ls"), ran("bin/test")], ["bin/test"]],
  [
    "an installation",
    [
      failed("python3 -m pytest", NO_PYTEST),
      ran("cat a"),
      ran("pip install pytest"),
      ran("python3 -m pytest"),
    ],
    ["pip install pytest", "python3 -m pytest"],
  ],
  [
    "an edit, behind a pipe",
    [
      ran("make lint | tail", UNCHECKED),
      ran("make lint | tail", UNCHECKED),
      edited("a.go"),
      ran("make lint"),
    ],
    ["edit a.go", "make lint"],
  ],
])("a fix may be %s", (_, calls, steps) => {
  expect(episodesOf(calls)).toMatchObject([{ from: 0, fix: { to: calls.length - 1, steps } }]);
});

describe("every layout gives the same call", () => {
  const read = (reader, rows) =>
    rows.flatMap((row) => (reader.wants(JSON.stringify(row)) ? reader.read(row) : []));
  const command = ["bash", "-lc", "make app"];
  const meta = { type: "session_meta", payload: { id: "s", cwd: "/app" } };
  const item = (payload) => ({ type: "response_item", payload });
  const asked = (name, args) => ({
    type: "function_call",
    name,
    call_id: "c",
    arguments: JSON.stringify(args),
  });
  const replied = (output) => ({ type: "function_call_output", call_id: "c", output });
  const ended = { command, exit_code: 2, aggregated_output: "boom" };
  const inJson = replied(JSON.stringify({ output: "boom", metadata: { exit_code: 2 } }));
  const execution = [item(asked("exec_command", { cmd: "make app" }))];
  const processReply = item(replied("Wall time: 1\nProcess exited with code 2\nOutput:\nboom"));
  const completed = (fields) => ({ payload: { type: "item_completed", item: fields } });
  const toolCalls = (output) => [
    {
      id: "c",
      name: "run_shell_command",
      args: { command: "make app" },
      status: "success",
      result: [{ functionResponse: { response: { output } } }],
    },
  ];
  const claude = (content) =>
    [
      { type: "tool_use", id: "c", name: "Bash", input: { command: "make app" } },
      { type: "tool_result", tool_use_id: "c", is_error: true, content },
    ].map((part) => ({ sessionId: "s", cwd: "/app", message: { content: [part] } }));
  const gemini = () => geminiReader("/app");
  const OLD_GEMINI =
    "Command: make app\nDirectory: (root)\nOutput: boom\nError: (none)\nExit Code: 2\nSignal: (none)";

  test.each([
    ["Claude Code", claudeReader, claude("Exit code 2\nboom")],
    ["Claude Code, with no exit code", claudeReader, claude([{ type: "text", text: "boom" }])],
    [
      "Codex",
      codexReader,
      [meta, ...execution, completed({ type: "CommandExecution", ...ended }), processReply],
    ],
    [
      "Codex, with events",
      codexReader,
      [meta, ...execution, item({ type: "exec_command_end", call_id: "c", ...ended }), processReply],
    ],
    ["Codex, with a process's reply", codexReader, [meta, ...execution, processReply]],
    [
      "Codex, with a text reply",
      codexReader,
      [
        meta,
        item(asked("shell_command", { command: "make app" })),
        item(replied("Exit code: 2\nOutput:\nboom")),
      ],
    ],
    ["Codex, with a JSON reply", codexReader, [meta, item(asked("shell", { command })), item(inJson)]],
    [
      "Codex, with bare rows",
      codexReader,
      [
        { id: "s", instructions: null },
        { type: "message", content: [{ text: "<environment_context><cwd>/app</cwd>" }] },
        asked("shell", { command: ["make", "app"] }),
        inJson,
      ],
    ],
    [
      "Gemini CLI",
      gemini,
      [{ sessionId: "s" }, ...Array(2).fill({ toolCalls: toolCalls("Output: boom\nExit Code: 2") })],
    ],
    [
      "Gemini CLI, as one object",
      gemini,
      [{ sessionId: "s", messages: [{ toolCalls: toolCalls(OLD_GEMINI) }] }],
    ],
  ])("%s", (_, open, rows) => {
    const reader = open();
    const call = { command: "make app", outcome: "failed", output: "boom" };
    expect(read(reader, rows)).toMatchObject([{ session: "s", cwd: "/app", call }]);
    expect(reader.knewLayout()).toBe(true);
  });

  test("but a refused call is none, and a reply in an unknown form is owned up to", () => {
    expect(read(claudeReader(), claude("The user doesn't want to proceed with this tool use."))).toEqual([]);
    const reader = codexReader();
    expect(read(reader, [meta, ...execution, item(replied("<result code=2/>"))])).toEqual([]);
    expect(reader.knewLayout()).toBe(false);
  });
});
