import * as z from "zod";
import { validate } from "../../model/errors.ts";
import { preferences } from "../../model/settings.ts";
import type { Needs } from "../machine/machine.ts";

const { topN, maxIndexLines, briefBytes, reviewEnabled } = preferences.shape;
const modelName = z
  .string()
  .trim()
  .regex(/^(\w[\w.:/@-]{0,99})?$/, "is not the name of a model or provider");

/** Never a path, a command, a remote, or anything about trust. */
const harmless = z.strictObject({
  topN: topN.unwrap(),
  maxIndexLines: maxIndexLines.unwrap(),
  briefBytes: briefBytes.unwrap(),
  reviewEnabled: reviewEnabled.unwrap(),
  reviewAgentProvider: modelName,
  reviewAgentModel: modelName,
});

export type HarmlessSettings = z.output<typeof harmless>;

export interface SettingsView {
  values: HarmlessSettings;
  ranges: Partial<Record<keyof HarmlessSettings, { min?: number; max?: number }>>;
  /** Those that the host's own configuration sets, which wins. */
  fixed: string[];
}

export async function settingsView(machine: Needs<"options" | "settings">): Promise<SettingsView> {
  const settings = machine.settings();
  const keys = harmless.keyof().options;
  const ranges = Object.entries(harmless.shape).flatMap(([key, schema]) =>
    schema instanceof z.ZodNumber ? [[key, { min: schema.minValue, max: schema.maxValue }]] : [],
  );
  return {
    values: Object.fromEntries(keys.map((key) => [key, settings[key]])) as HarmlessSettings,
    ranges: Object.fromEntries(ranges),
    fixed: keys.filter((key) => key in (machine.options.overrides ?? {})),
  };
}

export async function saveSettings(
  machine: Needs<"options" | "settings" | "state">,
  given: unknown,
): Promise<SettingsView> {
  const changes = validate(harmless.partial(), given);
  await machine.state.settings.update(() => changes);
  return settingsView(machine);
}
