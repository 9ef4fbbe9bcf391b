// dist/cjs/cli.js, which `setup` and the plugins name. It is `wikiskill hook` as CommonJS, which Node starts sooner.
import { join } from "node:path";
import { runHook } from "./run-hook.ts";

const [command, ...words] = process.argv.slice(2);
if (command === "hook") void runHook(words, join(__dirname, "..", ".."));
else {
  console.error("This file only answers hooks. The other commands are in dist/cli.js.");
  process.exitCode = 1;
}
