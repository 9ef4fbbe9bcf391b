import * as z from "zod";
import { type Preferences, preferences } from "../../model/settings.ts";

const on = z.boolean();
const path = z.string().trim();

/** The plugin's own settings, with their defaults. */
const OWN = {
  enabled: on.default(true),
  /** Where dsh-wikiskill-experience kept its wiki. */
  root: path.default(""),
  remote: path.default(""),
  injectSection: on.default(true),
  recall: on.default(true),
  nudge: on.default(true),
  mirrorProjectLayer: on.default(false),
  p2Enabled: on.default(true),
  p3Enabled: on.default(true),
  p3SkillRoot: path.default(""),
};

/** What a profile may not set for itself: whom to trust and what to share are the machine's to say. */
const MACHINE_ONLY = ["apiUrl", "sharing", "trustProtectedBranch", "evaluateCommand", "evaluateSkillDir"];
const SHARED = Object.entries(preferences.shape).filter(([key]) => !MACHINE_ONLY.includes(key));

export type PluginSettings = z.output<z.ZodObject<typeof OWN>> & {
  overrides: Partial<Preferences>;
  problems: string[];
};

/** Clamps or reports whatever is wrong. The plugin exports no schema, since DSH would refuse to start over one. */
export function readSettings(config: unknown): PluginSettings {
  const isMap = typeof config === "object" && !Array.isArray(config);
  const problems =
    isMap || config === undefined ? [] : ["The plugin's config is not a map of settings, so it is ignored."];
  const own: Record<string, unknown> = {};
  const overrides: Partial<Preferences> = {};

  for (const [typed, value] of Object.entries((isMap && config) || {})) {
    const matches = (key: string): boolean => key.toLowerCase() === typed.toLowerCase();
    const [key, schema] = [...Object.entries(OWN), ...SHARED].find(([name]) => matches(name)) ?? [];
    const parsed = schema?.safeParse(coerced(schema, value));
    if (value === null) continue;
    if (key && parsed?.success) Object.assign(key in OWN ? own : overrides, { [key]: parsed.data });
    else
      problems.push(
        key
          ? `The setting ${typed} has a value of the wrong type, so it is ignored.`
          : `There is no setting ${typed}.`,
      );
  }
  const settings = z.object(OWN).parse(own);
  if (settings.p3SkillRoot) overrides.skillDirs = [settings.p3SkillRoot];
  return { ...settings, overrides, problems };
}

function coerced(schema: z.ZodType, value: unknown): unknown {
  const inner = schema instanceof z.ZodDefault ? schema.unwrap() : schema;
  if (inner instanceof z.ZodBoolean) return z.stringbool().safeParse(value).data ?? value;
  if (!(inner instanceof z.ZodNumber) || value === "" || !Number.isFinite(Number(value))) return value;
  const number = inner.safeParse(0.5).success ? Number(value) : Math.round(Number(value));
  return Math.min(Math.max(number, inner.minValue ?? 0), inner.maxValue ?? 0);
}
