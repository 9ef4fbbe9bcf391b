// The server's side of the channel that client.ts describes.
import { existsSync } from "node:fs";
import type { Socket } from "node:net";
import { type Machine, withEnvironment } from "../../app/machine/machine.ts";
import type { Runtime } from "../../app/runtime/runtime.ts";
import { messageOf } from "../../model/errors.ts";
import { nextLine } from "../../system/channel.ts";
import { openChannel } from "../../system/channel-server.ts";
import { answerCall, type Outlet } from "./answer-call.ts";
import type { HookCall, HookRequest } from "./call.ts";

const ENVIRONMENTS_KEPT = 16;
const HEARTBEAT_MS = 500;
/** A hook that is silent for this long has been suspended. */
const SILENCE_MS = 30_000;

/** Lends a long-lived host's open wiki to hooks. Each is answered as in its own environment, not the host's. */
export class HookServer {
  readonly #runtime: Runtime;
  readonly #machines = new Map<string, Machine>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Listens until the host starts to leave. If it cannot, hooks answer by themselves. */
  async listen(): Promise<void> {
    const { machine, leaving, log } = this.#runtime;
    const close = await openChannel(machine.state.root, (socket) => {
      void this.#serve(socket)
        .catch((error) => log.write(`Serving a hook failed: ${messageOf(error)}`))
        .finally(() => socket.destroySoon());
    });
    if (leaving.aborted) close();
    else leaving.addEventListener("abort", close);
  }

  /** Resolves once all that the call set going is done. The host waits for that before it stops. */
  async answer(call: HookCall, outlet: Outlet): Promise<void> {
    const answering = answerCall(this.#machineFor(call.env), call, outlet);
    await this.#runtime.finish(answering.then(({ finished }) => finished()));
  }

  async #serve(socket: Socket): Promise<void> {
    const line = await nextLine(socket.setTimeout(SILENCE_MS, () => socket.destroy()));
    const request: HookRequest | undefined = line === undefined ? undefined : JSON.parse(line);
    if (!request || !existsSync(request.folder) || this.#runtime.leaving.aborted) return;

    const heartbeat = setInterval(() => socket.write(" "), HEARTBEAT_MS).unref();
    const print = async (output: string): Promise<boolean> => {
      clearInterval(heartbeat);
      socket.write(`${output}\n`);
      return output === "" || (await nextLine(socket)) !== undefined;
    };
    await this.answer(request, { print }).finally(() => clearInterval(heartbeat));
  }

  #machineFor(env: NodeJS.ProcessEnv): Machine {
    const key = JSON.stringify(env);
    const machine = this.#machines.get(key) ?? withEnvironment(this.#runtime.machine, env);
    if (this.#machines.size >= ENVIRONMENTS_KEPT) this.#machines.clear();
    this.#machines.set(key, machine);
    return machine;
  }
}
