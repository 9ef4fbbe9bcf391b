import { join } from "node:path";
import { validate } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { readInput } from "../../system/disk.ts";
import { dismissFailures } from "../failures/unlearned.ts";
import type { Machine, Needs } from "../machine/machine.ts";
import { activity, activityQuery } from "./activity.ts";
import {
  agentsView,
  briefingQuery,
  recallQuery,
  requestQuery,
  tryRecall,
  tryRequest,
} from "./agents-view.ts";
import { correct, editable, editableQuery, shareFromPage, shareRequest } from "./corrections.ts";
import { dismissalRequest, health, healthQuery } from "./health.ts";
import { curation, reviews, storeVersion } from "./inbox.ts";
import { overview } from "./overview.ts";
import { pageNumber } from "./paging.ts";
import { patternCommits, patternDetail, patternQuery, patternsQuery, patternTable } from "./patterns.ts";
import { saveSettings, settingsView } from "./settings.ts";
import { skillDetail, skillQuery, skillTable } from "./skill-page.ts";
import type { Viewer } from "./viewer.ts";

type Operation = (machine: Machine, input: Record<string, unknown>, viewer: Viewer) => Promise<unknown>;

/** All that the dashboard can do. Only the last four change anything, and none can publish. */
export const OPERATIONS: ReadonlyMap<string, Operation> = new Map<string, Operation>([
  ["GET overview", overview],
  ["GET patterns", (machine, input, viewer) => patternTable(machine, viewer, validate(patternsQuery, input))],
  ["GET pattern", (machine, input, viewer) => patternDetail(machine, viewer, validate(patternQuery, input))],
  ["GET editable", (machine, input, viewer) => editable(machine, viewer, validate(editableQuery, input))],
  ["GET commits", (machine, input) => patternCommits(machine, validate(patternQuery, input))],
  ["GET skills", (machine, { page }) => skillTable(machine, validate(pageNumber, page, "page"))],
  ["GET skill", (machine, input) => skillDetail(machine, validate(skillQuery, input).name)],
  [
    "GET briefing",
    (machine, input, viewer) => agentsView(machine, viewer, validate(briefingQuery, input).project),
  ],
  ["POST recall", (machine, input, viewer) => tryRecall(machine, viewer, validate(recallQuery, input))],
  ["POST pointers", (machine, input, viewer) => tryRequest(machine, viewer, validate(requestQuery, input))],
  ["GET reviews", reviews],
  [
    "GET curation",
    (machine, { page }, viewer) => curation(machine, viewer, validate(pageNumber, page, "page")),
  ],
  ["GET health", (machine, input, viewer) => health(machine, viewer, validate(healthQuery, input))],
  ["GET version", storeVersion],
  ["GET activity", (machine, input) => activity(machine, validate(activityQuery, input))],
  ["GET settings", settingsView],
  ["POST settings", saveSettings],
  ["POST correct", (machine, input, viewer) => correct(machine, viewer, input)],
  [
    "POST dismiss",
    (machine, input) => {
      const { id, undo } = validate(dismissalRequest, input);
      return dismissFailures(machine, [id], undo);
    },
  ],
  ["POST share", (machine, input) => shareFromPage(machine, validate(shareRequest, input))],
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
