import * as z from "zod";
import { validate } from "../model/errors.ts";
import { timestamp, UNDATED } from "../model/ids.ts";
import { parseJson } from "../model/text.ts";

export const CURATOR_USAGE = ".dsh-usage.json";

const usageRecord = z.object({
  created_by: z.string().nullish(),
  pinned: z.boolean().nullish(),
  created_at: timestamp.catch(UNDATED),
  absorbed_into: z.string().nullish(),
  use_count: z.number().nullish(),
  patch_count: z.number().nullish(),
  last_used_at: z.string().nullish(),
});

/** A skill that dsh-skill-curator's agent wrote. */
export interface CuratedSkill {
  at: string;
  isPinned: boolean;
  absorbedInto?: string;
  /** Its old counters, in words. */
  history: string;
}

/** The skills that its usage file proves an agent to have written, by name. Any other is a person's own. */
export function readCuratorUsage(text: string): Map<string, CuratedSkill> {
  const { skills } = validate(z.object({ skills: z.record(z.string(), usageRecord) }), parseJson(text));
  return new Map(
    Object.entries(skills)
      .filter(([, record]) => record.created_by?.toLowerCase() === "agent")
      .map(([name, record]) => [
        name,
        {
          at: record.created_at,
          isPinned: record.pinned === true,
          absorbedInto: record.absorbed_into ?? undefined,
          history: `dsh-skill-curator: ${record.use_count ?? 0} uses, ${record.patch_count ?? 0} patches, last used ${record.last_used_at ?? "never"}`,
        },
      ]),
  );
}
