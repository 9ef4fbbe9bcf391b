import { version } from "../../package.json";
import { formatJson } from "./text.ts";

export const VERSION: string = version;

/** The format of the files under knowledge/. Raise it only with a tested migration. */
export const FORMAT = 1;

/** Raise it whenever the same records would compile to other bytes. */
export const COMPILER = 3;

export const MANIFEST = formatJson({ format: FORMAT, compiler: COMPILER });

export const UPGRADE_ADVICE =
  "Install a newer WikiSkill, then run `wikiskill upgrade` so that the Action follows.";

export function isNewerVersion(a: string, b: string): boolean {
  return a.localeCompare(b, "en", { numeric: true }) > 0;
}
