import { expect, test } from "vitest";
import { relationOfMethods } from "../../src/rules/learn/methods.ts";

test.each([
  ["Use git pull --rebase", "NEVER rebase; use git pull --no-rebase", "opposed"],
  ["Always use yarn for installs in this repo", "Always use pnpm for installs in this repo", "opposed"],
  ["Set the timeout to 30 seconds", "Set the timeout to 120 seconds", "opposed"],
  [
    "Use datetime.now(timezone.utc), never utcnow()",
    "Use utcnow() instead of datetime.now(timezone.utc)",
    "opposed",
  ],
  ["Install with yarn in this repo", "Install with pnpm in this repo", "opposed"],
  [
    "Write imports with .js, set nodenext and run tsc",
    "Set nodenext, run tsc, then start the file with node",
    "same",
  ],
  ["Retry the test", "Do not retry the test", "opposed"],
  ["Pin the image", "Clear the build cache", "different"],
  [
    "Use git pull --rebase; we keep history linear",
    "Pull with --rebase so that history stays linear.",
    "same",
  ],
  ["Never edit the lockfile by hand", "Do not hand-edit the lockfile", "same"],
  [
    "Change dependencies through the package manager.",
    "Use the package manager to change dependencies",
    "same",
  ],
])("%s, and %s, are %s", (first, second, relation) => {
  expect([relationOfMethods(first, second), relationOfMethods(second, first)]).toEqual([relation, relation]);
});
