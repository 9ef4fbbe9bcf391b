import { daysAhead, writeFiles } from "./programs.js";

let serial = 0;

export const inDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString();

export function sessionRow(at, fields) {
  return {
    id: `row-${++serial}`,
    at,
    observed: true,
    shown: [],
    available: [],
    loaded: [],
    failures: {},
    ...fields,
  };
}

/** Has a machine file and push this usage, as if its agents had left it `days` from now. */
export async function leaveUsage(machine, days, usage) {
  writeFiles(machine.root, {
    [`journal/usage/${inDays(days).slice(0, 10)}.shared/${++serial}.json`]: JSON.stringify(usage),
  });
  await machine.json("sync", { env: daysAhead(days + 1) });
}
