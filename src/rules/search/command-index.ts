/** A program's name, however it was called: `/usr/bin/python3` and `Python3.exe` are both `python3`. */
export function programName(word: string): string {
  return word.replace(/^.*[\\/]|\.(exe|cmd|bat)$/gi, "").toLowerCase();
}

/**
 * Finds the lessons whose `commands` may run a program. A command is filed under each of its words, since
 * `sudo apt install` and `CI=1 npm test` do not start with theirs. So the caller checks each candidate.
 */
export class CommandIndex {
  readonly #documents = new Map<string, Set<number>>();

  add(document: number, commands: readonly string[]): void {
    for (const name of commands.flatMap((command) => command.split(/[\s"']+/).map(programName)))
      this.#documents.set(name, (this.#documents.get(name) ?? new Set()).add(document));
  }

  candidatesFor(program: string): number[] {
    return [...(this.#documents.get(programName(program)) ?? [])];
  }
}
