// Which agents are connected, and how their hooks fare. Every hook reads this, so a fact is a file of its own.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { HookedAgent, SetupAgent } from "../model/agents.ts";
import { fieldsOf, itemsOf, stringOf } from "../model/collections.ts";
import type { SetupReceipt } from "../model/setup.ts";
import { formatJson } from "../model/text.ts";
import { writeDurably } from "../system/disk.ts";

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

  /** The profiles that `setup` connected. An earlier release noted only their files. */
  setUpAt(agent: HookedAgent): { profiles?: string[]; firstFile?: string } {
    const { profiles, additions } = this.#read(`${agent}.setup.json`);
    return {
      profiles: Array.isArray(profiles) ? profiles.map(String) : undefined,
      firstFile: stringOf(fieldsOf(itemsOf(additions)[0]).file),
    };
  }

  async saveReceipt(agent: HookedAgent, receipt: SetupReceipt): Promise<void> {
    mkdirSync(this.#dir, { recursive: true, mode: 0o700 });
    await writeDurably(this.receiptPath(agent), formatJson(receipt));
  }

  /** Where the script that `setup --project` commits finds this copy of WikiSkill. */
  async noteProgram(packageDir: string, byPlugin = false): Promise<void> {
    mkdirSync(this.#dir, { recursive: true, mode: 0o700 });
    await writeDurably(join(this.#dir, byPlugin ? "plugin" : "program"), join(packageDir, "dist", "cli.js"));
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
