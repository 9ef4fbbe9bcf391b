import type { AgentName } from "../../model/agents.ts";

/** Who is asking, as far as the host knows. */
export interface Caller {
  host: string;
  /** The coding agent behind it, if that is known. */
  program?: AgentName;
  cwd: string;
  /** The host knows that `cwd` is the agent's workspace, so a caller's `workspaceId` does not count. */
  knowsWorkspace?: boolean;
  /** Every other folder that the session has worked in or may be working in. One may have been deleted since. */
  otherFolders?: readonly string[];
  /** The files that its words were read from. */
  files?: readonly string[];
  /** It is an agent, whose folder the host chose, and not a person at a prompt. */
  isAgent?: boolean;
  /** It writes from past transcripts, and no person has seen its words yet. */
  isUnseen?: boolean;
  /** The root agent session. */
  session?: string;
  /** The agent itself, which may be a sub-agent. */
  agent?: string;
  /** Stands in for the session where the host cannot tell sessions apart and the caller does not say. */
  defaultSession?: string;
  provider?: string;
  model?: string;
  wasBriefed?: boolean;
  /** The patterns that the agent was shown before it set to work. */
  shown?: ReadonlySet<string>;
}
