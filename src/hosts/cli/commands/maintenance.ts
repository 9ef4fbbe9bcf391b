import { guardEvents } from "../../../app/guard/guard-log.ts";
import {
  getSetting,
  joinProjects,
  projectSharing,
  readConfig,
  SETTING_HELP,
  setSetting,
} from "../../../app/machine/config.ts";
import { type Audit, audit, type Tampering } from "../../../app/maintenance/audit.ts";
import { doctor } from "../../../app/maintenance/doctor.ts";
import { status } from "../../../app/maintenance/status.ts";
import { tour } from "../../../app/maintenance/tour.ts";
import { purge } from "../../../app/team/purge.ts";
import type { ActivityEvent } from "../../../model/learning.ts";
import { oneLine } from "../../../model/text.ts";
import { columns, type Lines, statusLines } from "../../lines.ts";
import type { Cli } from "./cli.ts";

export function addCommands(cli: Cli): void {
  const { machine } = cli;
  cli.group("Look after it:");

  cli
    .command("status", "show what this machine holds", ["wikiskill status --json"])
    .action(() => cli.report(status(machine), statusLines));

  cli
    .command(
      "audit [skill|pattern]",
      "tell from git history who recorded, proposed, merged and reverted what",
      ["wikiskill audit", "wikiskill audit stale-lockfile"],
    )
    .option("--guard", "show the guard's decisions on this machine instead")
    .action((subject: string | undefined, { guard }: { guard?: boolean }) =>
      guard ? cli.report(guardEvents(machine), guardLines) : cli.report(audit(machine, subject), auditLines),
    );

  cli
    .command("doctor", "check the store, remote, token, workflow and protections", [
      "wikiskill doctor",
      "wikiskill doctor --repair",
    ])
    .option("--repair", "first mend what can be mended, keeping a copy of all that is replaced")
    .action(({ repair }: { repair?: boolean }) =>
      cli.report(doctor(machine, repair), ({ checks, repairs }) => [
        ...repairs,
        ...checks.map(({ name, status, detail, fix }) =>
          `${status.padEnd(6)}${name.padEnd(14)} ${detail}${fix ? `\n→ ${fix}` : ""}`.replaceAll(
            "\n",
            `\n${" ".repeat(21)}`,
          ),
        ),
      ]),
    );

  cli
    .command("purge <id...>", "propose erasing records everywhere, as when a secret has slipped through", [
      "wikiskill purge 20261103-0a1b2c3d4e5f60718293",
    ])
    .action((ids: string[]) =>
      cli.report(purge(machine, ids), ({ steps, rewrite, related }) => [
        ...steps.map((step, index) => `${index + 1}. ${step}`),
        rewrite.length > 0 && `\n  ${rewrite.join("\n  ")}`,
        related.length > 0 && `\nThese drafts may quote it, and can be purged too: ${related.join(" ")}`,
      ]),
    );

  addConfig(cli);

  cli
    .command("tour", "try record, compile, search, gate and draft in a scratch store", ["wikiskill tour"])
    .action(() =>
      cli.report(tour(machine.options), ({ steps }) =>
        steps.flatMap(({ title, command, lines }, index) => [
          `${index + 1}. ${title}`,
          `   $ ${command}`,
          ...lines.map((line) => `   ${line}`.trimEnd()),
          "",
        ]),
      ),
    );
}

function guardLines({ events }: { events: readonly ActivityEvent[] }): Lines {
  if (events.length === 0) return ["The guard has decided nothing yet."];
  return events.map(
    ({ at, ok, text, details }) =>
      `${minute(at)}  ${ok ? "allowed" : "refused"}  ${oneLine(String(details?.subject))}\n  ${oneLine(text)}`,
  );
}

function auditLines({ events, tampered }: Audit): Lines {
  return [
    ...columns(events.map(({ at, commit, text }) => [minute(at), commit?.slice(0, 8) ?? "", oneLine(text)])),
    tampered.length === 0 && "No record was edited or deleted.",
    ...tampered.map(tamperingLine),
  ];
}

function tamperingLine({ path, change, actor, at, commit }: Tampering): string {
  const how = at
    ? `by ${actor} on ${minute(at)}, in ${commit?.slice(0, 8)}`
    : "by a merge or a rewrite of history";
  return oneLine(`${path} was ${change} ${how}`);
}

function minute(at: string): string {
  return `${at.slice(0, 16).replace("T", " ")}Z`;
}

function addConfig(cli: Cli): void {
  const { machine, caller } = cli;
  const shown = (value: unknown): string =>
    typeof value === "string" ? value : JSON.stringify(value ?? null);
  const valueLine = ({ key, value }: { key: string; value: unknown }): Lines => [`${key} = ${shown(value)}`];
  const parent = cli
    .command("config", "read and change this machine's settings", [
      "wikiskill config",
      "wikiskill config set topN 5",
      "wikiskill config project local",
    ])
    .addHelpText(
      "after",
      `\nSettings:\n${columns(SETTING_HELP)
        .map((line) => `  ${line}`)
        .join("\n")}`,
    )
    .action(() =>
      cli.report(readConfig(machine), ({ settings: { projects, sameProjects: _, ...settings } }) =>
        columns([
          ...Object.entries(settings).map(([key, value]) => [key, shown(value)]),
          ...Object.values(projects).map(({ name, sharing }) => [`project ${name}`, sharing]),
        ]),
      ),
    );

  cli
    .command("get <key>", "print one setting", [], parent)
    .action((key: string) => cli.report(getSetting(machine, key), ({ value }) => [shown(value)]));
  cli
    .command(
      "set <key> <value>",
      "change one setting",
      ['wikiskill config set skillDirs \'["~/.dsh/skills", "~/.agents/skills"]\''],
      parent,
    )
    .action((key: string, value: string) => cli.report(setSetting(machine, key, value), valueLine));
  cli
    .command("unset <key>", "go back to a setting's default", [], parent)
    .action((key: string) => cli.report(setSetting(machine, key), valueLine));
  cli
    .command(
      "project [shared|local|off]",
      "read or set what happens to the lessons of the project in this folder",
      [],
      parent,
    )
    .option("--same-as <project>", "this folder, remote URL or project id is the same project")
    .option("--not <project>", "that one is another project after all")
    .action(async (mode: string | undefined, { sameAs, not }: { sameAs?: string; not?: string }) => {
      if (sameAs) await joinProjects(machine, caller, sameAs, true);
      if (not) await joinProjects(machine, caller, not, false);
      await cli.report(projectSharing(machine, caller, mode), ({ name, also, sharing }) => [
        `${name}: ${sharing}`,
        also.length > 0 && `It also has the lessons of ${also.join(", ")}.`,
      ]);
    });
}
