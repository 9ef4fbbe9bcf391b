import type { Preferences } from "../../model/settings.ts";
import type { Machine, Needs } from "../machine/machine.ts";

/** All that an agent session needs of the process that it runs in, whether that lives for days or for one event. */
export interface SessionHost {
  readonly machine: Machine;
  readonly settings: Preferences;
  readonly log: { write(message: string): void };
  /** What the user should know about the host's set-up. */
  readonly notices: readonly string[];
  /** Settles once the store may be read. */
  readonly ready: Promise<unknown>;
  /** Keeps the process until this work is done. */
  finish<Result>(work: Promise<Result>): Promise<Result>;
  /** The same, for work whose failure is only logged. */
  attempt<Result>(what: string, work: () => Promise<Result>): Promise<Result | undefined>;
}

/** Falls to the safe side if the settings cannot be read, which the briefing reports. */
export function settingsOrDefaults(machine: Needs<"options" | "settings" | "state">): Preferences {
  try {
    return machine.settings();
  } catch {
    const safe = machine.state.settings.safeSide();
    return { ...safe, ...machine.options.overrides, sharing: safe.sharing };
  }
}
