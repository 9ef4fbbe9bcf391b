import { Option } from "commander";
import { type Reviewable, waitingForReview } from "../../../app/skills/review.ts";
import { findSkill } from "../../../app/skills/skill-list.ts";
import { sync } from "../../../app/team/sync.ts";
import { WikiSkillError } from "../../../model/errors.ts";
import type { MergeMethod } from "../../../model/pulls.ts";
import { oneLine } from "../../../model/text.ts";
import { columns, skillLines } from "../../lines.ts";
import type { Cli } from "./cli.ts";

export function addCommands(cli: Cli): void {
  cli
    .command("review [skill]", "show each proposal, and let a person at the terminal merge or close it", [
      "wikiskill review",
      "wikiskill review --list",
    ])
    .option("--list", "only list what waits")
    .addOption(new Option("--method <method>", "how the forge merges").choices(["squash", "merge", "rebase"]))
    .action(async (name: string | undefined, { list, method }: { list?: boolean; method?: MergeMethod }) => {
      const { waiting, warnings } = await waitingForReview(cli.machine);
      const chosen = name === undefined ? waiting : waiting.filter((item) => findSkill([item], name));
      if (name !== undefined && chosen.length === 0)
        throw new WikiSkillError("not-found", `No proposal for ${name} is open.`);
      if (list || chosen.length === 0) {
        const proposals = chosen.map(({ name, title, venue, pull, url }) => ({
          name,
          title,
          venue,
          pull,
          url,
        }));
        const rows = columns(proposals.map(({ title, venue, url }) => [oneLine(title), url ?? venue]));
        return cli.report({ ok: true, proposals, warnings }, () =>
          rows.length > 0 ? rows : ["Nothing waits for review."],
        );
      }
      // There is deliberately no flag that answers for the person.
      if (!cli.terminal.hasPerson) {
        throw new WikiSkillError(
          "refused",
          "Reviewing needs a person at a terminal. `wikiskill review --list` shows what waits.",
        );
      }

      const decisions: { name: string; decision: string }[] = [];
      for (const item of chosen) {
        const decision = await decide(cli, item, method);
        decisions.push({ name: item.name, decision });
      }
      const synced = await sync(cli.machine);
      return cli.report(
        {
          ...synced,
          ok: true,
          decisions,
          warnings: [...warnings, ...(synced.error ? [synced.error] : synced.warnings)],
        },
        () => [...decisions.map(({ name, decision }) => `${name}: ${decision}.`), ...skillLines(synced)],
      );
    });
}

async function decide(
  { terminal }: Cli,
  item: Reviewable,
  method?: MergeMethod,
): Promise<"merged" | "closed" | "skipped"> {
  terminal.tell(
    `\n# ${item.title}\n${item.url ?? "An approval here counts on this machine alone."}\n\n${await item.show()}`,
  );
  for (;;) {
    const answer = await terminal.ask(`${item.name}: [m]erge, ${item.reject ? "[c]lose, " : ""}or [s]kip? `);
    if (["", "s", "skip"].includes(answer)) return "skipped";
    if (["m", "merge"].includes(answer)) {
      await item.approve(method);
      return "merged";
    }
    if (["c", "close"].includes(answer) && item.reject) {
      await item.reject();
      return "closed";
    }
  }
}
