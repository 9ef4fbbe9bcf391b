import { cpSync, existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { PROJECT, run, succeed, writeFiles } from "../support/programs.js";

const TOOLS = ["dsh", "node"].map((name) => join(PROJECT, ".tools", name, "node_modules", ".bin"));

/** The real DSH, as test/dsh/install.sh installs it, on somebody's machine. */
export class Dsh {
  constructor(machine, model) {
    this.machine = machine;
    this.model = model;
    this.env = {
      ...machine.env,
      PATH: [...TOOLS, machine.env.PATH].join(delimiter),
      DEEPSEEK_API_KEY: "dummy",
      DEEPSEEK_BASE_URL: model.url,
      DEEPSEEK_SEARCH_BASE_URL: `${model.url}/search`,
      DSH_TELEMETRY_DISABLED: "1",
      DSH_TELEMETRY_OTLP_URL: `${model.url}/otlp`,
      // The plugin has no dependencies, so a registry that has nothing must be enough.
      pnpm_config_registry: model.url,
      pnpm_config_update_notifier: "false",
    };
    this.program = join(TOOLS[0], "dsh");
  }

  async add(spec = PROJECT, profile = "headless") {
    await succeed(this.program, ["plugin", "--profile", profile, "add", spec], {
      env: this.env,
      cwd: this.machine.cwd,
    });
    return this;
  }

  configure(config, profile = "headless") {
    writeFiles(join(this.machine.home, ".dsh", "profiles", profile), {
      "cordis.patch.yml": JSON.stringify([{ id: "wikiskill-experience", config }]),
    });
    return this;
  }

  /** One headless agent session. Returns what DSH printed, and what the model was sent. */
  async task(text, script = [], env = {}) {
    Object.assign(this.model, { script, requests: [] });
    const result = await run(this.program, ["--profile", "headless", text], {
      env: { ...this.env, ...env },
      cwd: this.machine.cwd,
    });
    return { ...result, requests: this.model.requests };
  }
}

export const bash = (command) => ({ tool: "bash", args: { command, description: "Run a command" } });
export const call = (name, args) => ({ tool: `wikiskill_${name}`, args });

/** This working tree as a git repository of one commit, which is what people install. */
export async function publishedRepository(machine) {
  const dir = machine.folder("published");
  const files = (
    await machine.git(
      "-C",
      PROJECT,
      "-c",
      "safe.directory=*",
      "-c",
      "core.quotePath=false",
      "ls-files",
      "--cached",
      "--others",
      "--exclude-standard",
    )
  ).split("\n");
  for (const file of files.filter((name) => existsSync(join(PROJECT, name))))
    cpSync(join(PROJECT, file), join(dir, file));
  for (const args of [["init"], ["add", "--all"], ["commit", "--message", "Release"]])
    await machine.git("-C", dir, ...args);
  return { dir, commit: await machine.git("-C", dir, "rev-parse", "HEAD") };
}
