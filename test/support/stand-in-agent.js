// Stands in for a headless `claude` or `gemini`: it starts the server that it was given, and follows a plan.
// test/agents/reviewer.test.js runs the real ones.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [folder, name, ...args] = process.argv.slice(2);
const task = await text(process.stdin);
const rules = JSON.parse(readFileSync(`${folder}/plan.json`, "utf8"));
const { calls = [], error, hangs, skipsTools } = rules.find(({ when = "" }) => task.includes(when)) ?? {};
const log = (row) => appendFileSync(`${folder}/log.jsonl`, `${JSON.stringify(row)}\n`);

log({ name, args, task, pid: process.pid });
if (hangs) await sleep(600_000);
if (!error && !skipsTools) {
  const file = existsSync("servers.json") ? "servers.json" : ".gemini/settings.json";
  const client = new Client({ name, version: "1" });
  await client.connect(new StdioClientTransport(JSON.parse(readFileSync(file, "utf8")).mcpServers.wikiskill));
  await client.listTools();
  for (const [tool, given] of calls) {
    const { content } = await client.callTool({ name: `wikiskill_${tool}`, arguments: given });
    log({ reply: JSON.parse(content[0].text) });
  }
  await client.close();
}
console.log(
  JSON.stringify({ is_error: Boolean(error), result: error, usage: { input_tokens: error ? 0 : 1234 } }),
);
process.exitCode = error ? 1 : 0;
