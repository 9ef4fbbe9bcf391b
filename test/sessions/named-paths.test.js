import { posix } from "node:path";
import { expect, test } from "vitest";
import { namedCall } from "../../src/rules/session/calls.ts";
import { commandsIn } from "../../src/rules/session/commands.ts";
import { pathsMentionedIn, pathsNamedBy } from "../../src/rules/session/named-paths.ts";

/** Whether a call from `~/open` names something in `~/client`. */
function reachesClient(tool, args) {
  const call = namedCall(tool, args);
  return pathsNamedBy(call, commandsIn(call.command ?? "")).some((path) =>
    posix.resolve("/home/open", path.replace(/^~/, "/home")).startsWith("/home/client"),
  );
}

test.for([
  ['cat "$HOME/client/a.js"', true],
  ["cd .. && cd client && make", true],
  ["cd; cat client/a.js", true],
  ["(cd src/lib && make); cat ../client/a.js", true],
  ["npm test --prefix=../client", true],
  ["wc < ../client/a.js", true],
  ["../client/bin/report", true],
  ["cd src && cat client/a.js 2>/dev/null", false],
])("%s names the other project: %s", ([command, expected]) => {
  expect(reachesClient("Bash", { command })).toBe(expected);
});

test.for([
  ["Grep", { pattern: "rebate", path: "/home/client" }, true],
  ["Grep", { pattern: "/home/client" }, false],
  ["Glob", { pattern: "/home/client/**/*.js" }, true],
  ["bash", { command: "make", workdir: "../client" }, true],
  ["run_shell_command", { command: "cat client/a.js", dir_path: "/home" }, true],
  ["mcp__filesystem__read_multiple_files", { paths: ["a.js", "/home/client/a.js"] }, true],
])("%s with %j names the other project: %s", ([tool, args, expected]) => {
  expect(reachesClient(tool, args)).toBe(expected);
});

test("a request names the files that it mentions, and no person or address", () => {
  expect(pathsMentionedIn("Ask @bob or bob@acme/x about @../client/a.js")).toEqual(["../client/a.js"]);
});
