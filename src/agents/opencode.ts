import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { textOfParts } from "../importers/transcripts/steps.ts";
import { fieldsOf, itemsOf, stringOf } from "../model/collections.ts";
import { ROOT_AGENT } from "../model/session.ts";
import type { Happening } from "../model/session-events.ts";
import type { Agent, Profile } from "./agent.ts";
import type { Payload } from "./dialect.ts";
import { afterTool, beforeTool, required } from "./dialect.ts";
import { opencode as reviewer } from "./headless/opencode.ts";
import { PROJECT_SCRIPT, PROJECT_TEXT } from "./wiring.ts";

/** The comment, the import and the export, however a formatter has laid them out. */
const OUR_STATEMENTS =
  /^(\/\/ Added by `wikiskill setup`.*|import \{[\w\s,]*\} from\s+["'].*\/opencode\.js["'];?|export (const WikiSkill =|default)\s+\w+With\([^;]*?\[\],?\s*\);?)\s*/gm;

const PROJECT_PLUGIN = `// Added by \`wikiskill setup --project\`.
import { pathToFileURL } from "node:url";
import launcher from "../../${PROJECT_SCRIPT}";

const program = launcher.findProgram();
const plugin = program && (await import(new URL("opencode.js", pathToFileURL(program)).href).catch(() => undefined));
const idle = { id: "wikiskill-absent", server: async () => ({}), setup() {} };

export default plugin?.definitionWith?.("node", ["--project"]) ?? idle;
`;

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

  projectFiles: [
    { kind: "file", file: ".opencode/plugins/wikiskill.js", text: PROJECT_PLUGIN, ourPart: PROJECT_TEXT },
  ],
  reviewer,

  // Its payloads come from our own plugin, in hosts/opencode, which passes on a callback's name and arguments.
  dialect: {
    read(payload) {
      const happening = happeningOf(payload);
      const own = required(fieldsOf(payload.input).sessionID, "sessionID");
      const session = stringOf(payload.rootID) ?? own;
      const isRoot = session === own;
      if (!happening || (!isRoot && ["request", "turn-end"].includes(happening.kind))) return undefined;
      const { providerID, modelID } = fieldsOf(fieldsOf(payload.input).model);
      return {
        ...happening,
        provider: stringOf(providerID),
        model: stringOf(modelID),
        session,
        agent: isRoot ? ROOT_AGENT : own,
        cwd: stringOf(payload.directory) ?? homedir(),
      };
    },
    write: (answer) => (Object.values(answer).some(Boolean) ? answer : undefined),
  },
};

function happeningOf(payload: Payload): Happening | undefined {
  const input = fieldsOf(payload.input);
  const output = fieldsOf(payload.output);
  const tool = (): string => required(input.tool, "tool");
  switch (required(payload.hook, "hook")) {
    case "experimental.chat.system.transform":
      return { kind: "system-prompt" };
    case "chat.message":
      return {
        kind: "request",
        text: textOfParts(itemsOf(output.parts).filter((part) => !fieldsOf(part).synthetic)),
      };
    case "command.execute.before":
      return { kind: "skill-named", skill: required(input.command, "command") };
    case "tool.execute.before":
      return beforeTool(tool(), output.args);
    case "tool.execute.after": {
      const { exit } = fieldsOf(output.metadata);
      const hasFailed = typeof exit === "number" && exit !== 0;
      const failure = hasFailed ? stringOf(output.output) || `exit code ${exit}` : stringOf(output.error);
      const outcome = failure === undefined ? "succeeded" : "failed";
      const skills = tool() === "skill" ? [String(fieldsOf(input.args).name ?? fieldsOf(input.args).id)] : [];
      return afterTool(
        tool(),
        input.args,
        { outcome, output: failure ?? stringOf(output.output) ?? "" },
        skills,
      );
    }
    case "session.compacted":
      return { kind: "compacting", hasSystemPrompt: true };
    case "session.idle":
      return { kind: "turn-end" };
    default:
      return undefined;
  }
}
