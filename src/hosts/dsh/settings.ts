import * as z from "zod";
import { type Preferences, preferences } from "../../model/settings.ts";

const on = z.union([z.boolean(), z.stringbool()]);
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

/** The machine's settings that a profile may set for itself. */
const NUMBERS = [
  "topN",
  "maxIndexLines",
  "briefBytes",
  "p2MinCases",
  "p2MinRepeat",
  "p2MinScenes",
  "syncSeconds",
] as const;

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
    const number = NUMBERS.find(matches);
    const [key, schema] = Object.entries(OWN).find(([name]) => matches(name)) ?? [];
    if (value === null) continue;
    if (number && value !== "" && Number.isFinite(Number(value))) {
      const { minValue, maxValue } = preferences.shape[number].unwrap();
      overrides[number] = Math.min(Math.max(Math.round(Number(value)), minValue ?? 1), maxValue ?? 1);
    } else if (key && schema?.safeParse(value).success) own[key] = value;
    else
      problems.push(
        number || key
          ? `The setting ${typed} has a value of the wrong type, so it is ignored.`
          : `There is no setting ${typed}.`,
      );
  }
  const settings = z.object(OWN).parse(own);
  if (settings.p3SkillRoot) overrides.skillDirs = [settings.p3SkillRoot];
  return { ...settings, overrides, problems };
}
