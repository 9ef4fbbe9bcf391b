// How an agent is started as the reviewer: with nobody at it, with our four tools, and with no other tool and no hook.

export interface Brief {
  role: string;
  /** Those of the session that is reviewed, as far as they are known. */
  provider?: string;
  model?: string;
  /** The server of the tools, which is to be called `wikiskill`, and their names. */
  server: { command: string; args: string[]; env: Record<string, string> };
  tools: readonly string[];
  /** The empty folder in which it is started, and the folder of its own settings. */
  desk: string;
  home: string;
}

/** The task follows on standard input. */
export interface Start {
  args: string[];
  env?: Record<string, string>;
  /** By their path within the desk. */
  files?: Record<string, string>;
}

export interface Headless {
  /** Matches the environment variables that decide to which account and which server its words go. */
  account: RegExp;
  /** Matches what `--version` prints, if there are releases that would pass over our restrictions. */
  versions?: RegExp;
  start(brief: Brief): Promise<Start>;
  /** What one JSON line of its output says. */
  read(line: Record<string, unknown>): { tokens?: number; error?: string };
}

/** Adds up some keys of an agent's own count of tokens. */
export function tokensIn(usage: Record<string, unknown>, ...keys: string[]): number {
  return keys.reduce((total, key) => total + (Number(usage[key]) || 0), 0);
}
