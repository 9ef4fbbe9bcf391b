// All that is particular to one coding agent. docs/architecture.md says how to add one.

import type { TranscriptReader } from "../importers/transcripts/steps.ts";
import type { HookedAgent } from "../model/agents.ts";
import type { SettingsFile, WantedFile } from "../model/setup.ts";
import type { Dialect, Payload } from "./dialect.ts";
import type { Headless } from "./headless/headless.ts";

/** One set of an agent's own files. A person may keep several, such as one for work. */
export interface Profile {
  env: NodeJS.ProcessEnv;
  userHome: string;
  /** The value of the agent's `variable`, if it has one. */
  moved?: string;
}

/** How an agent's files start WikiSkill. */
export interface Launcher {
  /** The command line that starts the program, to which its arguments are added. */
  line: string;
  /** The same for a server, which no shell starts. */
  node: string;
  script: string;
}

/** A setting with which the user has switched our hooks or our server off. */
export interface Switch extends Pick<SettingsFile, "kind" | "file"> {
  path: string[];
  /** Given what the file has at that path. */
  isOff(value: unknown): boolean;
  /** If it is not to remove the setting. */
  fix?: string;
  stops: "hooks" | "server";
}

export interface Transcripts {
  /** Within the agent's folder. */
  folders: string[];
  /** Matches a path within one of those. */
  name: RegExp;
  /** `top` is the first folder of that path. */
  reader(top: string, read: (file: string) => Promise<string | undefined>): Promise<TranscriptReader>;
}

export interface Agent {
  name: HookedAgent;
  title: string;
  /** The environment variable that moves its files. */
  variable?: string;
  home(profile: Profile): string;
  skills(profile: Profile): string;
  /** Another folder that shows it to be installed. */
  otherHome?(profile: Profile): string;

  /** What `setup` writes. The first file holds the hooks. */
  files(launcher: Launcher, profile: Profile): [WantedFile, ...WantedFile[]];
  /** What only the user can do after that. */
  approval: string;
  /** `project` is the folder in which the agent works. */
  switches?(profile: Profile, project: string): Switch[];
  /** The files, by their path in this repository, with which the agent's own plugin command installs it. */
  manifests?(about: {
    name: string;
    version: string;
    description: string;
    license: string;
  }): Record<string, object>;

  /** The file in which that command notes the plugin, and what it then holds. */
  plugin?(profile: Profile): { file: string; mark: RegExp };
  /** What `setup --project` writes, by its path in the project. The first file holds the hooks. */
  projectFiles: [WantedFile, ...WantedFile[]];

  /** The names that its MCP clients give themselves, where those do not begin with its own. */
  clients?: RegExp;
  dialect: Dialect;
  /** Some agents also run the hooks that were set up for Claude Code. This knows their payloads from its own. */
  hasSentToClaudeHook?(payload: Payload): boolean;

  transcripts?: Transcripts;
  /** Only for an agent that has been shown to hold to the reviewer's restrictions. */
  reviewer?: Headless;
}
