// The child process in which the plugin, hooks and the MCP server sync and index: one job in, one answer out, as JSON.
import { text } from "node:stream/consumers";
import { doWorkerJob, type WorkerJob } from "../../app/team/worker-jobs.ts";
import { messageOf } from "../../model/errors.ts";

const ORPHAN_CHECK_MS = 1000;

const stopping = new AbortController();
const stop = (): void => {
  stopping.abort();
  process.exit(1);
};
process.once("SIGINT", stop).once("SIGTERM", stop);
// A job that is given as an argument is meant to outlive its host, and nobody waits for its answer.
const [detachedJob] = process.argv.slice(2);
// Otherwise a host that is killed cannot end this process, which would then hold its locks for nobody.
const host = process.ppid;
if (!detachedJob) setInterval(() => process.ppid !== host && stop(), ORPHAN_CHECK_MS).unref();
process.stdout.on("error", () => {});

try {
  const job: WorkerJob = JSON.parse(detachedJob ?? (await text(process.stdin)));
  process.stdout.write(JSON.stringify(await doWorkerJob(job, process.env, stopping.signal)));
} catch (error) {
  process.stderr.write(messageOf(error));
  process.exitCode = 1;
}
