import { execFileSync } from "node:child_process";
import { PROJECT } from "./programs.js";

/** Tests and benchmarks drive the bundles, so those are first built from today's source. It takes about a second. */
export function setup() {
  execFileSync(process.execPath, ["scripts/build.js"], { cwd: PROJECT, stdio: "inherit" });
}
