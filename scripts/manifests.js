// The manifests by which each agent's own plugin command installs this repository. `npm run bundle` writes them.
import { readFileSync } from "node:fs";
import { importSource } from "./import-source.js";

const { AGENT } = await importSource("src/agents/all.ts");
const { version, description, license } = JSON.parse(readFileSync("package.json", "utf8"));
const about = { name: "wikiskill", version, description, license };

export const MANIFESTS = Object.assign({}, ...Object.values(AGENT).map((agent) => agent.manifests?.(about)));
