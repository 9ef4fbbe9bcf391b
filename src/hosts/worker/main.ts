// The child process in which the plugin and the MCP server sync and index: one job in, one answer out, as JSON.
import { json } from "node:stream/consumers";
import { doWorkerJob, type WorkerJob } from "../../app/team/worker-jobs.ts";
import { messageOf } from "../../model/errors.ts";

const ORPHAN_CHECK_MS = 1000;

const stopping = new AbortController();
const stop = (): void => {
  stopping.abort();
  process.exit(1);
};
process.once("SIGINT", stop).once("SIGTERM", stop);
// A host that is killed cannot end this process, which would then hold its locks for nobody.
const host = process.ppid;
setInterval(() => process.ppid !== host && stop(), ORPHAN_CHECK_MS).unref();
process.stdout.on("error", () => {});

try {
  const job = (await json(process.stdin)) as WorkerJob;
  process.stdout.write(JSON.stringify(await doWorkerJob(job, process.env, stopping.signal)));
} catch (error) {
  process.stderr.write(messageOf(error));
  process.exitCode = 1;
}
