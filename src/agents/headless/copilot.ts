import { fieldsOf, stringOf } from "../../model/collections.ts";
import type { Headless } from "./headless.ts";

export const copilot: Headless = {
  account: /^COPILOT_(HOME|PROVIDER_BASE_URL)$/,

  start: async ({ role, model, server, tools }) => ({
    args: [
      ["--output-format", "json", "--no-ask-user", "--no-auto-update", "--no-remote-export"],
      ["--available-tools", ...tools.map((tool) => `wikiskill-${tool}`)],
      ["--allow-tool", "wikiskill", "--deny-tool", "shell", "write"],
      ["--disable-builtin-mcps", "--additional-mcp-config", "@servers.json"],
      // Only in a trusted folder does it read the settings below.
      ["--trust-folder", "--no-custom-instructions"],
      model ? [`--model=${model}`] : [],
    ].flat(),
    preamble: role,
    files: {
      "servers.json": JSON.stringify({
        mcpServers: { wikiskill: { type: "local", ...server, tools: ["*"] } },
      }),
      ".github/copilot/settings.json": JSON.stringify({ disableAllHooks: true }),
    },
  }),

  read: ({ type, data }) => (type === "session.error" ? { error: stringOf(fieldsOf(data).message) } : {}),
};
