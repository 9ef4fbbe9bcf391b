import { resolve } from "node:path";

export interface RemoteAddress {
  /** Lower case; empty for a local path. */
  host: string;
  /** Without outer slashes or `.git`. */
  path: string;
  /** Where the host's web server would be. */
  origin: string;
}

// git reads `host:path` as SSH, unless the host is a drive letter.
const SCP_LIKE = /^(?:[^@/]+@)?([^:/\\]{2,}):(?!\/\/)(.*)$/;

export function parseRemote(url: string): RemoteAddress {
  const spelled = url.replace(SCP_LIKE, "ssh://$1/$2");
  const parsed = spelled.includes("://") && URL.canParse(spelled) ? new URL(spelled) : undefined;
  const host = (parsed?.hostname.toLowerCase() ?? "").replace(/^ssh\.github\.com$/, "github.com");
  const path = (parsed?.pathname ?? url).replaceAll("\\", "/").replace(/^\/+|(\/?\.git)?\/*$/g, "");
  return { host, path, origin: parsed?.protocol.startsWith("http") ? parsed.origin : `https://${host}` };
}

export function absoluteRemote(url: string): string {
  return parseRemote(url).host || url.includes("://") ? url : resolve(url);
}

/** One name for a repository, however its URL is spelled. */
export function repositoryName(url: string): string {
  const { host, path } = parseRemote(url);
  return host ? `${host}/${path.toLowerCase()}` : path;
}

export function withoutCredentials(text: string): string {
  return text.replace(/(https?:\/\/)[^\s/]*@/gi, "$1").replace(/(:\/\/[^\s/:@]+):[^\s/]*@/g, "$1@");
}
