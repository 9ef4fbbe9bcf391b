// Fails if an import in src/ points up the layers, or if folders import each other in a circle.
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";

const LAYERS = ["hosts", "app", "agents", "store", "forge", "git", "system", "importers", "rules", "model"];
const root = process.argv[2] ?? "src";
const layerOf = (path) => LAYERS.indexOf(path.split("/")[0]);

const faults = [];
/** For each folder, the folders that it imports, each with one file that does so. */
const imports = new Map();
for (const name of readdirSync(root, { recursive: true }).filter((path) => /\.tsx?$/.test(path))) {
  const file = name.replaceAll("\\", "/");
  const folder = posix.dirname(file);
  if (layerOf(file) < 0) faults.push(`${file} is in no layer`);
  if (!imports.has(folder)) imports.set(folder, new Map());
  for (const [, specifier] of readFileSync(`${root}/${file}`, "utf8").matchAll(
    /(?:from |import\()"(\.[^"]+\.tsx?)"/g,
  )) {
    const target = posix.join(folder, specifier);
    if (layerOf(target) < layerOf(file)) faults.push(`${file} imports ${target}, which is in a higher layer`);
    else if (posix.dirname(target) !== folder)
      imports.get(folder).set(posix.dirname(target), `${file} imports ${target}`);
  }
}

const visited = new Set();
function findCircles(folder, trail) {
  const start = trail.findIndex((step) => step.folder === folder);
  if (start >= 0)
    faults.push(
      `Folders import each other: ${trail
        .slice(start)
        .map(({ why }) => why)
        .join("; ")}`,
    );
  if (visited.has(folder)) return;
  visited.add(folder);
  for (const [next, why] of imports.get(folder) ?? []) findCircles(next, [...trail, { folder, why }]);
}
for (const folder of imports.keys()) findCircles(folder, []);

for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
