// The child process in which the plugin and the MCP server sync and index: one job in, one answer out, as JSON.
import { json } from "node:stream/consumers";
import { doUpkeep, type UpkeepJob } from "../../app/agents/upkeep.ts";
import { messageOf } from "../../model/errors.ts";

const stopping = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.once(signal, () => {
    stopping.abort();
    process.exit(1);
  });
}
process.stdout.on("error", () => {});

try {
  const job = (await json(process.stdin)) as UpkeepJob;
  process.stdout.write(JSON.stringify(await doUpkeep(job, process.env, stopping.signal)));
} catch (error) {
  process.stderr.write(messageOf(error));
  process.exitCode = 1;
}
