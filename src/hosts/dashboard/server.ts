import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { openMachine } from "../../app/machine/machine.ts";
import type { MachineOptions } from "../../app/machine/options.ts";
import { codeOf, WikiSkillError } from "../../model/errors.ts";
import { answer, isFromLoopback, refuse } from "./routes.ts";

/** Serves the dashboard on loopback. Other users of this machine can reach that too, so its address holds a token. */
export async function serveDashboard(
  { env, packageDir }: MachineOptions,
  port: number,
): Promise<{ url: string; stop(): void }> {
  const stopping = new AbortController();
  const machine = openMachine({ env, packageDir, isLongLived: true, signal: stopping.signal });
  const prefix = Buffer.from(`/${randomBytes(16).toString("hex")}/`);
  const server = createServer((request, response) => {
    const url = Buffer.from(request.url ?? "");
    if (!isFromLoopback(request)) refuse(response, 403, "The dashboard answers on loopback only.");
    else if (url.length < prefix.length || !timingSafeEqual(url.subarray(0, prefix.length), prefix))
      refuse(response, 403, "Open the whole address that `wikiskill dashboard` printed.");
    else void answer(machine, url.subarray(prefix.length).toString(), request, response);
  });
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error: unknown) => {
    throw codeOf(error) === "EADDRINUSE"
      ? new WikiSkillError("busy", `Port ${port} is in use. Leave out --port to get a free one.`)
      : error;
  });
  // The first page need not wait for the catalog.
  machine.knowledge.read().catch(() => {});
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${prefix}`,
    stop() {
      stopping.abort();
      server.close().closeAllConnections();
    },
  };
}
