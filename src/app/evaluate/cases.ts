import { basename, join } from "node:path";
import type * as z from "zod";
import { invalidInput, validate, WikiSkillError } from "../../model/errors.ts";
import { patternId, skillName, withKeysOf } from "../../model/fields.ts";
import { slugOf } from "../../model/ids.ts";
import { PATHS } from "../../model/layout.ts";
import { parseJson } from "../../model/text.ts";
import { CASE_FILE, caseFile, scaffoldCase, UNWRITTEN_TASK } from "../../rules/skills/evaluation.ts";
import { type SkillFile, textOf } from "../../rules/skills/files.ts";
import { readCaseFolder, readTreeFiles } from "../../store/skills/skill-folders.ts";
import { kindOf, writeFiles } from "../../system/disk.ts";
import { proposeRuleChange } from "../approval/rule-change.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";
import { requireClean } from "../skills/clean-files.ts";

export interface Case extends z.output<typeof caseFile> {
  name: string;
  files: SkillFile[];
}

/** A case runs commands on this machine, so only the versions that a reviewer approved are ever read. */
export async function approvedCases(machine: Needs<"knowledge" | "repo">): Promise<Case[]> {
  const cases: Case[] = [];
  for (const [name, tree] of Object.entries((await machine.knowledge.rules()).cases).sort()) {
    const { files, problems } = await readTreeFiles(machine.repo, tree, "may have dot files");
    if (problems.length > 0) throw invalidInput(`The case ${name}: ${problems.join("; ")}.`);
    cases.push(parseCase(name, files));
  }
  return cases;
}

export async function newCase(
  machine: Needs<"knowledge">,
  caller: Caller,
  id: string,
): Promise<{ ok: true; path: string; note: string }> {
  const library = await machine.knowledge.libraryFor(caller);
  const pattern = library.require(validate(patternId, id, "The pattern id"));
  const isCheckout = await kindOf(join(caller.cwd, PATHS.rules));
  const name = slugOf(pattern.id).slice(0, 60).replace(/-$/, "");
  const path = join(caller.cwd, isCheckout ? PATHS.cases : "", name);
  if (await kindOf(path)) throw new WikiSkillError("refused", `${path} exists already.`);
  await writeFiles(path, scaffoldCase(pattern));
  return {
    ok: true,
    path,
    note: `Fill in ${CASE_FILE}, files/ and check/ in ${path}, then propose it with \`wikiskill evaluate --add-case\`.`,
  };
}

export async function addCase(
  machine: Needs<"options" | "settings" | "identity" | "repo" | "state" | "store" | "progress">,
  path: string,
): Promise<{ ok: true; url?: string; note: string }> {
  const name = validate(skillName, basename(path), "The case's folder name");
  const redactor = machine.identity.redactor();
  const { files, task } = parseCase(name, await requireClean(await readCaseFolder(path), redactor));
  if (task.startsWith(UNWRITTEN_TASK))
    throw invalidInput(`${name}/${CASE_FILE} still has the template's task. Fill it in first.`);
  const url = await proposeRuleChange(machine, {
    branch: `wikiskill/case/${name}`,
    title: `Add the evaluation case ${name}`,
    body: "Merging lets `wikiskill evaluate` run this case. Its check is a command that runs on the evaluating machine: read it as you would any script.",
    replace: async () => new Map([[`${PATHS.cases}/${name}`, { files }]]),
  });

  return {
    ok: true,
    url,
    note: `It will run once a reviewer has ${url ? `merged ${url}` : "approved it with `wikiskill review`"}.`,
  };
}

function parseCase(name: string, files: SkillFile[]): Case {
  const subject = `${name}/${CASE_FILE}`;
  const text = textOf(files, CASE_FILE);
  if (text === undefined) throw invalidInput(`${subject} is missing, or is not UTF-8 text.`);
  return { name, files, ...validate(caseFile, withKeysOf(caseFile, parseJson(text, subject)), subject) };
}
