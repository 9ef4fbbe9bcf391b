// Which outputs bring back a lesson, which only point to it, and what its writer is told.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { adviceOn } from "../../src/rules/learn/advice.ts";
import { Catalog } from "../../src/store/catalog/catalog.ts";
import { Library } from "../../src/store/catalog/library.ts";
import { failureKinds, lessonOf } from "../support/lessons.js";
import { SEED, stored } from "../support/records.js";

const libraryOf = (...records) =>
  new Library(Catalog.of(records.map((fields) => stored(fields.type ?? "lesson", fields))), "all");
const ids = (hits) => hits.map(({ pattern }) => pattern.id);

/** What an agent gets for each output, from a wiki of one pattern. */
function answers(records, ...outputs) {
  const library = libraryOf(...[records].flat());
  return outputs.map((output) => {
    if (library.recall(output)) return "note";
    return library.resembling(output).length > 0 ? "pointer" : "nothing";
  });
}

const COMMON = [
  ["A value that is no function is called", "TypeError: NAME[shade] is not a function"],
  ["A value that is no function is called", "TypeError: NAME.total is not a function"],
  ["Reading properties of undefined", "TypeError: Cannot read properties of undefined (reading 'NAME')"],
  ["A name is used before its import", "ReferenceError: NAME is not defined"],
  ["A name is used before its import", "NameError: name 'NAME' is not defined"],
  ["A missing key stops the import", "KeyError: 'NAME'"],
  ["None has no attribute", "AttributeError: 'NoneType' object has no attribute 'NAME'"],
  ["A method is called on nil", "a.rb:3:undefined method 'NAME' for nil (NoMethodError)"],
  ["A name is used before its import", "./main.go:7:2: undefined: NAME"],
  ["A property is misspelt", "a.ts(1,2): error TS2339: Property 'NAME' does not exist on type 'NAME'."],
  ["A file is opened by a relative path", "Error: ENOENT: no such file or directory, open 'conf/NAME.json'"],
  ["The shell cannot find a program", "bash: line 1: NAME: command not found"],
  ["The shell cannot find a program", "sh: 1: NAME: not found"],
  ["The shell cannot find a program", "zsh: command not found: NAME"],
  ["A script is not executable", "bash: ./NAME.sh: Permission denied"],
];

describe.each(COMMON)("%s: %s", (title, error) => {
  const [own, other] = ["palette", "router"].map((name) => error.replaceAll("NAME", name));

  test("a lesson about one cause is told for its own names, and its writer learns why", () => {
    const lesson = { title: "paint 6 is ESM-only", errorDescription: own };
    const elsewhere = `starting\n${own.replace(/a\.(rb|ts)|main\.go/, "lib/other.$1x")}\n    at log (/srv/log.js:1:2)`;
    expect(answers(lesson, elsewhere, other)).toEqual(["note", "pointer"]);
    expect(adviceOn(stored("lesson", lesson)).join()).toMatch(/too common to stand alone.*names .palette/);
  });

  test("a lesson about the error as such is told under any name", () => {
    const lesson = { title, errorDescription: own };
    expect(answers(lesson, own, other)).toEqual(["note", "note"]);
    expect(adviceOn(stored("lesson", lesson))).toEqual([]);
  });
});

test("a short error is known in each shell's wording, and not inside a longer message", () => {
  const missing = { title: "A tool is not installed", errorDescription: "bash: jq: command not found" };
  expect(answers(missing, "sh: 1: rg: not found", "(eval):1: command not found: fd")).toEqual([
    "note",
    "note",
  ]);
  expect(answers(missing, "GET /a: 404 Not Found", "error: branch 'x' not found")).not.toContain("note");
  const denied = { title: "A script is not executable", errorDescription: "bash: ./a.sh: Permission denied" };
  const others = ["git@host: Permission denied (publickey).", "cat: /etc/a: Permission denied"];
  expect(answers(denied, ...others)).not.toContain("note");
});

test("a short error keeps the name that its lesson mentions", () => {
  const lesson = {
    title: "The program python is missing",
    errorDescription: "bash: python: command not found",
  };
  expect(answers(lesson, "/bin/sh: 1: python: not found", "bash: jq: command not found")).toEqual([
    "note",
    "pointer",
  ]);
});

test("a missing program points to the lesson on it, in whatever words it was missed", () => {
  const lesson = { title: "pytest is not installed", errorDescription: "python3: No module named pytest" };
  expect(answers(lesson, "bash: pytest: command not found", "bash: jq: command not found")).toEqual([
    "pointer",
    "nothing",
  ]);
});

test("a common error's name is kept whole", () => {
  const lesson = { errorDescription: "TypeError: router.mount is not a function" };
  expect(answers(lesson, "TypeError: router.regster is not a function")).toEqual(["pointer"]);
});

test("a symptom with no name needs a line that says where", () => {
  const at = (file) =>
    `Traceback (most recent call last):\n  File "${file}", line 3\nIndexError: list index out of range`;
  const lesson = { title: "The feed ends with a blank row", errorDescription: at("feed.py") };
  expect(answers(lesson, at("feed.py"), at("cart.py"))).toEqual(["note", "pointer"]);
  expect(adviceOn(stored("lesson", lesson)).join()).toContain("names the file or function");
});

describe("a diagnostic", () => {
  const RULES = [
    [
      "wrapcheck",
      "a.go:6:9: error returned from external package is unwrapped: sig: func os.Open(name string) (wrapcheck)",
      "b/c.go:2:1: error returned from interface method should be wrapped (wrapcheck)",
      "b/c.go:2:1: error returned from external package is unwrapped (errorlint)",
    ],
    [
      "no-unused-vars",
      "  3:7  error  'a' is assigned a value but never used  @typescript-eslint/no-unused-vars",
      "  9:1  warning  'Row' is defined but never used. Allowed unused args must match /^_/u  @typescript-eslint/no-unused-vars",
      "  3:7  error  'a' is assigned a value but never used  no-useless-assignment",
    ],
    [
      "union-attr",
      'a.py:4: error: Item "None" of "Row | None" has no attribute "id"  [union-attr]',
      'b.py:9: error: Item "int" of "int | str" has no attribute "upper"  [union-attr]',
      'b.py:9: error: "Row" has no attribute "id"  [attr-defined]',
    ],
    [
      "B904",
      "a.py:4:9: B904 Within an `except` clause, raise exceptions with `raise ... from err`",
      "b.py:7:1: B904 Within an `except*` clause, raise exceptions with `raise ... from None` to distinguish them",
      "b.py:7:1: B012 Within an `except` clause, raise exceptions with care",
    ],
    [
      "GuardClause",
      "a.rb:2:5: C: Style/GuardClause: Use a guard clause (return unless ok) instead of wrapping the code",
      "b.rb:8:3: C: [Correctable] Style/GuardClause: Use a guard clause (raise Gone if late && closed) instead",
      "b.rb:8:3: C: Style/Next: Use a guard clause (return unless ok) instead of wrapping the code",
    ],
    [
      "useConst",
      "a.ts:1:1 lint/style/useConst ━━━",
      "b.ts:4:3 lint/style/useConst  FIXABLE  ━━━",
      "b.ts:4:3 lint/style/noVar ━━━",
    ],
    [
      "F401",
      "a.py:1:8: F401 [*] `os` imported but unused",
      "F401 `a.b` imported but unused; consider removing it",
      "F811 `os` imported but unused",
    ],
    [
      "gosec",
      "a.go:1:2: G304: Potential file inclusion via variable (gosec)",
      "[lint] b.go:3:4: G304: Potential file inclusion via variable (gosec)",
      "b.go:3:4: G204: Subprocess launched with variable (gosec)",
    ],
  ];

  test.each(RULES)("of %s is known by its rule", (rule, errorDescription, sameRule, otherRule) => {
    const [same, other] = answers({ title: `CI enforces ${rule}`, errorDescription }, sameRule, otherRule);
    expect([same, other === "note"]).toEqual(["note", false]);
  });

  test("can recur without the others that were pasted with it", () => {
    const [first, second] = RULES;
    const lesson = {
      title: "CI enforces wrapcheck",
      errorDescription: `${first[1]}\n${second[1]}\n2 issues`,
    };
    expect(answers(lesson, first[2], second[2]).map((answer) => answer === "note")).toEqual([true, false]);
  });
});

describe("a confirmed wording", () => {
  const missing = (name) => `ModuleNotFoundError: No module named '${name}'`;
  const lesson = { title: "import cv2 fails", errorDescription: missing("cv2") };
  const again = (errorDescription) => ({ type: "again", errorDescription });

  test("is known from then on", () => {
    const wording = "ImportError: libGL.so.1: cannot open shared object file";
    expect([answers(lesson, wording), answers([lesson, again(wording)], wording)]).toEqual([
      ["nothing"],
      ["note"],
    ]);
  });

  test.each([missing("skimage"), "bash: skimage: command not found"])(
    "%s adds one name, not all",
    (wording) => {
      const outputs = [wording, wording.replace("skimage", "torch"), missing("cv2")];
      expect(answers([lesson, again(wording)], ...outputs)).toEqual(["note", "pointer", "note"]);
    },
  );
});

test("an error in an unknown wording points to the lesson whose words it uses", () => {
  const library = libraryOf(...failureKinds().map((kind) => lessonOf(kind)), {
    errorDescription: "npm error code EUSAGE",
  });
  expect(ids(library.resembling("error: the lockfile and package.json disagree"))).toEqual([
    "stale-lockfile",
  ]);
  expect(library.resembling("/home/dev/billing/ledger.js:3: error: the kettle is cold")).toEqual([]);
});

describe("an output with several failures", () => {
  const kinds = failureKinds();
  const library = libraryOf(...kinds.map((kind) => lessonOf(kind)));

  test("brings back each one's lesson, in whatever order they stand", () => {
    const someKinds = fc.shuffledSubarray(kinds, { minLength: 2, maxLength: 5 });
    fc.assert(
      fc.property(someKinds, fc.integer({ min: 1, max: 5 }), (chosen, run) => {
        const output = chosen.map(({ failures }) => failures[run].output).join("\n");
        expect(ids(library.recallAll(output)).sort()).toEqual(chosen.map((kind) => kind.patternId).sort());
      }),
      SEED,
    );
  });

  test("gives each line to the lesson that fits it best, and points to the runner-up", () => {
    const missing = (name) => `ModuleNotFoundError: No module named '${name}'`;
    const own = libraryOf(
      { patternId: "opencv", title: "import cv2 fails", errorDescription: missing("cv2") },
      { patternId: "venv", errorDescription: missing("ledger") },
    );
    const twice = `${missing("cv2")}\nE  ${missing("cv2")}`;
    expect([ids(own.recallAll(twice)), ids(own.resembling(twice))]).toEqual([["opencv"], ["venv"]]);
    expect(ids(own.recallAll(`${missing("torch")}\n${missing("cv2")}`))).toEqual(["opencv", "venv"]);
  });
});
