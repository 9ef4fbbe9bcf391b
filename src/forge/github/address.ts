import { parseRemote } from "../../model/remote.ts";

export interface GitHubAddress {
  apiUrl: string;
  host: string;
  owner: string;
  repo: string;
}

const PROBE_TIMEOUT_MS = 5000;

/** The GitHub repository behind a remote, or undefined if the remote is not known to be on GitHub. */
export function addressOf(remote: string, apiUrl?: string): GitHubAddress | undefined {
  const { host, path } = parseRemote(remote);
  const [owner, repo] = path.split("/").slice(-2);
  const isCloud = host === "github.com" || host.endsWith(".ghe.com");
  const api = apiUrl ?? (isCloud ? `https://api.${host}` : undefined);
  if (!api || !owner || !repo) return undefined;
  return { apiUrl: api.replace(/\/+$/, ""), host: new URL(api).host.replace(/^api\./, ""), owner, repo };
}

/** The API of a GitHub Enterprise Server, asked for without a token so that no other forge ever sees one. */
export async function discoverApiUrl(remote: string): Promise<string | undefined> {
  const { host, path, origin } = parseRemote(remote);
  if (!host || path.split("/").length !== 2 || addressOf(remote)) return undefined;
  const apiUrl = `${origin}/api/v3`;
  const reply = await fetch(`${apiUrl}/meta`, {
    redirect: "manual",
    signal: AbortSignal.timeout(PROBE_TIMEOUT_MS),
  }).catch(() => undefined);
  await reply?.body?.cancel();
  return reply?.headers.has("x-github-request-id") ? apiUrl : undefined;
}
