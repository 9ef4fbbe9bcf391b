import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, WikiSkillError } from "../model/errors.ts";
import { withoutCredentials } from "../model/remote.ts";
import { oneLine } from "../model/text.ts";
import { type SkillFile, textFile } from "../rules/skills/files.ts";
import { unlessMissing, withScratchFolder, writeFiles } from "./disk.ts";
import { type Finished, run } from "./process.ts";

/** Nothing that leads to the store, the repository or the user's own agent set-up. The model's key passes. */
const WITHHELD =
  /^(WIKISKILL_|GITHUB_|GH_|INPUT_|ACTIONS_|RUNNER_|GIT_|XDG_|SSH_AUTH_SOCK$|DSH_HOME$|CLAUDE_CONFIG_DIR$|CODEX_HOME$|(OLD)?PWD$|INIT_CWD$)/i;

export interface TrialPlan {
  task: string;
  check: string;
  timeoutSeconds: number;
  /** The case's files: `files/` for the agent, `check/` for afterwards. */
  files: readonly SkillFile[];
  skills: ReadonlyMap<string, readonly SkillFile[]>;
  agent: { command: string; model: string; skillDir: string; probe: string };
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
}

/** Runs an agent on one case in a fresh folder and home, then its check. Throws if either could not take place. */
export function runTrial(plan: TrialPlan): Promise<{ output: string; loaded?: string[] }> {
  return withScratchFolder(async (scratch) => {
    const workspace = join(scratch, "workspace");
    const home = join(scratch, "home");
    const loads = join(scratch, "loads");
    await writeFiles(workspace, inFolder(plan.files, "files/"));
    await mkdir(home);
    for (const [name, files] of plan.skills) await writeFiles(join(home, plan.agent.skillDir, name), files);
    const env = {
      ...Object.fromEntries(Object.entries(plan.env).filter(([name]) => !WITHHELD.test(name))),
      HOME: home,
      USERPROFILE: home,
    };
    const limits = { signal: plan.signal, timeoutMs: plan.timeoutSeconds * 1000 };

    const agentEnv = {
      ...env,
      WIKISKILL_TASK: plan.task,
      WIKISKILL_MODEL: plan.agent.model,
      WIKISKILL_LOADS: loads,
    };
    const options = { ...limits, cwd: workspace, env: agentEnv };
    if (plan.agent.command) {
      await requireSuccess(
        "The agent",
        plan,
        run(plan.agent.command, [], { ...options, shell: true, input: plan.task }),
      );
    } else {
      const patch = await writePatch(home, plan.agent);
      // The space keeps a task that starts with a dash from being read as an option.
      const task = plan.task.replace(/^-/, " -");
      await requireSuccess(
        "The agent",
        plan,
        run("dsh", ["--profile", "headless", "--patch", patch, task], options),
      );
    }

    // The check reaches the disk only now, so the agent cannot have seen it.
    const checked = await withScratchFolder(async (folder) => {
      await writeFiles(folder, inFolder(plan.files, "check/"));
      const checkEnv = { ...env, WIKISKILL_WORKSPACE: workspace };
      const check = run(plan.check, [], { ...limits, shell: true, cwd: folder, env: checkEnv });
      return requireSuccess("The check", plan, check);
    });
    const loaded = await readFile(loads, "utf8").catch(unlessMissing);
    return { output: checked.stdout.toString(), loaded: loaded?.split(/\s+/) };
  });
}

function inFolder(files: readonly SkillFile[], folder: string): SkillFile[] {
  return files
    .filter(({ path }) => path.startsWith(folder))
    .map((file) => ({ ...file, path: file.path.slice(folder.length) }));
}

async function writePatch(home: string, { model, probe }: TrialPlan["agent"]): Promise<string> {
  const rows = [
    { id: "agent-default-model", config: { provider: "deepseek-official", model } },
    { id: "session-title-llm", disabled: true },
    { insert: [{ id: "wikiskill-probe", name: probe }] },
  ];
  await writeFiles(home, [textFile("patch.yml", JSON.stringify(rows))]);
  return join(home, "patch.yml");
}

async function requireSuccess(
  what: string,
  { timeoutSeconds }: TrialPlan,
  running: Promise<Finished>,
): Promise<Finished> {
  const finished = await running.catch((error: unknown) => {
    if (codeOf(error) !== "ENOENT") throw error;
    throw new WikiSkillError(
      "not-found",
      "dsh is not on PATH. Install it, or set evaluateCommand to another agent.",
    );
  });
  if (finished.code === 0) return finished;
  const said = oneLine(withoutCredentials(finished.stderr)).slice(-400);
  throw new WikiSkillError(
    "run-failed",
    finished.timedOut
      ? `${what} did not finish in ${timeoutSeconds} s.`
      : `${what} exited with ${finished.code}${said && `: ${said}`}`,
  );
}
