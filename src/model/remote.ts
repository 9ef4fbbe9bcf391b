import { resolve } from "node:path";

export interface RemoteAddress {
  /** Lower case; empty for a local path. */
  host: string;
  /** Without outer slashes or `.git`. */
  path: string;
  /** `ssh`, `http`, `git` or `file`. */
  protocol: string;
  /** Empty if it is the protocol's usual one. */
  port: string;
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
  const protocol = (parsed?.protocol ?? "file").replace(/s?:$/, "").replace(/.*ssh.*/, "ssh");
  const isUsualPort = !parsed || host === "github.com" || (protocol === "ssh" && parsed.port === "22");
  const origin = parsed && protocol === "http" ? parsed.origin : `https://${host}`;
  return { host, path, protocol, port: isUsualPort ? "" : parsed.port, origin };
}

export function absoluteRemote(url: string): string {
  return parseRemote(url).host || url.includes("://") ? url : resolve(url);
}

/** One name for a repository, however its URL is spelled. */
export function repositoryName(url: string): string {
  const { host, path } = parseRemote(url);
  return host ? `${host}/${path.toLowerCase()}` : path;
}

/** The name of a team's repository. Any difference that could mean another repository counts, such as a port. */
export function teamName(url: string): string {
  const { host, port, path } = parseRemote(absoluteRemote(url));
  return host === "github.com" ? repositoryName(url) : `${host}${port && `:${port}`}/${path}`;
}

export function withoutCredentials(text: string): string {
  return text.replace(/(https?:\/\/)[^\s/]*@/gi, "$1").replace(/(:\/\/[^\s/:@]+):[^\s/]*@/g, "$1@");
}
