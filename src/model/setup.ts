import * as z from "zod";

type Fields = Record<string, unknown>;

/** One of our hooks, in the shape that its agent reads. */
export interface Hook {
  event: string;
  matcher?: string;
  handler: Fields;
}

/** One item of the list at `path`. */
export interface ListItem {
  path: string[];
  value: string;
}

/** What a file of settings must hold, beside all that is the user's. */
export interface SettingsFile {
  kind: "json" | "toml";
  file: string;
  hooks?: Hook[];
  /** Handlers stand in their event's list themselves, and not in groups. */
  hasFlatHooks?: boolean;
  /** `under` is the key of the table of servers. */
  server?: { under: string; entry: Fields & { command: string; args: string[] } };
  permissions?: ListItem[];
  /** Permissions that an earlier release wrote. */
  retired?: ListItem[];
  /** Keys without which the agent does not read the file. */
  header?: Fields;
}

export interface TextFile {
  kind: "file";
  file: string;
  text: string;
  /** Matches our part of the file, as any release wrote it. Without it, the file is ours whole or not at all. */
  ourPart?: RegExp;
}

export type WantedFile = SettingsFile | TextFile;

const path = z.array(z.string());

/** What `setup` found and left in one file. With it, `--remove` restores the very bytes; without it, the meaning. */
const trace = z.object({
  kind: z.enum(["json", "toml", "file"]),
  file: z.string(),
  /** The permissions that were not the user's own. */
  entries: z.array(z.object({ path, value: z.unknown() })).default([]),
  /** The containers that held nothing but this blank text. An empty path with no text: the file held nothing. */
  blanks: z.array(z.object({ path, text: z.string().optional() })).default([]),
  /** Of a text file, as it was written. */
  text: z.string().optional(),
});

/** What `setup` has done for one agent. It holds none of the user's text. */
export const setupReceipt = z.object({
  /** The values that the agent's folder variable had. "" is the usual folder. */
  profiles: z.array(z.string()).optional(),
  additions: z.array(trace).default([]),
  /** The files and folders that did not exist. */
  created: z.array(z.string()).default([]),
  dshProfiles: z.array(z.string()).default([]),
});

export type Trace = z.output<typeof trace>;
export type Blank = Trace["blanks"][number];
export type SetupReceipt = z.output<typeof setupReceipt>;
