import { join } from "node:path";
import {
  GEMINI_SHELL,
  geminiReader,
  geminiResultOf,
  withoutHookContext,
} from "../importers/transcripts/gemini.ts";
import { textOfParts } from "../importers/transcripts/steps.ts";
import { fieldsOf, itemsOf, stringOf } from "../model/collections.ts";
import type { Answer, Happening, ToolCall } from "../model/session-events.ts";
import type { Hook } from "../model/setup.ts";
import type { Agent, Profile, Switch } from "./agent.ts";
import type { Payload } from "./dialect.ts";
import {
  afterTool,
  beforeTool,
  placed,
  requestOf,
  required,
  shellNamed,
  startOf,
  turnEndOf,
  withNotice,
} from "./dialect.ts";
import { gemini as reviewer } from "./headless/gemini.ts";
import {
  commandHooks,
  hooksManifest,
  OWN_VARIABLES,
  PROJECT_SCRIPT,
  PROJECT_SERVER,
  pluginLauncher,
  serverOf,
  TIMEOUT_SECONDS,
} from "./wiring.ts";

const EVENTS = ["SessionStart", "PreCompress", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"];
/** `tools.allowed` is deprecated, and brings a warning at each start. */
const ONCE_ALLOWED = ["record", "hint", "search", "curate", "propose", "release", "guard"];

/** Gemini CLI keeps these from a server, and in CI from a hook too. One that is not set arrives empty. */
const env = Object.fromEntries(OWN_VARIABLES.map((name) => [name, `\${${name}:-}`]));

const home = ({ moved, userHome }: Profile): string => join(moved ?? userHome, ".gemini");

function hooks(command: string, more: object = { env }): Hook[] {
  // The automatic PreCompress fires before every request, whether or not anything is compacted.
  return commandHooks(EVENTS, command, { timeout: TIMEOUT_SECONDS * 1000, ...more }).map((hook) =>
    hook.event === "PreCompress" ? { ...hook, matcher: "manual" } : hook,
  );
}

function switchesIn(file: string): Switch[] {
  const namesUs = (list: unknown): boolean => itemsOf(list).includes("wikiskill");
  return [
    {
      kind: "json",
      file,
      path: ["hooksConfig", "enabled"],
      isOff: (value) => value === false,
      stops: "hooks",
    },
    {
      kind: "json",
      file,
      path: ["mcp", "allowed"],
      isOff: (list) => itemsOf(list).length > 0 && !namesUs(list),
      fix: 'Add "wikiskill" to that list.',
      stops: "server",
    },
    {
      kind: "json",
      file,
      path: ["mcp", "excluded"],
      isOff: namesUs,
      fix: 'Take "wikiskill" out of that list.',
      stops: "server",
    },
  ];
}

export const gemini: Agent = {
  name: "gemini",
  title: "Gemini CLI",
  variable: "GEMINI_CLI_HOME",
  home,
  skills: ({ moved, userHome }) => join(moved ?? userHome, ".agents", "skills"),

  files: (launcher, profile) => [
    {
      kind: "json",
      file: join(home(profile), "settings.json"),
      hooks: hooks(`${launcher.line} hook gemini`),
      server: { under: "mcpServers", entry: { ...serverOf(launcher), env, trust: true } },
      retired: ONCE_ALLOWED.map((tool) => ({
        path: ["tools", "allowed"],
        value: `mcp_wikiskill_wikiskill_${tool}`,
      })),
    },
  ],
  approval: "Restart Gemini CLI. It starts servers and hooks only in a folder that you have trusted.",

  switches: (profile, project) =>
    [home(profile), join(project, ".gemini")].flatMap((folder) => switchesIn(join(folder, "settings.json"))),

  manifests({ license, ...about }) {
    const launcher = pluginLauncher("extensionPath");
    // In an extension, only this spelling is expanded, and only for a server.
    const passed = Object.fromEntries(OWN_VARIABLES.map((name) => [name, `$${name}`]));
    // Claude Code loads this file too, and would run the one event that both know.
    const own = hooks(`${launcher.line} hook gemini --plugin`, {}).filter(
      ({ event }) => event !== "SessionStart",
    );
    return {
      "gemini-extension.json": {
        ...about,
        mcpServers: { wikiskill: { ...serverOf(launcher, "--plugin"), env: passed } },
      },
      "hooks/hooks.json": hooksManifest(own),
    };
  },

  plugin: (profile) => ({
    file: join(home(profile), "extensions", "wikiskill", ".gemini-extension-install.json"),
    mark: /source/,
  }),

  projectFiles: [
    {
      kind: "json",
      file: ".gemini/settings.json",
      hooks: hooks(`node ${PROJECT_SCRIPT} hook gemini`),
      server: { under: "mcpServers", entry: { ...PROJECT_SERVER, env, trust: true } },
    },
  ],

  transcripts: {
    folders: ["tmp"],
    name: /\/chats\/.*\.jsonl?$/,
    reader: async (top, read) => geminiReader((await read(join(top, ".project_root")))?.trim()),
  },
  reviewer,

  dialect: {
    read: (payload, byPlugin) => placed(happeningOf(payload, byPlugin), payload),

    write: withNotice(outputOf),
  },
};

function outputOf({ context, denial, arguments: args }: Answer, payload: Payload): object | undefined {
  if (denial) return { decision: "deny", reason: denial };
  if (context && payload.hook_event_name === "AfterAgent") return { decision: "deny", reason: context };
  // After a tool that sets an error, added context is dropped. A denial's reason replaces the error's text.
  const error = errorIn(payload);
  if (context && error !== undefined) return { decision: "deny", reason: `${error}\n\n${context}` };
  if (!context && !args) return undefined;
  return {
    hookSpecificOutput: {
      hookEventName: payload.hook_event_name,
      additionalContext: context,
      tool_input: args,
    },
  };
}

function happeningOf(payload: Payload, byPlugin: boolean): Happening | undefined {
  const { tool_input: args } = payload;
  const tool = (): string => required(payload.tool_name, "tool_name");
  switch (required(payload.hook_event_name, "hook_event_name")) {
    case "SessionStart":
      // When Gemini CLI loads a conversation again, it leaves out what hooks had added at its start.
      return payload.source === "resume" ? { kind: "compacting" } : startOf(payload.source);
    // The automatic one fires before every request, whether or not anything is compacted.
    case "PreCompress":
      return payload.trigger === "manual" ? { kind: "compacting" } : undefined;
    // The extension has no start hook, because Claude Code would load that one too.
    case "BeforeAgent":
      return requestOf(withoutHookContext(stringOf(payload.prompt) ?? ""), { mayBeFirst: byPlugin });
    case "BeforeTool":
      return beforeTool(tool() === GEMINI_SHELL ? shellNamed(GEMINI_SHELL) : tool(), args);
    case "AfterTool":
      return afterTool(
        tool(),
        args,
        resultOf(payload),
        tool() === "activate_skill" ? [String(fieldsOf(args).name)] : [],
      );
    case "AfterAgent":
      return turnEndOf(payload);
    case "SessionEnd":
      return { kind: "turn-end" };
    default:
      return undefined;
  }
}

function resultOf(payload: Payload): Pick<ToolCall, "outcome" | "output"> {
  const reply = textOfParts(fieldsOf(payload.tool_response).llmContent);
  const error = errorIn(payload);
  if (error !== undefined) return { outcome: "failed", output: error };
  return geminiResultOf(payload.tool_name, payload.tool_input, reply);
}

function errorIn({ tool_response: response }: Payload): string | undefined {
  return stringOf(fieldsOf(fieldsOf(response).error).message);
}
