import { parse } from "jsonc-parser";
import { distinct, fieldsOf, itemsOf, stringOf } from "../../model/collections.ts";
import { withKeysOf } from "../../model/fields.ts";
import type { Preferences, Settings } from "../../model/settings.ts";
import { preferences } from "../../model/settings.ts";

/**
 * What holds while the settings cannot be read: nothing is recorded or sent, and the guard is as strict
 * as either the last readable settings or what can be made out of the damaged text.
 */
export function safeSideOf(damaged: string, last: Settings | undefined): Preferences {
  const usual = preferences.parse({});
  const written = fieldsOf(withKeysOf(preferences, parse(damaged)));
  const paths = (key: "protectedPaths" | "skillDirs"): string[] =>
    distinct([...(last?.[key] ?? []), ...itemsOf([written[key]].flat()).map(stringOf)]).filter(Boolean);
  // Damage before the key can hide it from any parser.
  const namesGuard = /guardEnabled(?!\W*false)/i.test(damaged);
  return {
    ...usual,
    sharing: "off",
    readOnly: true,
    guardEnabled: last?.guardEnabled === true || namesGuard,
    protectedPaths: paths("protectedPaths"),
    skillDirs: paths("skillDirs"),
  };
}

/** Whether going back to the defaults would let out, or let through, something that these settings hold back. */
export function protectsAnything({ sharing, projects, readOnly, guardEnabled }: Settings): boolean {
  const modes = [sharing, ...Object.values(projects).map((project) => project.sharing)];
  return readOnly || guardEnabled || modes.some((mode) => mode !== "shared");
}
