import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Agent, Profile } from "./agent.ts";

/** The comment, the import and the export, however a formatter has laid them out. */
const OUR_STATEMENTS =
  /^(\/\/ Added by `wikiskill setup`.*|import \{[\w\s,]*\} from\s+["'].*\/opencode\.js["'];?|export (const WikiSkill =|default)\s+\w+With\([^;]*?\[\],?\s*\);?)\s*/gm;

const home = ({ moved, userHome }: Profile): string => join(moved ?? join(userHome, ".config"), "opencode");

export const opencode: Agent = {
  name: "opencode",
  title: "OpenCode",
  variable: "XDG_CONFIG_HOME",
  home,
  skills: ({ userHome }) => join(userHome, ".agents", "skills"),

  // The plugin, in hosts/opencode, runs the hooks and adds the server.
  files({ node, script }, profile) {
    const text = [
      "// Added by `wikiskill setup`.",
      `import { definitionWith } from ${JSON.stringify(pathToFileURL(join(dirname(script), "opencode.js")).href)};`,
      `export default definitionWith(${JSON.stringify(node)}, []);\n`,
    ].join("\n");
    return [
      { kind: "file", file: join(home(profile), "plugins", "wikiskill.js"), text, ourPart: OUR_STATEMENTS },
    ];
  },
  approval: "Restart OpenCode.",
};
