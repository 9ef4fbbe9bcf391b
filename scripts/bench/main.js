// npm run bench [-- [--reports FILE] SIZE...]. The method and the latest figures are in docs/performance.md.

import { parseArgs } from "node:util";
import { setup as bundle } from "../../test/support/bundle.js";
import { World } from "../../test/support/world.js";
import { reportLessons } from "./data.js";
import {
  dashboard,
  fullCompile,
  hooks,
  insideDsh,
  oneShot,
  overMcp,
  overMcpOnReports,
  syncOfOne,
  teamOf,
  theAction,
} from "./measures.js";

bundle();

const { values, positionals } = parseArgs({
  options: { reports: { type: "string" } },
  allowPositionals: true,
});
const sizes = positionals.length > 0 ? positionals.map(Number) : [1000, 10_000, 100_000];
const figures = {};
for (const size of sizes) {
  const world = new World();
  try {
    const team = await teamOf(world, size);
    for (const measure of [
      overMcp,
      oneShot,
      hooks,
      syncOfOne,
      dashboard,
      theAction,
      ...(size === 10_000 ? [insideDsh] : []),
      fullCompile,
    ]) {
      console.error(`${size} records: ${measure.name}`);
      figures[size] = { ...figures[size], ...(await measure(team)) };
    }
  } finally {
    await world.end();
  }
}

if (values.reports) {
  const world = new World();
  try {
    console.error("10000 records: overMcpOnReports");
    const team = await teamOf(world, 10_000, reportLessons(values.reports));
    figures[10_000] = { ...figures[10_000], ...(await overMcpOnReports(team)) };
  } finally {
    await world.end();
  }
}

const rounded = (value) => Number(value.toPrecision(3));
const rows = {};
for (const [size, measured] of Object.entries(figures))
  for (const [name, value] of Object.entries(measured))
    rows[name] = { ...rows[name], [size]: rounded(value) };
console.table(rows);

const mid = figures[10_000] ?? {};
const big = figures[100_000] ?? {};
const onReports = [
  [
    "Record on real text, times faster than the peer",
    mid.peerRecordOnReports / mid.recordOnReports,
    ">=",
    45,
  ],
  [
    "Search on real text, times faster than the peer",
    mid.peerSearchOnReports / mid.searchOnReports,
    ">=",
    30,
  ],
];
const targets = [
  ...(values.reports ? onReports : []),
  ["Record over MCP, times faster than the peer", mid.peerRecord / mid.record, ">=", 45],
  ["Its 95th percentile over the peer's median", mid.recordP95 / mid.peerRecord, "<=", 1],
  ["Search over MCP, times faster than the peer", mid.peerSearch / mid.search, ">=", 30],
  ["A 2 MB log over a short error", mid.longLog / mid.recall, "<=", 100],
  ["Search at 100,000 over 10,000", big.search / mid.search, "<=", 2],
  ["A 2 MB log at 100,000 over 10,000", big.longLog / mid.longLog, "<=", 2],
  ["Record at 100,000 over 10,000", big.record / mid.record, "<=", 2],
  ["Recall at 100,000 over 10,000", big.recall / mid.recall, "<=", 2],
  ["Full compile over git cat-file", big.compile / big.catFile, "<=", 6],
  ["One-shot search over node -e 0", mid.cliSearch / mid.node, "<=", 6],
  ["One-shot record over node -e 0", mid.cliRecord / mid.node, "<=", 10],
  [
    "A hook with nothing to say over node -e 0",
    Math.max(mid.hookBefore, mid.hookAfter) / mid.hookNode,
    "<=",
    2,
  ],
  [
    "A hook that briefs or recalls over node -e 0",
    Math.max(mid.hookBrief, mid.hookRecall) / mid.hookNode,
    "<=",
    4,
  ],
  ["The same at 100,000", Math.max(big.hookBrief, big.hookRecall) / big.hookNode, "<=", 6],
  ["DSH with the plugin over DSH without", mid.dsh / mid.plainDsh, "<=", 1.15],
  ["Longest pause of the host, ms", mid.pause, "<=", 50],
  ["Peak memory to compile, MB", big.compileMb, "<=", 600],
  ["Peak memory to serve, MB", big.serveMb, "<=", 300],
];
// A run on other sizes judges nothing that it left out, and says so. In a whole run, a missing figure is a miss.
const isWholeRun = [10_000, 100_000].every((size) => sizes.includes(size));
const verdicts = targets.map(([what, value, relation, target]) => ({
  what,
  measured: value > 0 ? rounded(value) : "not measured",
  target: `${relation} ${target}`,
  met: value > 0 && (relation === ">=" ? value >= target : value <= target),
}));
console.table(verdicts);
if (verdicts.some(({ met, measured }) => !met && (isWholeRun || measured !== "not measured")))
  process.exitCode = 1;
