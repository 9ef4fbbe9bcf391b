import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { CLI } from "./programs.js";

/** The official client, talking to `wikiskill mcp` on a machine, or to another server. */
export async function connectMcp({ cwd, env, roots, name = "test" }, args = [CLI, "mcp"]) {
  const client = new Client({ name, version: "1" }, roots && { capabilities: { roots: {} } });
  if (roots)
    client.setRequestHandler(ListRootsRequestSchema, () => ({
      roots: roots.map((root) => ({ uri: pathToFileURL(root).href })),
    }));
  const transport = new StdioClientTransport({
    command: process.execPath,
    args,
    cwd,
    env: JSON.parse(JSON.stringify(env)),
    stderr: "ignore",
  });
  await client.connect(transport);
  const call = async (name, values) =>
    (await client.callTool({ name: `wikiskill_${name}`, arguments: values })).structuredContent;
  return { client, call, pid: transport.pid };
}
