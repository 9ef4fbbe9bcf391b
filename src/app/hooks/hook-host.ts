import { messageOf } from "../../model/errors.ts";
import type { Preferences } from "../../model/settings.ts";
import type { Machine } from "../machine/machine.ts";
import { openMachine } from "../machine/machine.ts";
import type { SessionHost } from "../sessions/session-host.ts";
import { settingsOrDefaults } from "../sessions/session-host.ts";
import type { HookProcess } from "./events.ts";

/** WikiSkill inside a process that lives for one event. */
export class HookHost implements SessionHost {
  readonly machine: Machine;
  readonly notices = [];
  readonly ready = Promise.resolve();
  readonly log: SessionHost["log"];
  readonly #process: HookProcess;

  constructor(process: HookProcess) {
    const { env, root, packageDir } = process;
    this.#process = process;
    this.machine = openMachine({ env, root, packageDir, kind: "hook" });
    this.log = { write: (message) => process.complain(message) };
  }

  get settings(): Preferences {
    return settingsOrDefaults(this.machine);
  }

  finish<Result>(work: Promise<Result>): Promise<Result> {
    this.#process.finish(work);
    return work;
  }

  attempt<Result>(what: string, work: () => Promise<Result>): Promise<Result | undefined> {
    return this.finish(
      work().catch((error: unknown) => {
        this.log.write(`${what} failed: ${messageOf(error)}`);
        return undefined;
      }),
    );
  }
}
