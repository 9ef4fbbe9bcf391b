// Which agents are connected, and how their hooks fare. Every hook reads this, so a fact is a file of its own.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { HookedAgent, SetupAgent } from "../model/agents.ts";
import { HOOKED_AGENTS } from "../model/agents.ts";
import { fieldsOf } from "../model/collections.ts";

export interface HookRun {
  at: string;
  /** It came from the host's plugin, and not from `wikiskill setup`. */
  byPlugin: boolean;
}

export interface HookProblem {
  at: string;
  text: string;
}

export class Connections {
  readonly #dir: string;

  constructor(root: string) {
    this.#dir = join(root, "agents");
  }

  /** Where `setup` notes what it has added to an agent's files. */
  receiptPath(agent: SetupAgent): string {
    return join(this.#dir, `${agent}.setup.json`);
  }

  isSetUp(agent: SetupAgent): boolean {
    return existsSync(this.receiptPath(agent));
  }

  /** The agents that get skills: by `setup`, or by their plugin. */
  connected(): HookedAgent[] {
    return HOOKED_AGENTS.filter((agent) => this.isSetUp(agent) || this.lastRun(agent)?.byPlugin);
  }

  lastRun(agent: HookedAgent): HookRun | undefined {
    const { at, byPlugin } = this.#read(`${agent}.run.json`);
    return typeof at === "string" ? { at, byPlugin: byPlugin === true } : undefined;
  }

  lastProblem(agent: HookedAgent): HookProblem | undefined {
    const { at, text } = this.#read(`${agent}.problem.json`);
    return typeof at === "string" && typeof text === "string" ? { at, text } : undefined;
  }

  noteRun(agent: HookedAgent, byPlugin: boolean): void {
    this.#note(`${agent}.run.json`, { byPlugin });
  }

  noteProblem(agent: HookedAgent, text: string): void {
    this.#note(`${agent}.problem.json`, { text });
  }

  forget(agent: SetupAgent): void {
    for (const kind of ["setup", "run", "problem"])
      rmSync(join(this.#dir, `${agent}.${kind}.json`), { force: true });
  }

  // Neither of these may fail a hook.
  #read(name: string): Record<string, unknown> {
    try {
      return fieldsOf(JSON.parse(readFileSync(join(this.#dir, name), "utf8")));
    } catch {
      return {};
    }
  }

  #note(name: string, facts: object): void {
    try {
      const scratch = join(this.#dir, `${process.pid}.tmp`);
      mkdirSync(this.#dir, { recursive: true, mode: 0o700 });
      writeFileSync(scratch, JSON.stringify({ at: new Date().toISOString(), ...facts }), { mode: 0o600 });
      renameSync(scratch, join(this.#dir, name));
    } catch {
      // `doctor` reports a store that cannot be written.
    }
  }
}
