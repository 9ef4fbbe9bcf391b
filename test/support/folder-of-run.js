import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A folder for what several test files share. It lasts for one run, so nothing in it is of older source. */
export default function setup(project) {
  const folder = mkdtempSync(join(tmpdir(), "wikiskill-run-"));
  project.provide("folderOfRun", folder);
  return () => rmSync(folder, { recursive: true, force: true });
}
