import { resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import type { Caller } from "../../app/machine/caller.ts";

const ROOTS_TIMEOUT_MS = 3000;

/** Where the client says that its agent works. With no roots, that is where the server was started. */
export async function workspaceOf(server: Server): Promise<Pick<Caller, "cwd" | "otherFolders">> {
  const started = process.cwd();
  if (!server.getClientCapabilities()?.roots) return { cwd: started };
  const { roots } = await server.listRoots(undefined, { timeout: ROOTS_TIMEOUT_MS });
  const folders = roots
    .filter(({ uri }) => uri.startsWith("file:"))
    .map(({ uri }) => resolve(fileURLToPath(uri)));
  const isInside = folders.some((folder) => `${started}${sep}`.startsWith(`${folder}${sep}`));
  return { cwd: isInside ? started : (folders[0] ?? started), otherFolders: folders };
}
