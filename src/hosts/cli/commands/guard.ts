import { Option } from "commander";
import { type Guarded, useGuard } from "../../../app/guard/declarations.ts";
import { checkCommand } from "../../../app/guard/judge-call.ts";
import { oneLine } from "../../../model/text.ts";
import { columns, type Lines } from "../../lines.ts";
import type { Cli } from "./cli.ts";

export function addCommands(cli: Cli): void {
  const { machine, caller } = cli;
  const parent = cli.command("guard", "ask what the guard would answer, and see or hold claims on paths", [
    'wikiskill guard check "rm -rf build"',
    "wikiskill guard claim src/api --owner alice",
  ]);
  cli
    .command(
      "check <command...>",
      "answer as the enabled guard would, and run nothing; exit 1 if it would refuse",
      [],
      parent,
    )
    .addOption(new Option("--shell <shell>", "the command's language").choices(["bash", "pwsh", "cmd"]))
    .allowUnknownOption()
    .action(async (words: string[], { shell }: { shell?: string }) => {
      const answer = await checkCommand(machine, caller, words.join(" "), shell);
      await cli.report({ ...answer, ok: answer.allowed }, ({ allowed, reason }) => [
        `${allowed ? "Allowed" : "Refused"}. ${reason}`,
      ]);
    });
  cli
    .command("board", "list the claims", [], parent)
    .action(() => cli.report(useGuard(machine, caller, { action: "board" }), boardLines));
  for (const [action, summary] of [
    ["claim", "keep agents' tools from changing these paths"],
    ["release", "give up claims"],
  ] as const) {
    cli
      .command(`${action} [path...]`, summary, [], parent)
      .option("--owner <name>", "whose claim it is", "a person")
      .option("--revision <n>", "only if the board is still at this revision", Number)
      .action((paths: string[], flags: { owner: string; revision?: number }) =>
        cli.report(
          useGuard(machine, { ...caller, agent: flags.owner }, { action, paths, ...flags }),
          boardLines,
        ),
      );
  }
}

function boardLines({ claims = [], revision, note }: Guarded): Lines {
  return [
    ...columns(
      claims.map(({ path, owner, expiresAt }) => [oneLine(path), oneLine(owner), `until ${expiresAt}`]),
    ),
    `${note} Revision ${revision}.`,
  ];
}
