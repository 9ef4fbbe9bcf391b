import { Option } from "commander";
import { brief, DEFAULT_SEARCH_LIMIT, type SearchResult, search } from "../../../app/lessons/read.ts";
import { readOutput } from "../../../app/lessons/submissions.ts";
import { pointers, recall } from "../../../app/sessions/trials.ts";
import { oneLine } from "../../../model/text.ts";
import { type Lines, searchResultLines } from "../../lines.ts";
import { type Cli, positiveInteger } from "./cli.ts";

export function addCommands(cli: Cli): void {
  const { machine, caller, terminal } = cli;
  const { reader } = machine.store;
  cli.group("Read them:");

  cli
    .command("search <text...>", "find patterns, best first", [
      "wikiskill search lockfile out of sync",
      "wikiskill search 乱码 --limit 3",
    ])
    .option("--limit <n>", "most results", positiveInteger, DEFAULT_SEARCH_LIMIT)
    .action((words: string[], { limit }: { limit: number }) =>
      cli.report(
        reader.inAHurry(() => search(machine, caller, words.join(" "), limit)),
        ({ results }) => resultLines(cli, results, "No pattern matches."),
      ),
    );

  const command = cli
    .command(
      "recall",
      "find the lesson for the failing output on standard input, or the pointers for a request",
      [
        "npm ci 2>&1 | wikiskill recall",
        'wikiskill recall --request "add a retry to the uploader" --file src/upload.ts',
      ],
    )
    .option("--request <text>", "a task, as a person would give it to an agent")
    .option("--file <path...>", "a file that the agent opens");
  command.action(async ({ request, file = [] }: { request?: string; file?: string[] }) => {
    if (request !== undefined || file.length > 0) {
      return cli.report(
        reader.inAHurry(() => pointers(machine, caller, request ?? "", file)),
        ({ results }) => {
          if (results.length === 0) terminal.tell("No lesson bears on this.");
          return results.flatMap(({ patternId, title, why, general }) => [
            `${patternId}  ${oneLine(title)}`,
            general && `  Fix: ${oneLine(general)}`,
            `  Matched ${why}`,
          ]);
        },
      );
    }
    if (process.stdin.isTTY) command.error("error: pipe a command's output into recall");
    const output = await readOutput(process.stdin);
    await cli.report(
      reader.inAHurry(() => recall(machine, caller, output)),
      ({ results }) => resultLines(cli, results, "No lesson matches this failure."),
    );
  });

  cli
    .command("show <pattern>", "print a pattern's page", ["wikiskill show stale-lockfile"])
    .action(async (id: string) => {
      const { show } = await import("../../../app/lessons/show.ts");
      await cli.report(show(machine, caller, id), ({ page }) => [page.trimEnd()]);
    });

  cli
    .command("mcp", "serve the tools to any agent over MCP, on standard input and output", [
      "claude mcp add wikiskill -- wikiskill mcp",
    ])
    .addOption(new Option("--plugin", "it is started by an agent's plugin").hideHelp())
    .action(async ({ plugin }: { plugin?: boolean }) => {
      const { serveMcp } = await import("../../mcp/server.ts");
      await serveMcp(machine.options, cli.takeOverInterrupts(), plugin);
    });

  cli
    .command("dashboard", "serve a page that shows what the agents have learned, on this machine only", [
      "wikiskill dashboard --port 4310",
    ])
    .option("--port <n>", "the port, if not the one that it had last time", positiveInteger)
    .action(async ({ port = 0 }: { port?: number }) => {
      const { serveDashboard } = await import("../../dashboard/server.ts");
      const { url, stop } = await serveDashboard(machine.options, port);
      await cli.report({ ok: true, url }, () => [`The dashboard is at ${url}`, "Press Ctrl-C to stop it."]);
      await cli.takeOverInterrupts().then(stop);
    });

  cli
    .command("brief", "print what a new agent session is told in this project", ["wikiskill brief"])
    .action(() =>
      cli.report(
        reader.inAHurry(() => brief(machine, caller)),
        ({ text }) => {
          if (!text) terminal.tell("There is nothing to tell an agent here yet.");
          return [text || undefined];
        },
      ),
    );
}

function resultLines({ terminal }: Cli, results: readonly SearchResult[], whenEmpty: string): Lines {
  if (results.length === 0) terminal.tell(whenEmpty);
  return searchResultLines(results);
}
