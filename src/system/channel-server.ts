import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import { channelFolder, isPrivate, isRunning, listenersIn, ownListenerName, withAddress } from "./channel.ts";

/** Greets each hook that connects, and hands it to `serve`. Nothing here keeps the process alive. Returns the way to stop. */
export async function openChannel(root: string, serve: (socket: Socket) => void): Promise<() => void> {
  const folder = channelFolder(root);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  chmodSync(folder, 0o700);
  if (!isPrivate(folder)) throw new Error(`${folder} is not this user's alone.`);
  // A server that was killed could not remove its entry.
  for (const { name, pid } of listenersIn(folder))
    if (!isRunning(pid)) rmSync(join(folder, name), { force: true, recursive: true });

  const server = createServer((socket) => {
    socket.on("error", () => {}).unref();
    socket.write("\n");
    serve(socket);
  });
  // Pipes share one name space, in which another user could take a name that can be guessed.
  const name = ownListenerName(randomBytes(6).toString("hex"));
  withAddress(folder, name, (path) => server.listen({ path, exclusive: true }));
  await once(server, "listening");
  server.on("error", () => {}).unref();
  if (process.platform === "win32") writeFileSync(join(folder, name), "");

  return () => {
    server.close();
    rmSync(join(folder, name), { force: true });
  };
}
