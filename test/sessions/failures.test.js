import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { warnsOf } from "../../src/rules/session/command-warnings.ts";
import { commandsIn } from "../../src/rules/session/commands.ts";
import { isLastingCorrection } from "../../src/rules/session/corrections.ts";
import { observe } from "../../src/rules/session/observation.ts";
import { followFailures, isWorthALesson } from "../../src/rules/session/open-failures.ts";

const seen = (command, output, outcome = "succeeded") => observe({ tool: "Bash", command, outcome, output });
const sourcesOf = (...call) => seen(...call).symptoms.map(({ source }) => source);
const MISSING = "ModuleNotFoundError: No module named 'yaml'";

describe("an output", () => {
  test.for([
    "python3 app.py 2>&1 | tail -5",
    "python3 app.py || true",
    "cd api && timeout 60 python3 app.py; echo done",
    "bash -lc 'python3 app.py | grep Error'",
    "python3 app.py > out.log 2>&1; cat out.log",
    "git commit -m 'show the status page'",
    "for f in a b; do ./bin/test $f; done",
    "cat <<'EOF' > app.py\nimport yaml\nEOF\npython3 app.py | head",
  ])("of %j is read though it exits 0", (command) => {
    expect(sourcesOf(command, MISSING)).toEqual(["environment"]);
  });

  test.for([
    "cat build.log | tail -20",
    "grep -rn ModuleNotFound docs",
    "git -C api diff HEAD~1",
    "git log -p | head",
    "gh run view 7 --log-failed",
    "docker compose logs api",
    "sed -n 1,40p notes.md && echo done",
    "find . -name '*.log' | xargs cat",
    "echo 'python3 app.py'",
    "command -v pytest && cat build.log",
    "Set-Location api; Get-Content build.log | Where-Object Length | Sort-Object",
    'powershell.exe -Command "Get-Content build.log"',
  ])("of %j is only being read, even if that fails", (command) => {
    expect([seen(command, MISSING).searched, seen(command, MISSING, "failed").searched]).toEqual(["", ""]);
  });

  test.for([
    ["a.py:3:1: F401 [*] `os` imported but unused", "convention"],
    ["src/a.js\n  4:7  error  'x' is assigned a value but never used  no-unused-vars", "convention"],
    ["app/a.rb:9:3: C: Style/GuardClause: Use a guard clause.", "convention"],
    ["a.go:12:2: Error return value is not checked (errcheck)", "convention"],
    ["sh: 1: vitest: not found", "environment"],
    ["Error: listen EADDRINUSE: address already in use :::3000", "environment"],
    ["make: *** No rule to make target 'app'.  Stop.", "environment"],
    ["FAILED tests/test_a.py::test_total - assert 3 == 4", "test"],
    ["--- FAIL: TestTotals (0.00s)\n    a_test.go:9: got 3, want 4\nFAIL", "test"],
    ["a.ts(1,42): error TS2554: Expected 1 arguments, but got 0.", "slip"],
    ["./a.go:3:9: undefined: locale", "slip"],
    ["fatal: could not read Username for 'https://example.invalid'", "passing"],
    ["# pass 1\n# fail 1", "passing"],
    [" ! [remote rejected] a -> a (hook declined)\nerror: failed to push some refs to 'x'", "unknown"],
    ["exit: 2", "passing"],
    [
      'npm error code 1\nnpm error Missing script: "lnt"\nnpm error To see a list of scripts, run:',
      "environment",
    ],
    [
      "a.rb:1:in 'require': cannot load such file -- pg (LoadError)\n\tfrom a.rb:1:in '<main>'",
      "environment",
    ],
    [
      "npm : File npm.ps1 cannot be loaded because running scripts is disabled on this system.",
      "environment",
    ],
    [
      "FAIL a.test.js\n  ● Test suite failed to run\n    Cannot find module '@/db' from 'a.test.js'",
      "environment",
    ],
    [
      "thread 'a' panicked at a.rs:2:16:\nassertion `left == right` failed\nerror: test failed, to rerun",
      "test",
    ],
    ['a.py:9: error: Name "foo" is not defined  [name-defined]', "slip"],
    ["[ERROR] COMPILATION ERROR :\n[ERROR] A.java:[3,5] cannot find symbol\n[ERROR] -> [Help 1]", "slip"],
    ["3 issues:\n[lint] ERROR task failed", "passing"],
  ])("%j shows a failure of the kind %s", ([output, source]) => {
    expect(sourcesOf("just check | tail", output)).toEqual([source]);
    expect(sourcesOf("just check", `\u001b[31m${output.replaceAll("\n", "\r\n")}`, "failed")).toEqual([
      source,
    ]);
  });

  test.for([
    "Error: connection refused\n✓ reports a refused connection\n12 passed",
    "a.c:3:1: warning: unused variable 'x' [-Wunused-variable]",
    "Compiled error-page.tsx\n0 errors",
    "Error: boom\nok 1 - shows 2 errors for an empty form\n# pass 1\n# fail 0",
    "Error: boom\n  ✓ locks after 3 failed logins\nTests: 5 passed, 5 total",
    "a.js\n  9:1  warning  Unexpected console statement  no-console\n✖ 1 problem (0 errors, 1 warning)",
    "Found 3 errors (3 fixed, 0 remaining).",
    "a.rb:1:1: C: [Corrected] Style/GuardClause: Use one.\n1 offense detected, 1 offense corrected",
    "",
  ])("%j is a pass", (output) => {
    expect(seen("npm test | tail", output).hasPassed).toBe(true);
  });

  test("is not searched for a commit's subject", () => {
    const output = "[main af1db42] Mend sh: jest: not found\naf1db42 Fix 3 errors";
    expect(seen("git commit -aF note && git log --oneline", output).searched.trim()).toBe("");
  });

  test.for([
    ["FAIL a.test.js\n  ● sum › adds\nTests: 1 failed", "● sum › adds"],
    ["2 examples, 1 failure\nFailed examples:\nrspec ./a_spec.rb:3 # sums", "rspec ./a_spec.rb:3 # sums"],
    ["AppTest > adds() FAILED\n> There were failing tests.\nBUILD FAILED in 2s", "AppTest > adds() FAILED"],
  ])("%j names the test that failed", ([output, line]) => {
    expect(seen("bin/test", output, "failed").symptoms).toMatchObject([{ line, source: "test" }]);
  });

  test("shows each kind of failure once", () => {
    const output = [
      "a.py:1:1: F401 `os` unused",
      "b.py:2:1: F401 `re` unused",
      "b.py:9:80: E501 Line too long",
    ];
    expect(seen("ruff check", output.join("\n")).symptoms.map(({ line }) => line)).toEqual([
      output[0],
      output[2],
    ]);
  });

  test("of any command, and with any text, is read without a throw", () => {
    const piece = fc.constantFrom(
      "a",
      " ",
      "|",
      "&&",
      "(",
      ")",
      "'",
      '"',
      "$(",
      "<<E\n",
      "\n",
      "cat ",
      "Error: ",
      "`",
    );
    const text = fc.array(piece, { maxLength: 30 }).map((pieces) => pieces.join(""));
    fc.assert(
      fc.property(text, text, (command, output) => !seen(command, output, "failed").hasPassed),
      { seed: 1, numRuns: 500 },
    );
  });
});

/** Each step is a command with what it printed, or "edit". It returns what the last step is asked about. */
function askedAfter(...steps) {
  let followed = { open: [] };
  for (const step of steps) {
    const [command, output] = [step].flat();
    const { symptoms, hasPassed, isEdit } = seen(command, output ?? "", output ? "failed" : "succeeded");
    const met = symptoms.map((symptom) => ({ ...symptom, earlierSessions: 0 }));
    const edit = { met: [], hasPassed: false, isEdit: true, changed: ["a"] };
    followed = followFailures(
      followed.open,
      step === "edit" ? edit : { command, met, hasPassed, isEdit, changed: [] },
    );
  }
  return followed.fixes.filter(isWorthALesson).map(({ how }) => how)[0];
}

const LINT = "a.py:3:1: F401 `os` imported but unused";
const NO_PYTEST = ["python3 -m pytest tests/a.py", "/usr/bin/python3: No module named pytest"];

test.for([
  ["the same check", [["make lint | tail", LINT], "edit", "make lint"], "passed"],
  ["a wider check", [["ruff check src/a.py", LINT], "edit", "ruff check ."], "passed"],
  ["the part that failed", [["make fmt && make lint", LINT], "edit", "make lint"], "passed"],
  ["another part", [["make fmt && make lint", LINT], "edit", "make fmt"], undefined],
  ["a narrower check", [["ruff check", LINT], "edit", "ruff check b.py"], undefined],
  ["a question to the program", [["ruff check", LINT], "ruff --version"], undefined],
  ["another runner", [NO_PYTEST, "./bin/test tests/a.py"], "replaced"],
  ["a wrapper", [["tsc", "bash: tsc: command not found"], "npx tsc"], "replaced"],
  ["another name", [["python x.py", "zsh: command not found: python"], "python3 x.py"], "replaced"],
  ["the install alone", [NO_PYTEST, "pip install pytest"], undefined],
  ["the check after the install", [NO_PYTEST, "pip install pytest", NO_PYTEST[0]], "passed"],
  ["restoring the file", [NO_PYTEST, "git checkout tests/test_a.py tests/a.py"], undefined],
  ["reading the file", [NO_PYTEST, "cat tests/a.py"], undefined],
  [
    "a feature that was written",
    [["npm test", "AssertionError: expected 3 to be 4"], "edit", "npm test"],
    undefined,
  ],
  ["a bug that was mended", [["node a.js", "Error: the total is negative"], "edit", "node a.js"], undefined],
  [
    "the same, by sed",
    [["node a.js", "Error: the total is negative"], "sed -i s/-/+/ a.js", "node a.js"],
    undefined,
  ],
  ["a variable", [["node a.js", "Error: the ledger refuses the lease"], "LEASE=1 node a.js"], "passed"],
  ["a mistyped path", [["cat a.txt", "cat: a.txt: No such file or directory"], "cat b.txt"], undefined],
  ["a version in short", [["python3 a.py", MISSING], "python3 -V"], undefined],
  ["another task", [["make test", MISSING], "make"], undefined],
  ["a look for the program", [NO_PYTEST, "command -v pytest"], undefined],
  ["a branch named for tests", [NO_PYTEST, "git checkout -b fix-tests"], undefined],
  ["a run in the background", [NO_PYTEST, `cd . && ${NO_PYTEST[0]} > log &`], undefined],
  ["a run that hides its result", [NO_PYTEST, `${NO_PYTEST[0]} > log 2>&1 || true`], undefined],
  ["a run with no output", [NO_PYTEST, `${NO_PYTEST[0]} > log 2>&1 && echo ok`], "passed"],
  ["a change of mode", [["./x.sh", "bash: ./x.sh: Permission denied"], "chmod +x x.sh"], undefined],
  ["a second try at a script", [["node <<E\na.b\nE", "Error: no b"], "node <<E\na.c\nE"], undefined],
  ["a pull", [["git push", "error: failed to push some refs"], "git pull", "git push"], undefined],
  ["staging", [["git commit", "nothing to commit"], "git add .", "git commit"], undefined],
  ["a login", [["gh pr create", "error: not logged in"], "gh pr create"], undefined],
])("an ask follows %s: %j", ([, steps, how]) => {
  expect(askedAfter(...steps)).toBe(how);
});

test.for([
  ["No, we pin that to v4", true],
  ["no, use pnpm", true],
  ["That's wrong. Migrations must never be edited once merged.", true],
  ["Don't use npm here, we use pnpm", true],
  ["Stop — dist/ is generated", true],
  ["不对，我们这个项目用 pnpm", true],
  ["不要升级这个包，以后都固定在 v4", true],
  ["no, the other file", false],
  ["No, use the other file", false],
  ["No, we can do that later", false],
  ["No, we still get the same error", false],
  ["no thanks", false],
  ["Never mind, go on", false],
  ["We always deploy on Fridays. Add a calendar view.", true],
  ["Add a test that we never log secrets", false],
  ["Why does it print this?\n```\nNo, we never do that\n```", false],
  ["不对，是另一个文件", false],
  ["We use pnpm, not npm.", true],
  ["From now on use conventional commits", true],
  ["Why did you run npm? We use pnpm.", true],
  ["我们用的是 pnpm，不是 npm", true],
  ["不對，我們這個專案用 pnpm", true],
  ["No, it should be blue", false],
  ["No. It always crashes when I click save", false],
  ["Wait, we need a login page too", false],
  ["Why did you use lodash?", false],
  ["Never seen this error before.", false],
  ["不错，我们继续", false],
  ["不对，还是不能运行", false],
  ["为什么报错了，我们的服务起不来", false],
  ["别的文件也统一改一下", false],
  ["帮我看看我们这样写对不对", false],
])("%j is a correction that lasts: %s", ([message, expected]) => {
  expect(isLastingCorrection(message, true)).toBe(expected);
});

test("a first request's instructions correct nothing", () => {
  expect(isLastingCorrection("Never log secrets. Add an audit trail.", false)).toBe(false);
});

const PYTEST = {
  commands: ["python3 -m pytest"],
  general: "Run `PYTHONPATH=src python3 -m pytest`, never `python3 -m pytest`.",
};
const PUSH = { commands: ["git push"], general: "Use git push --force-with-lease, not git push --force." };
const NPM = { commands: ["npm install"], general: "Run `nvm use` first, since `package.json` pins Node." };

test.for([
  [PYTEST, "cd . && python3 -m pytest tests/a.py -q 2>&1 | tail -5", true],
  [PYTEST, "CI=1 timeout 60 /usr/bin/python3 -m pytest", true],
  [PYTEST, "bash -c 'python3 -m pytest'", true],
  [PYTEST, "PYTHONPATH=src python3 -m pytest -q", false],
  [PYTEST, "export PYTHONPATH=./src && python3 -m pytest", false],
  [PYTEST, "grep -rn 'python3 -m pytest' docs", false],
  [PYTEST, "cat <<EOF > run.sh\npython3 -m pytest\nEOF", false],
  [PYTEST, "python3 -m pytest_cov", false],
  [PUSH, "git push --force origin", true],
  [PUSH, "git push origin --force-with-lease", false],
  [PYTEST, "python3 -m pytest --version", false],
  [PUSH, "git -C api push", true],
  [PUSH, "git commit -m push", false],
  [NPM, "npm install && cat package.json", true],
  [NPM, "nvm use && npm install", false],
  [{ commands: ["git push --force"] }, "git push origin main --force", true],
  [{ commands: ["git push --force"] }, "git push origin main", false],
])("a lesson on %j warns of %j: %s", ([lesson, command, expected]) => {
  expect(warnsOf(lesson, commandsIn(command))).toBe(expected);
});
