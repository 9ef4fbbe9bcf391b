import { join } from "node:path";
import { geminiReader } from "../importers/transcripts/gemini.ts";
import type { Hook } from "../model/setup.ts";
import type { Agent, Profile } from "./agent.ts";
import {
  commandHooks,
  hooksManifest,
  OWN_VARIABLES,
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

function hooks(command: string): Hook[] {
  // The automatic PreCompress fires before every request, whether or not anything is compacted.
  return commandHooks(EVENTS, command, { timeout: TIMEOUT_SECONDS * 1000, env }).map((hook) =>
    hook.event === "PreCompress" ? { ...hook, matcher: "manual" } : hook,
  );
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
    [home(profile), join(project, ".gemini")].map((folder) => ({
      kind: "json",
      file: join(folder, "settings.json"),
      path: ["hooksConfig", "enabled"],
      value: false,
      stops: "hooks",
    })),

  manifests({ license, ...about }) {
    const launcher = pluginLauncher("extensionPath");
    // Claude Code loads this file too, and would run the one event that both know.
    const own = hooks(`${launcher.line} hook gemini --plugin`).filter(
      ({ event }) => event !== "SessionStart",
    );
    return {
      "gemini-extension.json": {
        ...about,
        mcpServers: { wikiskill: { ...serverOf(launcher, "--plugin"), env } },
      },
      "hooks/hooks.json": hooksManifest(own),
    };
  },

  transcripts: {
    folder: "tmp",
    name: /\/chats\/.*\.jsonl$/,
    reader: async (top, read) => geminiReader((await read(join(top, ".project_root")))?.trim()),
  },
};
