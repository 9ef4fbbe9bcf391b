// What the sets share: reading their files, and asking a fresh store what an agent would ask.

import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { connectMcp } from "../../test/support/mcp.js";

export function rowsIn(file) {
  const bytes = readFileSync(file);
  const text = (file.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString();
  return text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

let machines = 0;

export const newMachine = (world) => world.machine(`machine-${++machines}`);

/** The pattern ids that `wikiskill_search` finds for each input. */
export async function search(machine, inputs) {
  const { client, call } = await connectMcp(machine);
  const found = [];
  for (const input of inputs) {
    // With its Latin words taken out, a first line can be blank, which the tool refuses.
    const { results } = input.request?.trim() === "" ? { results: [] } : await call("search", input);
    found.push(results.map((hit) => hit.patternId));
  }
  await client.close();
  return found;
}

/** The first lesson that a store of these lessons recalls for each output. */
export async function recall(world, lessons, outputs) {
  const machine = newMachine(world);
  await machine.record(lessons.map((lesson) => ({ ...PLACEHOLDERS, ...lesson })));
  const found = await search(
    machine,
    outputs.map((error) => ({ error })),
  );
  return found.map(([first]) => first);
}

/** For data that gives only the error. They mention nothing in it. */
export const PLACEHOLDERS = {
  kind: "failure",
  title: "A build failed",
  rootCause: "A change broke it.",
  general: "Mend what the log names.",
};

export const countOf = (items, fits) => items.filter(fits).length;
