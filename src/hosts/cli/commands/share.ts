import { type Held, type Shared, share } from "../../../app/team/share.ts";
import { groupBy } from "../../../model/collections.ts";
import { count, oneLine } from "../../../model/text.ts";
import type { Lines } from "../../lines.ts";
import type { Cli } from "./cli.ts";

const WHY: Record<Held["reason"], string> = {
  private: "Private: from a personal file, or from a project that is local, off or not known",
  "other-team": "Another team's",
  "read-only": "Recorded while this machine only read from its team",
  unknown: "Stored by an earlier release, which noted no reason",
};

export function addShareCommand(cli: Cli): void {
  const command = cli
    .command("share [pattern...]", "move records that stay on this machine to the shared branch", [
      "wikiskill share --all --dry-run",
      "wikiskill share stale-lockfile",
    ])
    .option("--all", "what was recorded before joining; nothing private, and nothing of another team")
    .option("--dry-run", "say what would be shared")
    .action(async (names: string[], { all = false, dryRun = false }: { all?: boolean; dryRun?: boolean }) => {
      if (all === names.length > 0) command.error("error: give either a pattern or --all");
      // The store can place an earlier record only in a project that it has met.
      await cli.machine.identity.project(cli.caller.cwd);
      const takesUnexplained = all && !dryRun && (await agreesToUnexplained(cli));
      await cli.report(share(cli.machine, all ? undefined : names, dryRun, takesUnexplained), sharedLines);
    });
}

async function agreesToUnexplained({ machine, terminal, wantsJson }: Cli): Promise<boolean> {
  if (!terminal.hasPerson || wantsJson) return false;
  const unexplained = (await share(machine, undefined, true)).held.filter(
    ({ reason }) => reason === "unknown",
  );
  if (unexplained.length === 0) return false;
  terminal.print(heldLines(unexplained));
  return /^y(es)?$/.test(await terminal.ask("Some of them may be private. Share them too? [y/N] "));
}

function sharedLines({ shared, drafts, patterns, held, dryRun }: Shared): Lines {
  return [
    `${dryRun ? "Would share" : "Shared"} ${count(shared, "record")} and ${count(drafts, "draft")}.`,
    ...patterns.map((id) => `  ${id}`),
    !dryRun && shared + drafts > 0 && "The next `wikiskill sync` pushes them.",
    held.length > 0 && "\nThese stay on this machine. `wikiskill share NAME...` sends those that you name.",
    ...heldLines(held),
  ];
}

function heldLines(held: readonly Held[]): string[] {
  return [...groupBy(held, ({ reason }) => reason)].flatMap(([reason, group]) => [
    `${WHY[reason]}:`,
    ...group.map(({ name, title }) => `  ${name}${title ? `: ${oneLine(title)}` : ""}`),
  ]);
}
