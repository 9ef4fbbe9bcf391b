// What `opencode plugin` loads. OpenCode calls every export of a plugin's module, so this one has no other.
import { pluginWith } from "./plugin.ts";

export const WikiSkill = pluginWith("node", ["--plugin"]);
