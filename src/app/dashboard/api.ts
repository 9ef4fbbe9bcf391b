import { join } from "node:path";
import { validate } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { readInput } from "../../system/disk.ts";
import type { Machine, Needs } from "../machine/machine.ts";
import { activity, activityQuery } from "./activity.ts";
import { agentsView, briefingQuery, recallQuery, tryRecall } from "./agents-view.ts";
import { overview } from "./overview.ts";
import { pageNumber } from "./paging.ts";
import { listPatterns, patternCommits, patternDetail, patternQuery, patternsQuery } from "./patterns.ts";
import { saveSettings, settingsView } from "./settings.ts";
import { skillDetail, skillQuery, skillTable } from "./skills.ts";

type Operation = (machine: Machine, input: Record<string, unknown>, cwd: string) => Promise<unknown>;

/** All that the dashboard can do. Only the last one changes anything, and none can publish. */
export const OPERATIONS: ReadonlyMap<string, Operation> = new Map<string, Operation>([
  ["GET overview", overview],
  ["GET patterns", (machine, input) => listPatterns(machine, validate(patternsQuery, input))],
  ["GET pattern", (machine, input) => patternDetail(machine, validate(patternQuery, input))],
  ["GET commits", (machine, input) => patternCommits(machine, validate(patternQuery, input))],
  ["GET skills", (machine, { page }) => skillTable(machine, validate(pageNumber, page, "page"))],
  ["GET skill", (machine, input) => skillDetail(machine, validate(skillQuery, input).name)],
  ["GET briefing", (machine, input, cwd) => agentsView(machine, cwd, validate(briefingQuery, input).project)],
  ["POST recall", (machine, input, cwd) => tryRecall(machine, cwd, validate(recallQuery, input))],
  ["GET activity", (machine, input) => activity(machine, validate(activityQuery, input))],
  ["GET settings", settingsView],
  ["POST settings", saveSettings],
]);

export function readAsset(
  machine: Needs<"options">,
  name: "index.html" | "page.js" | "page.css" | "icon.svg",
): Promise<Uint8Array> {
  const { packageDir } = machine.options;
  return readInput(
    name === "icon.svg" ? join(packageDir, name) : join(packageDir, "dist", "dashboard", name),
    LIMITS.entryBytes,
  );
}
