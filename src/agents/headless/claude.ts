import { fieldsOf, stringOf } from "../../model/collections.ts";
import type { Headless } from "./headless.ts";
import { tokensIn } from "./headless.ts";

const USAGE = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"];

export const claude: Headless = {
  account: /^(CLAUDE_CONFIG_DIR|ANTHROPIC_\w*BASE_URL|CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY))$/,

  start: async ({ role, model, server }) => ({
    args: [
      ["-p", "--output-format", "json", "--no-session-persistence"],
      ["--tools", "", "--disable-slash-commands", "--settings", "settings.json"],
      ["--strict-mcp-config", "--mcp-config", "servers.json"],
      ["--permission-mode", "dontAsk", "--allowedTools", "mcp__wikiskill"],
      ["--system-prompt-file", "role.md"],
      model ? [`--model=${model}`] : [],
    ].flat(),
    // It would read any file that the passages name after an `@`.
    env: { CLAUDE_CODE_DISABLE_ATTACHMENTS: "1", CLAUDE_CODE_DISABLE_CLAUDE_MDS: "1" },
    files: {
      "role.md": role,
      "settings.json": JSON.stringify({ disableAllHooks: true, autoMemoryEnabled: false }),
      "servers.json": JSON.stringify({ mcpServers: { wikiskill: { ...server, alwaysLoad: true } } }),
    },
  }),

  read: ({ usage, is_error: hasFailed, result, subtype }) => ({
    tokens: tokensIn(fieldsOf(usage), ...USAGE),
    error: hasFailed ? stringOf(result ?? subtype) : undefined,
  }),
};
