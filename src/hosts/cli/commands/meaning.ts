import { MEND_ADVICE, type MeaningStatus, meaningStatus } from "../../../app/meaning/status.ts";
import type { Lines } from "../../lines.ts";
import type { Cli } from "./cli.ts";

const linesOf = ({ ok, summary }: MeaningStatus): Lines => [summary, !ok && MEND_ADVICE];
const loadSwitch = () => import("../../../app/meaning/switch.ts");

export function addCommands(cli: Cli): void {
  const { machine } = cli;
  const meaning = cli.command("meaning", "find lessons by meaning too, and across languages", [
    "wikiskill meaning on",
    "wikiskill meaning status",
  ]);

  cli
    .command(
      "on",
      "fetch a model (320 MB with its runtime), and index the lessons; no text leaves this machine",
      [
        "wikiskill meaning on",
        "HF_ENDPOINT=https://hub.example.com wikiskill meaning on",
        "wikiskill meaning on --model Xenova/all-MiniLM-L6-v2",
        "wikiskill meaning on --model ~/models/granite",
      ],
      meaning,
    )
    .option("--model <name|folder>", "a model on the Hugging Face hub, or a folder that holds one")
    .action(async ({ model }: { model?: string }) =>
      cli.report((await loadSwitch()).meaningOn(machine, model), linesOf),
    );

  cli
    .command("off", "search by words alone, and delete the model and its index", [], meaning)
    .action(async () => cli.report((await loadSwitch()).meaningOff(machine), linesOf));

  cli
    .command("status", "say which model is used, and how far its index is", [], meaning)
    .action(() => cli.report(meaningStatus(machine), linesOf));
}
