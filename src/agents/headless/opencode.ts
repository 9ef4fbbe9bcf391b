import { fieldsOf, stringOf } from "../../model/collections.ts";
import { WikiSkillError } from "../../model/errors.ts";
import type { Headless } from "./headless.ts";
import { tokensIn } from "./headless.ts";

const NAME = "wikiskill-reviewer";

export const opencode: Headless = {
  account: /^(XDG_CONFIG_HOME|XDG_DATA_HOME|OPENCODE_CONFIG(_DIR)?)$/,

  versions: /^1\./,

  async start({ role, provider, model, server, tools }) {
    // Its usual model may be another company's than the session's.
    if (!provider || !model)
      throw new WikiSkillError("refused", "The session did not say which model it ran on.");
    const permission = {
      "*": "deny",
      ...Object.fromEntries(tools.map((tool) => [`wikiskill_${tool}`, "allow"])),
    };
    const command = [server.command, ...server.args];
    const config = {
      agent: { [NAME]: { mode: "primary", prompt: role, permission } },
      mcp: { wikiskill: { type: "local", enabled: true, command, environment: server.env } },
      share: "disabled",
      snapshot: false,
    };
    return {
      args: [
        // With no title, it would send the passages to another model to get one.
        ["run", "--pure", "--agent", NAME, "--format", "json", "--title", NAME],
        [`--model=${provider}/${model}`],
      ].flat(),
      env: { OPENCODE_DB: ":memory:", OPENCODE_CONFIG_CONTENT: JSON.stringify(config) },
    };
  },

  read({ type, part, error }) {
    const { name, data } = fieldsOf(error);
    const tokens = fieldsOf(fieldsOf(part).tokens);
    return {
      tokens:
        tokensIn(tokens, "input", "output", "reasoning") + tokensIn(fieldsOf(tokens.cache), "read", "write"),
      error: type === "error" ? stringOf(fieldsOf(data).message ?? name) : undefined,
    };
  },
};
