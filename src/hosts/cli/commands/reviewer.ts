import { Argument } from "commander";
import { switchReviewerOff, switchReviewerOn, termsOf, yetToAgree } from "../../../app/reflection/consent.ts";
import { runWaiting } from "../../../app/reflection/headless-reviewer.ts";
import type { ReviewerStatus } from "../../../app/reflection/spending.ts";
import { reviewerStatus } from "../../../app/reflection/spending.ts";
import type { HookedAgent, SetupAgent } from "../../../model/agents.ts";
import { HOOKED_AGENTS, SETUP_AGENTS } from "../../../model/agents.ts";
import type { Lines } from "../../lines.ts";
import { reviewerLine } from "../../lines.ts";
import type { Cli } from "./cli.ts";

export function addCommands(cli: Cli): void {
  const { machine } = cli;
  const linesOf = (status: ReviewerStatus): Lines => [`The reviewer is ${reviewerLine(status)}.`];
  const reviewer = cli.command(
    "reviewer",
    "have your own agent record the lessons that its sessions left out",
    ["wikiskill reviewer on claude codex", "wikiskill reviewer off"],
  );

  reviewer
    .command("status", { isDefault: true })
    .description("say where it is on, and what it has used")
    .action(async () => cli.report({ ok: true, ...(await reviewerStatus(machine)) }, linesOf));

  cli
    .command(
      "on",
      "switch it on in these agents, or in all that are connected; it spends tokens",
      [],
      reviewer,
    )
    .addArgument(new Argument("[agent...]").choices(SETUP_AGENTS))
    .action((agents: SetupAgent[]) =>
      cli.report(switchReviewerOn(machine, agents), (status) => [
        ...termsOf(machine).split("\n"),
        ...linesOf(status),
      ]),
    );

  cli
    .command(
      "off",
      "switch it off in these agents, or in all, and delete the passages that wait",
      [],
      reviewer,
    )
    .addArgument(new Argument("[agent...]").choices(SETUP_AGENTS))
    .action((agents: SetupAgent[]) => cli.report(switchReviewerOff(machine, agents), linesOf));

  cli
    .command("run", "do the reviews that wait, within the daily limit", [], reviewer)
    .addArgument(new Argument("[agent...]").choices(HOOKED_AGENTS))
    .action((agents: HookedAgent[]) =>
      cli.report(runWaiting(machine, agents.length > 0 ? agents : HOOKED_AGENTS), ({ reviews }) =>
        reviews.length > 0
          ? reviews.map(({ agent, note }) => `${agent}: ${note}`)
          : ["No review could run now."],
      ),
    );

  reviewer
    .command("serve", { hidden: true })
    .addArgument(new Argument("<agent>").choices(HOOKED_AGENTS))
    .action(async (agent: HookedAgent) => {
      const { serveReviewer } = await import("../../mcp/reviewer-server.ts");
      await serveReviewer(machine, agent, cli.takeOverInterrupts());
    });
}

/** Asks the person at the terminal, if there is one, about the agents that have just been connected. */
export async function offerReviewer(cli: Cli, connected: readonly SetupAgent[]): Promise<void> {
  const { machine, terminal } = cli;
  const agents = yetToAgree(machine, connected);
  if (agents.length === 0 || !terminal.hasPerson || cli.wantsJson) return;
  for (const line of ["", ...termsOf(machine).split("\n")]) terminal.tell(line);
  const answer = await terminal.ask(`Switch the reviewer on in ${agents.join(", ")}? [y/N] `);
  if (/^y(es)?$/.test(answer)) await switchReviewerOn(machine, agents);
  terminal.tell(
    `The reviewer is ${reviewerLine(await reviewerStatus(machine))}. \`wikiskill reviewer\` changes that.`,
  );
}
