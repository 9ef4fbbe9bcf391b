import { spawn } from "node:child_process";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { CLI } from "./programs.js";

/** Starts a server, and resolves once it has printed its address. */
export function startServer(command, args, { cwd, env }) {
  const child = spawn(command, args, { cwd, env });
  const stopped = new Promise((resolve) => child.on("close", resolve));
  let output = "";
  return new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => {
        output += chunk;
        const [url] = /http:\/\/127[\w.:/]+(?=\s)/.exec(output) ?? [];
        if (url) resolve({ url, stop: () => child.kill() && stopped });
      });
    }
    stopped.then(() => reject(new Error(`It did not start:\n${output}`)));
  });
}

export const startDashboard = (machine) => startServer(process.execPath, [CLI, "dashboard"], machine);

/** Unlike fetch, it sends any header, and the path as it is written. */
export function ask(url, path, { body, headers } = {}) {
  const { hostname, port, pathname } = new URL(url);
  return new Promise((resolve, reject) => {
    const options = {
      hostname,
      port,
      path: pathname + path,
      headers,
      method: body === undefined ? "GET" : "POST",
    };
    request(options, async (response) => resolve({ status: response.statusCode, text: await text(response) }))
      .on("error", reject)
      .end(typeof body === "object" ? JSON.stringify(body) : body);
  });
}
