import { parseRemote } from "../../model/remote.ts";

export interface GitHubAddress {
  apiUrl: string;
  host: string;
  owner: string;
  repo: string;
}

/** The GitHub repository behind a remote, or undefined if the remote is not known to be on GitHub. */
export function addressOf(remote: string, apiUrl?: string): GitHubAddress | undefined {
  const { host, path } = parseRemote(remote);
  const [owner, repo] = path.split("/").slice(-2);

  const api = apiUrl ?? (isCloud(host) ? `https://api.${host}` : undefined);
  if (!api || !owner || !repo) return undefined;
  return { apiUrl: api.replace(/\/+$/, ""), host: new URL(api).host.replace(/^api\./, ""), owner, repo };
}

export function isCloud(host: string): boolean {
  return host === "github.com" || host.endsWith(".ghe.com");
}
