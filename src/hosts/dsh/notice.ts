// A row of its own: if dsh-wikiskill-experience was added after this package, it takes over the row id that the two share.
import { fileURLToPath } from "node:url";
import { oldPluginNotice } from "../../app/import/old-plugin.ts";
import type { Context } from "./host.ts";

export const name = "wikiskill-notice";

export async function apply({ baseUrl }: Context): Promise<void> {
  try {
    const notice = baseUrl && (await oldPluginNotice(fileURLToPath(baseUrl)));
    if (notice) process.stderr.write(`wikiskill: ${notice}\n`);
  } catch {
    // A throw would keep DSH from starting, and the notice is only advice.
  }
}
