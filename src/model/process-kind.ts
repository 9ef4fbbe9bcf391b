/** How long a process lives and who waits for it. That decides what it does itself, and what it hands on. */
export type ProcessKind =
  /** A command or the Action. It does all its work itself, while someone waits. */
  | "command"
  /** It lives for one event of an agent, and leaves indexing to a worker that outlives it. */
  | "hook"
  /** DSH or the MCP server. It must neither stall nor grow. */
  | "agent-host"
  /** It lives long too, but a person waits for what it does. */
  | "dashboard"
  /** It syncs and indexes for the others. */
  | "worker";

/** Such a process commits in batches, and leaves heavy work to a worker. */
export function livesLong(kind: ProcessKind): boolean {
  return kind === "agent-host" || kind === "dashboard";
}

/** Nobody is waiting for the commits and pushes of such a process. */
export function isUnattended(kind: ProcessKind): boolean {
  return kind === "agent-host" || kind === "worker";
}
