import { join } from "node:path";
import type { ForgeSite } from "../../forge/forge.ts";
import { PATHS } from "../../model/layout.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Policy } from "../../model/policy.ts";
import { NO_RUNNER } from "../../model/policy.ts";
import { decodeText } from "../../model/text.ts";
import { VERSION } from "../../model/version.ts";
import { readInput, walk } from "../../system/disk.ts";
import type { Needs } from "../machine/machine.ts";

/** The workflow and this version's copy of the action, by their paths in an experience repository. */
export async function actionFiles(
  machine: Needs<"options">,
  site: ForgeSite,
  skillsBranch: string,
  policy: Policy,
): Promise<Map<string, string>> {
  if (policy.runner === NO_RUNNER) return new Map();
  const source = join(machine.options.packageDir, "action");
  const files = new Map<string, string>([
    ...site.workflowFiles(skillsBranch, policy),
    [PATHS.actionVersion, `${VERSION}\n`],
  ]);
  for (const path of new Set(["action.yml", ...(await walk(source)).files])) {
    files.set(`${PATHS.action}/${path}`, decodeText(await readInput(join(source, path), LIMITS.inputBytes)));
  }
  return files;
}
