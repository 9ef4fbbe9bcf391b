import { messageOf } from "../../model/errors.ts";
import type { Preferences } from "../../model/settings.ts";
import type { Machine } from "../machine/machine.ts";
import type { SessionHost } from "./session-host.ts";
import { settingsOrDefaults } from "./session-host.ts";

/** WikiSkill for the length of one event: a hook's, or a trial's. */
export class OneEventHost implements SessionHost {
  readonly machine: Machine;
  readonly notices = [];
  readonly ready = Promise.resolve();
  readonly log: SessionHost["log"];
  readonly #unfinished: Promise<unknown>[] = [];

  constructor(machine: Machine, complain: (problem: string) => void = () => {}) {
    this.machine = machine;
    this.log = { write: complain };
  }

  get settings(): Preferences {
    return settingsOrDefaults(this.machine);
  }

  finish<Result>(work: Promise<Result>): Promise<Result> {
    this.#unfinished.push(work);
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

  /** Settles once all that it was asked to finish has. */
  async finished(): Promise<void> {
    while (this.#unfinished.length > 0) await Promise.allSettled(this.#unfinished.splice(0));
  }
}
