import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Catalog } from "../../src/store/catalog/catalog.ts";
import { Library } from "../../src/store/catalog/library.ts";
import { failureKinds, lessonOf } from "../support/lessons.js";
import { FIXTURES } from "../support/programs.js";
import { seeded } from "../support/random.js";
import { stored } from "../support/records.js";

const libraryOf = (lessons) =>
  new Library(Catalog.of(lessons.map((fields) => stored("lesson", fields))), "all");
const kinds = failureKinds();
const known = kinds.map((kind) => lessonOf(kind));

describe("search", () => {
  const library = libraryOf([
    ...known,
    { patternId: "zh", title: "校验用户身份时重跑gen-itgc后失败" },
    { patternId: "camel", title: "parseConfigFile throws", details: "Only the details mention a zeppelin." },
  ]);

  test.each([
    ["用户身份", "zh"],
    ["身份", "zh"],
    ["itgc", "zh"],
    ["ＩＴＧＣ", "zh"],
    ["parse config", "camel"],
    ["parseconfigfile", "camel"],
    ["zeppelins", "camel"],
    ["cannot find module", "node-missing-module"],
    ["push rejected", "git-push-behind"],
    ["EADDRINUSE", "node-port-in-use"],
  ])("%s finds %s first", (query, id) => {
    expect(library.search(query, 1)[0].pattern.id).toBe(id);
  });

  test.each([
    ["Le déploiement échoue", "DEPLOIEMENT"],
    ["İstek zaman aşımına uğradı", "istek asimina"],
    ["Die Größe stimmt nicht", "grosse"],
    ["การเชื่อมต่อฐานข้อมูลล้มเหลว", "ฐานข้อมูล"],
    ["データベースの接続に失敗", "データベース"],
    ["死锁导致超时", "锁"],
    ["Templates in C++ fail", "c++"],
    ["Records in C# compare by value", "c#"],
    ["Use --force-with-lease", "forceWithLease"],
    ["max_old_space is too low", "max-old-space"],
    ["Node.js ignores it", "nodejs"],
  ])("%j is found by %j, ahead of its neighbours", (title, query) => {
    const own = libraryOf([
      { patternId: "wanted", title },
      { patternId: "c", title: "Headers in C" },
      ...known,
    ]);
    expect(own.search(query, 1)[0].pattern.id).toBe("wanted");
  });

  test("an id comes first, keywords count, and a result says why", () => {
    const own = libraryOf([
      { patternId: "cache", title: "Slow builds", keywords: ["memoization"] },
      { patternId: "other", title: "cache cache cache" },
    ]);
    expect(own.search("Cache", 2).map((hit) => [hit.pattern.id, hit.why()])).toEqual([
      ["cache", "its id"],
      ["other", "the words: Cache"],
    ]);
    expect(own.search("memoization zebra", 2).map((hit) => hit.why())).toEqual(["the words: memoization"]);
  });

  test("a Chinese result says why in whole phrases", () => {
    const own = libraryOf([{ patternId: "disk", title: "构建机磁盘空间不足，需要清理" }]);
    expect(own.search("帮我清理构建机磁盘", 1)[0].why()).toBe("the words: 清理, 构建机磁盘");
  });

  test("one shared Chinese character is no match", () => expect(library.search("用途", 5)).toEqual([]));

  test("finds nothing for words that nobody recorded", () => {
    expect([library.search("the xylophone", 5), library.search("", 5)]).toEqual([[], []]);
  });
});

describe("recall", () => {
  const errors = libraryOf(known);

  test.each(kinds)(
    "$patternId is recognised under other names, and mistaken for no other kind",
    ({ patternId, failures }) => {
      const others = libraryOf(known.filter((other) => other.patternId !== patternId));
      expect(failures.map(({ output }) => errors.recall(output)?.pattern.id)).toEqual(
        Array(6).fill(patternId),
      );
      expect(failures.map(({ output }) => others.recall(output))).toEqual(Array(6).fill(undefined));
    },
  );

  test.each([
    ["a.sh: line 1: DB_URL: unbound variable", "b.sh: line 9: port: unbound variable"],
    ["EADDRINUSE", "Error: listen EADDRINUSE: address already in use :::80"],
    [
      "heap out of memory",
      "FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory",
    ],
  ])("%j is recognised in %j", (errorDescription, output) => {
    expect(libraryOf([{ errorDescription }]).recall(output)?.pattern.id).toBe("stale-lockfile");
  });

  const rustc = (fault) =>
    `${fault}\nerror: aborting due to 1 previous error\nFor more information about this error, try it.`;
  test.each([
    [
      "a.c:1:10: fatal error: a.h: No such file or directory",
      "Error: ENOENT: no such file or directory, open 'b'",
    ],
    [
      "TypeError: 'int' object is not subscriptable",
      "TypeError: Object of type set is not JSON serializable",
    ],
    ["Error: in prepare, no such table: carts", "Error: in prepare, no such column: price"],
    [rustc("error: mismatched types"), rustc("error: use of moved value")],
  ])("%j is not mistaken for %j", (errorDescription, output) => {
    expect(libraryOf([{ errorDescription }]).recall(output)).toBeUndefined();
  });

  test("a name or number that the lesson is about must match, and any other may vary", () => {
    const missing = (name) => `ModuleNotFoundError: No module named '${name}'`;
    const status = (code) => `AxiosError: Request failed with status code ${code}`;
    const specific = [
      { patternId: "opencv", title: "import cv2 fails", errorDescription: missing("cv2") },
      { patternId: "pyyaml", general: "Install PyYAML to get `yaml`.", errorDescription: missing("yaml") },
      { patternId: "rate-limit", errorDescription: status(429) },
    ];
    const outputs = [missing("cv2"), missing("yaml"), missing("torch"), status(429), status(500)];
    const recalled = (lessons) => outputs.map((output) => libraryOf(lessons).recall(output)?.pattern.id);
    expect(recalled(specific)).toEqual(["opencv", "pyyaml", undefined, "rate-limit", undefined]);
    expect(
      recalled([...specific, { patternId: "venv", errorDescription: missing("ledger") }]).slice(0, 3),
    ).toEqual(["opencv", "pyyaml", "venv"]);
  });

  test("a pattern goes on learning after many copies of one error, and after a revision", () => {
    const copy = (n) =>
      stored("again", { errorDescription: `error: lockfile entry 'p${n}' disagrees with the manifest` });
    const later = "npm error code EUSAGE, a clean install needs an existing lockfile";
    const records = [
      stored("lesson", {}),
      ...Array.from({ length: 100 }, (_, n) => copy(n)),
      stored("revise", { text: { errorDescription: "frozen lockfile cannot be updated" }, supersedes: [] }),
      stored("again", { errorDescription: later, at: "2030-01-01T00:00:00.000Z" }),
    ];
    expect(new Library(Catalog.of(records.toSpliced(-2, 1)), "all").recall(later)).toBeDefined();
    const revised = new Library(Catalog.of(records), "all");
    expect(
      [later, "frozen lockfile cannot be updated"].map((output) => revised.recall(output)?.score),
    ).toEqual([1, 1]);
  });

  test.each([1, 2, 3])("seed %i: in long logs, each known failure is found, and no near miss", (seed) => {
    const random = seeded(seed);
    const vague = [
      "Installation failed.\nSee '/srv/a.out' for details.",
      'The command "npm test" exited with 1.',
      "Build failed",
    ];
    const library = libraryOf([
      ...known,
      ...vague.map((errorDescription, n) => ({ patternId: `vague-${n}`, errorDescription })),
    ]);
    const words = known.flatMap(({ errorDescription }) => errorDescription.match(/\b[a-z]{3,}\b/g));
    // Every word of every known error is in the log, but never its message.
    const chatter = () =>
      Array.from(
        { length: 300 },
        () => `step ${random.pick(words)} 7 ${random.pick(["ok", "failed"])} /src/${random.pick(words)}`,
      );
    const closing = [
      "Installation failed.",
      "See '/tmp/b.out' for details.",
      'The command "npm test" exited with 1.',
      "Build failed",
    ];
    const logAround = (output) => [...chatter(), output, ...chatter(), ...closing].join("\n");
    for (const { patternId, failures } of kinds)
      expect(library.recall(logAround(random.pick(failures).output))?.pattern.id).toBe(patternId);
    for (const { failures } of failureKinds(join(FIXTURES, "errors-held-out.jsonl")))
      expect(library.recall(logAround(random.pick(failures).output))?.pattern.id).toBeUndefined();
  });

  test("sees through colours, CRLF and a long log", () => {
    const noise = Array.from({ length: 20_000 }, (_, n) => `compiled module number${n}`).join("\r\n");
    const output = `${noise}\r\n\u001b[31m${kinds[1].failures[2].output.replaceAll("\n", "\r\n")}\u001b[0m`;
    expect(errors.recall(output).pattern.id).toBe(kinds[1].patternId);
  });

  test("works in Chinese, and ignores an error text that says nothing", () => {
    const own = libraryOf([
      { patternId: "zh", errorDescription: "错误：找不到或无法加载主类 com.acme.Main" },
      { patternId: "vague", errorDescription: "Error: command failed with exit code 1" },
    ]);
    expect(own.recall("错误: 找不到或无法加载主类 org.other.App").pattern.id).toBe("zh");
    expect([own.recall("错误：权限不足"), own.recall("Error: command failed with exit code 1")]).toEqual([
      undefined,
      undefined,
    ]);
  });
});
