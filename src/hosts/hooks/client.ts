// The hook's side of the channel. The server greets, the hook sends its call, the server sends what is to be printed,
// and the hook confirms that it was. Each of the four is one line. While the server works, it sends spaces.
import type { Socket } from "node:net";
import { nextLine } from "../../system/channel.ts";
import type { HookRequest } from "./call.ts";

/** A server keeps to the time limit by itself. One that is silent for this long is stuck. */
const STUCK_MS = 3000;

/** False if the server gave no answer, and the caller must find its own. `print` says whether the agent got it. */
export async function askServer(
  server: Socket,
  request: HookRequest,
  print: (output: string) => Promise<boolean>,
): Promise<boolean> {
  const timer = setTimeout(() => server.destroy(), STUCK_MS);
  server.on("data", () => timer.refresh());
  server.write(`${JSON.stringify(request)}\n`);
  const output = (await nextLine(server))?.trimStart();
  clearTimeout(timer);
  if (output && (await print(output))) await new Promise((resolve) => server.write("\n", resolve));
  server.destroy();
  return output !== undefined;
}
