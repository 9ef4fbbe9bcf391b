// `setup --project`: the files that a team commits, so that an agent is connected on any machine that has WikiSkill.
// They name no path of this machine, no remote and no secret, and no receipt is kept of them.

import { dirname, join, relative, sep } from "node:path";
import type { Agent } from "../../agents/agent.ts";
import { AGENT } from "../../agents/all.ts";
import { PROJECT_SCRIPT, PROJECT_TEXT } from "../../agents/wiring.ts";
import { ignoredAmong } from "../../git/checkout-files.ts";
import { workTreeAround } from "../../git/work-trees.ts";
import type { SetupAgent } from "../../model/agents.ts";
import { invalidInput } from "../../model/errors.ts";
import type { Trace, WantedFile } from "../../model/setup.ts";
import { withOurs, withoutOurs } from "../../rules/setup/edits.ts";
import { kindOf, realPath } from "../../system/disk.ts";
import { homeOf } from "../../system/environment.ts";
import { readUserFile, removeEmpty, targetOf, writeUserFile } from "../../system/user-files.ts";
import { readText } from "../lessons/submissions.ts";
import type { Needs } from "../machine/machine.ts";
import type { Change, Connected, SetupFlags } from "./file-changes.ts";
import { changeOf, reportOf } from "./file-changes.ts";
import { surroundingsOf } from "./installation.ts";

/** These run in their makers' clouds, so a project may need them though nobody has them installed. */
const CLOUD_AGENTS = ["claude", "copilot"];

export function projectAround({ options }: Needs<"options">, cwd: string): string {
  const top = workTreeAround(cwd)?.top;
  if (top === undefined)
    throw invalidInput("--project writes files to commit, so run it inside a git repository.");
  if (realPath(top) === realPath(homeOf(options.env)))
    throw invalidInput(
      "This repository is your home folder, where the agents' files are your own. Run `wikiskill setup`.",
    );
  return realPath(top);
}

/** The cloud agents, and those of which the project has a folder. */
export async function agentsOfProject(top: string): Promise<SetupAgent[]> {
  const names: SetupAgent[] = [];
  for (const { name, projectFiles } of Object.values(AGENT)) {
    const [folder = ""] = projectFiles[0].file.split("/");
    if (CLOUD_AGENTS.includes(name) || (await kindOf(join(top, folder))) === "folder") names.push(name);
  }
  return names;
}

export async function editProject(
  machine: Needs<"options">,
  top: string,
  agent: Agent,
  { remove, dryRun }: SetupFlags,
): Promise<Connected> {
  const { env, packageDir } = machine.options;
  const script: WantedFile = {
    kind: "file",
    file: PROJECT_SCRIPT,
    text: await readText(join(packageDir, "hooks", "project.cjs")),
    ourPart: PROJECT_TEXT,
  };
  const around = { ...(await surroundingsOf(machine)), isOnPath: false };
  const shared = remove ? await filesOfOthers(top, agent) : [];

  const changes: Change[] = [];
  for (const wanted of [...agent.projectFiles, script].filter(({ file }) => !shared.includes(file))) {
    const file = join(top, wanted.file);
    if (!targetOf(file).startsWith(`${top}${sep}`))
      throw invalidInput(
        `${file} is a link that leads out of the project. Nothing of this agent's was changed.`,
      );
    changes.push(
      await changeOf(file, (text) =>
        remove ? withoutOurs(text, wanted, around, asIfOurs(wanted)) : withOurs(text, wanted, around),
      ),
    );
  }
  const { files, notes } = reportOf(changes);
  const ignored = remove
    ? []
    : await ignoredAmong(
        env,
        top,
        changes.map(({ file }) => relative(top, file).replaceAll(sep, "/")),
      );
  notes.push(...[...ignored].map((file) => `git ignores ${file}, so add it with \`git add --force\`.`));
  if (dryRun) return { files, notes };

  for (const { file, text, isChanged } of changes) if (isChanged) await writeUserFile(file, text, 0o644);
  const folders = files
    .flatMap((file) => [dirname(file), dirname(dirname(file))])
    .filter((folder) => folder.startsWith(`${top}${sep}`));
  if (remove) await removeEmpty([...files, ...folders]);
  return { files, notes };
}

/** With this, a file that holds nothing but our entries goes whole. */
function asIfOurs(wanted: WantedFile): Trace {
  const entries = wanted.kind === "file" ? [] : (wanted.permissions ?? []);
  return { kind: wanted.kind, file: wanted.file, entries, blanks: [{ path: [] }] };
}

async function filesOfOthers(top: string, agent: Agent): Promise<string[]> {
  const files: string[] = [];
  for (const { name, projectFiles } of Object.values(AGENT)) {
    if (name === agent.name) continue;
    const hooks = await readUserFile(join(top, projectFiles[0].file)).catch(() => undefined);
    if (hooks?.includes(PROJECT_SCRIPT)) files.push(PROJECT_SCRIPT, ...projectFiles.map(({ file }) => file));
  }
  return files;
}
