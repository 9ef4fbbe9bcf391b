import { resolve } from "node:path";
import type { Command } from "commander";
import { readText } from "../../../app/lessons/submissions.ts";
import { adoptFolder } from "../../../app/skills/adopt-folder.ts";
import { patchSkill, readSkill } from "../../../app/skills/drafts.ts";
import { impact } from "../../../app/skills/impact.ts";
import {
  adoptSkills,
  archiveSkill,
  pinSkill,
  restoreSkill,
  validateSkill,
} from "../../../app/skills/lifecycle.ts";
import { disableSkill, listSkills } from "../../../app/skills/skill-list.ts";
import { enableSkill } from "../../../app/team/enable-skill.ts";
import { oneLine } from "../../../model/text.ts";
import { skillRows } from "../../lines.ts";
import type { Cli } from "./cli.ts";
import { reportRequest, reportSync } from "./team.ts";

interface PatchFlags {
  base: string;
  path?: string;
  old?: string;
  new?: string;
  from?: string;
  absorbs?: string[];
}

export function addCommands(cli: Cli): void {
  const { machine, caller } = cli;
  const parent = cli.command("skill", "list, read, patch, pin, archive and restore skills", [
    "wikiskill skill list",
    "wikiskill skill pin stale-lockfile",
    'wikiskill skill patch stale-lockfile --base 3fa1c09b77e2 --old "npm i" --new "npm install"',
  ]);
  const subcommand = (usage: string, summary: string): Command => cli.command(usage, summary, [], parent);

  subcommand("list", "list skills, where each stands, and how it is used").action(async () => {
    const { skills: used } = await impact(machine);
    const skills = (await listSkills(machine)).map((skill) => {
      const { use, idleDays, loads } = used.find(({ name }) => name === skill.name) ?? {};
      return { ...skill, use, idleDays, loads };
    });
    await cli.report({ ok: true, skills }, () => skillRows(skills));
  });
  subcommand("show <name> [file]", "print a skill, or its waiting draft").action(
    (name: string, file?: string) =>
      cli.report(readSkill(machine, name, file), ({ text, version, isDraft, files }) => [
        text,
        `${isDraft ? "Draft" : "Version"} ${version}: ${files.join(", ")}`,
      ]),
  );
  subcommand("validate <folder|name>", "check a skill as the Action would").action((path: string) =>
    cli.report(validateSkill(machine, resolve(path)), ({ ok, name, problems }) =>
      ok ? [`${name} is valid.`] : problems.map(oneLine),
    ),
  );
  subcommand("patch <name>", "draft a change to one file of a skill")
    .requiredOption("--base <version>", "the version that `skill show` printed")
    .option("--path <file>", "SKILL.md, or a file in references/, scripts/, templates/ or assets/")
    .option("--old <text>", "text that occurs once; without it, the whole file is replaced or added")
    .option("--new <text>", "what takes its place")
    .option("--from <file>", "read the new text from this file")
    .option("--absorbs <skill...>", "skills that the same pull request archives")
    .action(async (name: string, { base, from, ...patch }: PatchFlags) => {
      const text = from === undefined ? patch.new : await readText(resolve(from));
      const files = from === undefined ? [] : [resolve(from)];
      await cli.report(
        patchSkill(machine, { ...caller, files }, name, { ...patch, new: text, version: base }),
        ({ note }) => [note],
      );
    });
  subcommand("pin <name>", "keep the bot and agents from changing or archiving a skill").action(
    (name: string) => reportRequest(cli, pinSkill(machine, name, true)),
  );
  subcommand("unpin <name>", "undo a pin").action((name: string) =>
    reportRequest(cli, pinSkill(machine, name, false)),
  );
  subcommand("archive <name>", "ask for a pull request that archives a skill")
    .option("--reason <text>", "why; the pull request quotes it")
    .action((name: string, { reason }: { reason?: string }) =>
      reportRequest(cli, archiveSkill(machine, caller, name, reason)),
    );
  subcommand("restore <name>", "ask for a pull request that brings an archived skill back").action(
    (name: string) => reportRequest(cli, restoreSkill(machine, name)),
  );
  subcommand("adopt [name...]", "ask for one pull request with the imported skills, or with a folder's")
    .option("--from <folder>", "a skill's folder, or a folder of them")
    .option(
      "--project <project...>",
      "with --from: install them only in these projects, each a folder, a URL or an id",
    )
    .action((names: string[], { from, project }: { from?: string; project?: string[] }) =>
      reportRequest(
        cli,
        from === undefined
          ? adoptSkills(machine, names)
          : adoptFolder(machine, cli.caller, resolve(from), project),
      ),
    );
  subcommand("disable <name>", "take a skill off this machine, and tell nobody").action((name: string) =>
    cli.report(disableSkill(machine, name), (skill) => [`${skill.name} is switched off on this machine.`]),
  );
  subcommand("enable <name>", "let a skill that was switched off or rolled back here come back").action(
    async (name: string) => reportSync(cli, await enableSkill(machine, name)),
  );
}
