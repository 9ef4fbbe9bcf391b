import { join } from "node:path";
import { fieldsOf, isObject, stringOf } from "../../model/collections.ts";
import type { Headless } from "./headless.ts";
import { tokensIn } from "./headless.ts";

const FEATURES_OFF = [
  "hooks",
  "shell_tool",
  "multi_agent",
  "apps",
  "plugins",
  "view_image",
  "goals",
  "image_generation",
];
/** The user's settings are ignored, since they may add servers. These say how the model is reached. */
const KEPT_SETTINGS = ["model", "openai_base_url", "chatgpt_base_url", "cli_auth_credentials_store"];

export const codex: Headless = {
  account: /^CODEX_HOME$/,

  async start({ role, provider, model, server, desk, home }) {
    const usual = await settingsIn(home);
    const name = provider ?? stringOf(usual.model_provider);
    const own = name === undefined ? undefined : fieldsOf(usual.model_providers)[name];
    const { entry, env } = withSecretsApart(fieldsOf(own));
    const settings = {
      ...Object.fromEntries(KEPT_SETTINGS.map((key) => [key, usual[key]])),
      ...(model && { model }),
      model_provider: name,
      model_providers: own === undefined ? undefined : { [String(name)]: entry },
      model_instructions_file: join(desk, "role.md"),
      approval_policy: "never",
      web_search: "disabled",
      "agents.enabled": false,
      "skills.include_instructions": false,
      // Otherwise its model would have to look for the tools first.
      mcp_servers: { wikiskill: { ...server, required: true, omit_tools_from: ["deferred"] } },
    };
    const given = Object.entries(settings).filter(([, value]) => value !== undefined);
    return {
      args: [
        ["exec", "--json", "--ephemeral", "--skip-git-repo-check", "--ignore-user-config", "--ignore-rules"],
        // `apply_patch` cannot be taken away, so it is the sandbox that keeps files from being written.
        ["--sandbox", "read-only"],
        FEATURES_OFF.flatMap((feature) => ["--disable", feature]),
        given.flatMap(([key, value]) => ["-c", `${key}=${inlineToml(value)}`]),
        ["-"],
      ].flat(),
      env,
      files: { "role.md": role },
    };
  },

  read: ({ type, usage, error }) => ({
    tokens: tokensIn(fieldsOf(usage), "input_tokens", "output_tokens"),
    error: type === "turn.failed" ? stringOf(fieldsOf(error).message) : undefined,
  }),
};

async function settingsIn(home: string): Promise<Record<string, unknown>> {
  // Every hook loads this file, and none needs these.
  const { TomlDocument } = await import("../../rules/setup/toml.ts");
  const { readUserFile } = await import("../../system/user-files.ts");
  const text = (await readUserFile(join(home, "config.toml"))) ?? "";
  return fieldsOf(new TomlDocument(text.replace(/^\uFEFF/, "")).at([]));
}

/** Other users of the machine can read a command line, so a provider's token and headers go into variables. */
function withSecretsApart(provider: Record<string, unknown>): { entry: object; env: Record<string, string> } {
  const { experimental_bearer_token: token, http_headers: headers, ...entry } = provider;
  const env: Record<string, string> = {};
  const variableFor = (value: unknown): string => {
    const variable = `WIKISKILL_PROVIDER_${Object.keys(env).length}`;
    env[variable] = String(value);
    return variable;
  };
  if (token !== undefined) entry.env_key ??= variableFor(token);
  for (const [header, value] of Object.entries(fieldsOf(headers)))
    entry.env_http_headers = { [header]: variableFor(value), ...fieldsOf(entry.env_http_headers) };
  return { entry, env };
}

function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(",")}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, inner]) => `${JSON.stringify(key)}=${inlineToml(inner)}`);
  return `{${pairs.join(",")}}`;
}
