// npm run bench [-- [--only MEASURE,...] [--store STORE,...] [--reports FILE] [SIZE...]]
// The method and the latest figures are in docs/performance.md.

import { parseArgs } from "node:util";
import { setup as bundle } from "../../test/support/bundle.js";
import { World } from "../../test/support/world.js";
import { reportLessons } from "./data.js";
import { busyHooks, coldHooks, hooksWithMeaning, warmHooks } from "./hooks.js";
import { againstPeer, againstRelease, recalls } from "./mcp.js";
import { dashboard, fullCompile, insideDsh, oneShot, syncOfOne, theAction } from "./measures.js";
import { STORES, teamOf } from "./stores.js";
import { targetsFor } from "./targets.js";

/** In the order in which they run: the hooks meet each store as it was made. */
const MEASURES = {
  cold: { run: coldHooks, onEveryStore: true },
  warm: { run: warmHooks, onEveryStore: true },
  meaning: { run: hooksWithMeaning },
  busy: { run: busyHooks },
  release: { run: againstRelease, onEveryStore: true },
  peer: { run: againstPeer },
  recall: { run: recalls },
  commands: { run: oneShot },
  sync: { run: syncOfOne },
  dashboard: { run: dashboard },
  action: { run: theAction },
  dsh: { run: insideDsh, onlyAt: 10_000 },
  compile: { run: fullCompile },
};

const { values, positionals } = parseArgs({
  options: { only: { type: "string" }, store: { type: "string" }, reports: { type: "string" } },
  allowPositionals: true,
});
const sizes = positionals.length > 0 ? positionals.map(Number) : [10_000, 100_000];
const measures = chosen(values.only, MEASURES);
const stores = chosen(values.store, STORES);
bundle();

const figures = {};
for (const size of sizes) {
  for (const store of stores) {
    const fitting = measures.filter((name) => {
      const { onEveryStore, onlyAt = size } = MEASURES[name];
      return onlyAt === size && (onEveryStore || store === "team");
    });
    if (fitting.length > 0) await measure(size, store, STORES[store], fitting);
  }
}
if (values.reports) {
  const lessons = reportLessons(values.reports);
  await measure(10_000, "reports", (world, size) => teamOf(world, size, { lessons }), ["peer"]);
}

const rounded = (value) => Number(value.toPrecision(3));
const rows = {};
for (const [column, measured] of Object.entries(figures))
  for (const [name, value] of Object.entries(measured))
    rows[name] = { ...rows[name], [column]: rounded(value) };
console.table(rows);

// A part of the benchmark judges nothing that it left out. In a whole run, a missing figure is a miss.
const isWholeRun = !values.only && !values.store && [10_000, 100_000].every((size) => sizes.includes(size));
const verdicts = targetsFor((size, store) => figures[`${size} ${store}`] ?? {})
  .filter(([, value]) => isWholeRun || Number.isFinite(value))
  .map(([what, value, relation, target]) => ({
    what,
    measured: Number.isFinite(value) ? rounded(value) : "not measured",
    target: `${relation} ${rounded(target)}`,
    met: Number.isFinite(value) && (relation === ">=" ? value >= target : value <= target),
  }));
console.table(verdicts);
if (verdicts.some(({ met }) => !met)) process.exitCode = 1;

function chosen(list, choices) {
  const [all, named] = [Object.keys(choices), list?.split(",")];
  const unknown = named?.find((name) => !all.includes(name));
  if (unknown === undefined) return all.filter((name) => named?.includes(name) ?? true);
  console.error(`There is no "${unknown}". Choose from ${all.join(", ")}.`);
  process.exit(2);
}

async function measure(size, kind, make, names) {
  const [world, column] = [new World(), `${size} ${kind}`];
  try {
    const store = await make(world, size);
    for (const name of names) {
      const start = performance.now();
      figures[column] = { ...figures[column], ...(await MEASURES[name].run(store, kind)) };
      console.error(`${column}: ${name} took ${Math.round((performance.now() - start) / 1000)} s`);
    }
  } finally {
    await world.end();
  }
}
