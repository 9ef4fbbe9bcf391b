import { join } from "node:path";
import { fieldsOf, stringOf } from "../../model/collections.ts";
import type { Headless } from "./headless.ts";
import { tokensIn } from "./headless.ts";

const POLICY = `[[rule]]
toolName = "*"
decision = "deny"
priority = 900

[[rule]]
mcpName = "wikiskill"
toolName = "*"
decision = "allow"
priority = 999
`;

export const gemini: Headless = {
  account: /^(GEMINI_CLI_HOME|GOOGLE_(GEMINI|VERTEX)_BASE_URL|GOOGLE_GENAI_USE_VERTEXAI)$/,

  start: async ({ role, model, server, desk }) => ({
    args: [
      ["--output-format", "stream-json", "--approval-mode", "default", "--policy", join(desk, "policy.toml")],
      ["--allowed-mcp-server-names", "wikiskill", "--extensions", "none"],
      model ? [`--model=${model}`] : [],
    ].flat(),
    // Only in a trusted folder does it read the settings below.
    env: { GEMINI_CLI_TRUST_WORKSPACE: "true", GEMINI_SYSTEM_MD: join(desk, "role.md") },
    files: {
      "role.md": role,
      "policy.toml": POLICY,
      ".gemini/settings.json": JSON.stringify({
        hooksConfig: { enabled: false },
        skills: { enabled: false },
        mcpServers: { wikiskill: server },
      }),
    },
  }),

  read: ({ type, stats, error }) =>
    type === "result"
      ? { tokens: tokensIn(fieldsOf(stats), "total_tokens"), error: stringOf(fieldsOf(error).message) }
      : {},
};
