import { readdirSync } from "node:fs";
import { join } from "node:path";

const WAYS_OUT = /^((https?|no)_proxy|hf_endpoint|npm_config_registry|node_extra_ca_certs)$/i;

/** What this machine needs to reach the hub and the npm registry. Only `meaning on` is given it. */
export const NETWORK = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => WAYS_OUT.test(name)),
);

/** The ids of the processes that serve a machine's model. */
export function servicesOf(machine) {
  return readdirSync(join(machine.root, "meaning", "run")).map((name) => Number(name.split("-")[2]));
}
