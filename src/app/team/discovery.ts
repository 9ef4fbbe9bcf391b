// What can be learned about a remote with no credentials, so that no stranger's server ever sees one.

import type { TeamForge } from "../../forge/forge.ts";
import { GITEA_API } from "../../forge/gitea/site.ts";
import { addressOf } from "../../forge/github/address.ts";
import { withoutAliases } from "../../git/aliases.ts";
import { fieldsOf } from "../../model/collections.ts";
import { codeOf } from "../../model/errors.ts";
import { parseRemote, withoutCredentials } from "../../model/remote.ts";
import { jsonOrNothing } from "../../model/text.ts";
import type { Team } from "../approval/connection.ts";

const PROBE_TIMEOUT_MS = 5000;

/** Its API, if it is on Gitea, or on GitHub under a name that does not say so; or why that could not be told. */
export async function discoverApi(
  remote: string,
  env: NodeJS.ProcessEnv,
): Promise<{ apiUrl?: string; doubt?: string }> {
  if (addressOf(remote)) return {};
  const real = await withoutAliases(remote, env);
  const onCloud = addressOf(real);
  if (onCloud) return { apiUrl: onCloud.apiUrl };
  const { host, path, origin } = parseRemote(real);
  const parts = path.split("/");
  if (!host || parts.length < 2) return {};
  const onGitHub = parts.length === 2 ? await discoverEnterprise(origin) : {};
  if (onGitHub.apiUrl) return onGitHub;
  // Gitea may be served under a path.
  const apiUrl = [origin, ...parts.slice(0, -2)].join("/") + GITEA_API;
  const answer = await probe(`${apiUrl}/version`).then(
    (reply) => reply.text(),
    () => "",
  );
  const { version, message } = fieldsOf(jsonOrNothing(answer));
  const isGitea = typeof version === "string" || /^Only signed in user/.test(String(message));
  return isGitea ? { apiUrl } : onGitHub;
}

async function discoverEnterprise(origin: string): Promise<{ apiUrl?: string; doubt?: string }> {
  const apiUrl = `${origin}/api/v3`;
  try {
    const { headers, status } = await probe(`${apiUrl}/meta`);
    if (headers.has("x-github-request-id")) return { apiUrl };
    return status >= 500 || status === 429 ? { doubt: `${apiUrl} answered ${status}` } : {};
  } catch (error) {
    // A host that has no web server at all is no GitHub.
    return codeOf(fieldsOf(error).cause) === "ECONNREFUSED" ? {} : { doubt: `${apiUrl} did not answer` };
  }
}

export async function visibilityOf({
  remote,
  site,
  forge,
  skillsBranch,
}: Team): Promise<"public" | "private" | "unknown"> {
  const { protocol } = parseRemote(remote.url);
  if (protocol === "file") return "private";
  if (protocol === "git") return "public";
  if (site) {
    try {
      const asStranger = (): Promise<TeamForge> =>
        site.connect({ base: skillsBranch, timeoutSeconds: PROBE_TIMEOUT_MS / 1000, patienceSeconds: 0 });
      // What a token may not see, and nobody without one may see either, is private.
      const isPublic = (await forge?.isPublic()) ?? (await (await asStranger()).isPublic());
      return isPublic ? "public" : "private";
    } catch {
      // git may still answer.
    }
  }
  if (protocol !== "http") return "unknown";
  const listing = `${withoutCredentials(remote.url).replace(/\/+$/, "")}/info/refs?service=git-upload-pack`;
  const reply = await probe(listing).catch(() => undefined);
  if (reply?.ok)
    return /^([0-9a-f]{4}(# service|version)|[0-9a-f]{40}\t|$)/.test(await reply.text())
      ? "public"
      : "unknown";
  return reply && [401, 403, 404].includes(reply.status) ? "private" : "unknown";
}

async function probe(url: string): Promise<Response> {
  const { request } = await import("../../system/http.ts");
  return request(url, { redirect: "manual" }, PROBE_TIMEOUT_MS);
}
