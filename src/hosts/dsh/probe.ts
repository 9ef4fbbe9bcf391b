// Added to DSH for each run of `wikiskill evaluate`. It tells the agent nothing, and only notes which skills it loads.

import { appendFileSync } from "node:fs";
import { fieldsOf } from "../../model/collections.ts";
import type { Context } from "./host.ts";

export const name = "wikiskill-probe";

export function apply(context: Context): void {
  const note = (text: string): void => appendFileSync(process.env.WIKISKILL_LOADS ?? "", `${text}\n`);
  note("");
  context.on("tools/result", (exec, { isError, value }) => {
    if (exec.name === "skill" && !isError) note(String(fieldsOf(value).name));
  });
}
