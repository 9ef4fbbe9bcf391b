import { networkInterfaces } from "node:os";
import { delimiter, join } from "node:path";
import { PROJECT, run, writeFiles } from "../support/programs.js";

const binOf = (folder) => join(PROJECT, ".tools", folder, "node_modules", ".bin");
const TOOLS = ["agents", "node"].map(binOf);
const pretty = (value) => `${JSON.stringify(value, null, 2)}\n`;

/** How each agent is pointed at the model, run, and made to call a tool. */
const HOSTS = {
  claude: {
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "dummy",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    }),
    files: () => ({ ".claude/settings.json": pretty({ permissions: { allow: ["Bash", "Skill"] } }) }),
    start: (text) => ["-p", text],
    resume: (text) => ["--continue", "-p", text],
    shell: (command) => ({ name: "Bash", args: { command } }),
    own: (tool) => `mcp__wikiskill__wikiskill_${tool}`,
    skill: (skill) => ({ name: "Skill", args: { skill } }),
  },
  codex: {
    env: () => ({}),
    files: (url) => ({
      ".codex/config.toml": `# My settings
model = "gpt-6.3-astra"
model_provider = "test"
check_for_update_on_startup = false

[model_providers.test]
name = "test"
base_url = "${url}/v1"
wire_api = "responses"
`,
    }),
    // In place of the user's approval.
    start: (text) => ["exec", "--dangerously-bypass-hook-trust", text],
    resume: (text) => ["exec", "--dangerously-bypass-hook-trust", "resume", "--last", text],
    shell: (cmd) => ({ name: "exec_command", args: { cmd } }),
    own: (tool) => `mcp__wikiskill__wikiskill_${tool}`,
    skill: (skill, home) => ({
      name: "exec_command",
      args: { cmd: `cat ${home}/.agents/skills/${skill}/SKILL.md` },
    }),
  },
  gemini: {
    env: (url) => ({
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: "dummy",
      GEMINI_CLI_TRUST_WORKSPACE: "true",
    }),
    files: () => ({
      ".gemini/settings.json": `{
  // No update checks
  "general": { "enableAutoUpdate": false },
  "privacy": { "usageStatisticsEnabled": false },
  "security": { "auth": { "selectedType": "gemini-api-key" } },
  "tools": { "allowed": ["run_shell_command", "activate_skill"] }
}
`,
    }),
    start: (text) => ["-m", "gemini-2.5-pro", "-p", text],
    resume: (text) => ["-m", "gemini-2.5-pro", "--resume", "latest", "-p", text],
    shell: (command) => ({ name: "run_shell_command", args: { command } }),
    own: (tool) => `mcp_wikiskill_wikiskill_${tool}`,
    skill: (name) => ({ name: "activate_skill", args: { name } }),
  },
  opencode: {
    env: () => ({
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      npm_config_offline: "true",
      npm_config_fetch_retries: "0",
    }),
    files: (url) => ({
      ".config/opencode/opencode.json": pretty({
        $schema: "https://opencode.ai/config.json",
        model: "test/m",
        provider: {
          test: {
            npm: "@ai-sdk/openai-compatible",
            models: { m: {} },
            options: { baseURL: `${url}/v1`, apiKey: "dummy" },
          },
        },
      }),
    }),
    start: (text) => ["run", text],
    resume: (text) => ["run", "--continue", text],
    shell: (command) => ({ name: "bash", args: { command, description: "Run a command" } }),
    own: (tool) => `wikiskill_wikiskill_${tool}`,
    skill: (name) => ({ name: "skill", args: { name } }),
  },
  copilot: {
    env: (url) => ({
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: "dummy",
      COPILOT_MODEL: "gpt-4.1",
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
      // Or else it unpacks 235 MB of itself into each new home.
      COPILOT_PKG_CACHE_HOME: join(PROJECT, ".tools", "agents", "copilot-cache"),
      // It also trusts the folder.
      COPILOT_ALLOW_ALL: "true",
    }),
    files: () => ({ ".copilot/mcp-config.json": pretty({ mcpServers: {} }) }),
    start: (text) => ["-p", text],
    resume: (text) => ["--continue", "-p", text],
    shell: (command) => ({ name: "bash", args: { command, description: "Run a command" } }),
    own: (tool) => `wikiskill-wikiskill_${tool}`,
    skill: (skill) => ({ name: "skill", args: { skill } }),
  },
};
HOSTS.opencode2 = {
  ...HOSTS.opencode,
  name: "opencode",
  program: join(binOf("opencode2"), "opencode"),
  // Otherwise it leaves a service running.
  start: (text) => ["run", "--standalone", text],
  resume: (text) => ["run", "--standalone", "--continue", text],
  shell: (command) => ({ name: "shell", args: { command } }),
  skill: (id) => ({ name: "skill", args: { id } }),
};

/** A real agent, as test/agents/install.sh installs it, on somebody's machine. */
export class Agent {
  constructor(name, machine, model) {
    if (Object.keys(networkInterfaces()).some((network) => network !== "lo"))
      throw new Error("Agents run only with no network: use `npm run test:agents`.");
    Object.assign(this, { name: HOSTS[name].name ?? name, machine, model, host: HOSTS[name] });
    this.files = this.host.files(model.url);
    writeFiles(machine.home, this.files);
    // The hooks' deadline has tests of its own, and these share two cores with the agents.
    Object.assign(machine.env, {
      PATH: [...TOOLS, machine.env.PATH].join(delimiter),
      WIKISKILL_HOOK_MS: "20000",
    });
  }

  run(...args) {
    const { env, cwd } = this.machine;
    return run(this.host.program ?? join(TOOLS[0], this.name), args, {
      env: { ...env, PWD: cwd, ...this.host.env(this.model.url) },
      cwd,
    });
  }

  /** One headless run. Returns what the model was sent. */
  async task(text, script = [], how = "start") {
    Object.assign(this.model, { script, requests: [] });
    const { code, stdout, stderr } = await this.run(...this.host[how](text));
    if (code !== 0 || !stdout.includes("All done."))
      throw new Error(`${this.name} exited with ${code}:\n${stdout}\n${stderr}`);
    return this.model.requests;
  }

  shell(command) {
    return this.host.shell(command);
  }

  call(tool, args) {
    return { name: this.host.own(tool), args };
  }

  load(skill) {
    return this.host.skill(skill, this.machine.home);
  }
}
