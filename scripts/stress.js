// npm run stress [-- writers | kills | simulation [FIRST_SEED LAST_SEED]]. `npm test` has a short run of each.
import { killWriters } from "../test/stress/kills.js";
import { simulate } from "../test/stress/simulation.js";
import { manyWriters } from "../test/stress/writers.js";
import { setup as bundle } from "../test/support/bundle.js";
import { World } from "../test/support/world.js";

bundle();

const SEEDS_AT_ONCE = 3;
const [only, first = 1, last = 200] = process.argv.slice(2);

async function report(name, scenario) {
  const [world, start] = [new World(), Date.now()];
  try {
    const figures = await scenario(world).finally(() => world.end());
    console.log(
      `passed  ${name} in ${Math.round((Date.now() - start) / 1000)} s: ${JSON.stringify(figures)}`,
    );
  } catch (error) {
    console.log(`FAILED  ${name}: ${error.stack}`);
    process.exitCode = 1;
  }
}

const scenarios = {
  writers: () => report("16 writers", (world) => manyWriters(world, { processes: 16, records: 10_000 })),
  kills: () => report("500 kills", (world) => killWriters(world, { kills: 500, seed: 1 })),
  async simulation() {
    let next = Number(first);
    const lane = async () => {
      for (let seed = next++; seed <= Number(last); seed = next++)
        await report(`seed ${seed}`, (world) => simulate(world, seed));
    };
    await Promise.all(Array.from({ length: SEEDS_AT_ONCE }, lane));
  },
};
for (const name of only ? [only] : Object.keys(scenarios)) await scenarios[name]();
