import { spawn } from "node:child_process";

/** It stops by itself if whoever started it is killed. */
const SPIN = "for (const parent = process.ppid; process.ppid === parent; );";

/** Does the work while that many processes keep the processor busy. */
export async function whileSpinning(count, work) {
  const spinners = Array.from({ length: count }, () =>
    spawn(process.execPath, ["-e", SPIN], { stdio: "ignore" }),
  );
  try {
    return await work();
  } finally {
    for (const spinner of spinners) spinner.kill("SIGKILL");
  }
}
