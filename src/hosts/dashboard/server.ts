import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { handToWorker, openMachine } from "../../app/machine/machine.ts";
import type { MachineOptions } from "../../app/machine/options.ts";
import { codeOf, WikiSkillError } from "../../model/errors.ts";
import { admit } from "./admission.ts";
import { answer, isFromLoopback, refuse, turnAway } from "./routes.ts";

/** Serves the dashboard on loopback. With a `port` of 0 it takes the one that it had last time, if that is free. */
export async function serveDashboard(
  { env, packageDir }: MachineOptions,
  port: number,
): Promise<{ url: string; stop(): void }> {
  const stopping = new AbortController();
  let syncing: Promise<unknown> = Promise.resolve();
  const onWrite = (): void => {
    syncing = syncing.then(() => handToWorker(machine.options, machine.state.root, "sync")).catch(() => {});
  };
  const machine = openMachine({ env, packageDir, kind: "dashboard", signal: stopping.signal, onWrite });
  const kept = await machine.state.dashboard.read().catch(() => ({ token: undefined, port: undefined }));
  const token = kept.token ?? randomBytes(16).toString("hex");
  const server = createServer((request, response) => {
    if (!isFromLoopback(request)) return refuse(response, 403, "The dashboard answers on loopback only.");
    const admitted = admit(request, token);
    if (!admitted) return turnAway(request, response);
    if (admitted.cookie) response.setHeader("set-cookie", admitted.cookie);
    void answer(machine, { cwd: process.cwd() }, admitted.path, request, response);
  });

  const listen = (on: number): Promise<unknown> => once(server.listen(on, "127.0.0.1"), "listening");
  await listen(port || (kept.port ?? 0)).catch((error: unknown) => {
    if (port === 0) return listen(0);
    throw codeOf(error) === "EADDRINUSE"
      ? new WikiSkillError("busy", `Port ${port} is in use. Leave out --port to get a free one.`)
      : error;
  });
  const taken = (server.address() as AddressInfo).port;
  // A store that cannot be written is for the page to report.
  await machine.store
    .create()
    .then(() => machine.state.dashboard.overwrite({ token, port: kept.port ?? taken }))
    .catch(() => {});
  // The first page need not wait for the catalog.
  machine.knowledge.read().catch(() => {});
  return {
    url: `http://127.0.0.1:${taken}/${token}/`,
    stop() {
      server.close().closeAllConnections();
      // A correction that has been made is committed, whatever becomes of its sync.
      void machine.store.committer.settled().then(() => stopping.abort());
    },
  };
}
