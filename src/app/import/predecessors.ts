import { join } from "node:path";
import type { ImportedLesson } from "../../importers/imported.ts";
import { distinct } from "../../model/collections.ts";
import type { Skipped } from "../../model/entries.ts";
import { toEntry } from "../../model/entries.ts";
import { invalidInput, messageOf } from "../../model/errors.ts";
import { after, contentId } from "../../model/ids.ts";
import type { Settings } from "../../model/settings.ts";
import type { Redactor } from "../../rules/sharing/redact.ts";
import { freeze, SKILL_FILE, versionOf } from "../../rules/skills/files.ts";
import { skillProblems } from "../../rules/skills/validate.ts";
import { readAuthoredSkill } from "../../store/skills/skill-folders.ts";
import type { Needs } from "../machine/machine.ts";
import type { CallerOrigin, Origin, Write } from "../machine/sharing.ts";
import { redactFiles } from "../skills/clean-files.ts";
import type { Format, Source } from "./sources.ts";

type Parts = Needs<"identity" | "sharing" | "knowledge" | "progress">;

/** What a predecessor did unasked, and the setting that does it here. */
const OFF_BY_DEFAULT: readonly [formats: Format[], what: string, key: keyof Settings, value: string][] = [
  [["dsh-ace", "dsh-skill-curator"], "review finished turns with a model", "reviewEnabled", "true"],
  [["dsh-ace"], "keep a playbook that you can edit", "playbookPath", ".wikiskill/playbook.md"],
  [["dsh-tool-meta"], "guard deletes and pushes", "guardEnabled", "true"],
  [["dsh-tool-meta"], "record repeated failures without a model", "autoRecord", "true"],
];

export function adviceAfter(
  formats: readonly Format[],
  settings: Settings,
): { what: string; command: string }[] {
  return OFF_BY_DEFAULT.filter(
    ([of, , key]) => !settings[key] && of.some((format) => formats.includes(format)),
  ).map(([, what, key, value]) => ({ what, command: `wikiskill config set ${key} ${value}` }));
}

/** Adds what is new as one commit. */
export async function importPredecessors(
  machine: Needs<"identity" | "sharing" | "knowledge" | "state" | "progress">,
  sources: readonly Source[],
  origin: CallerOrigin,
  dryRun: boolean,
): Promise<Pick<PredecessorImport, "tally" | "redactor">> {
  const { catalog } = await machine.knowledge.read();
  const known = new Set(await machine.knowledge.purged());
  if (sources.some(({ formats }) => formats.size > 0))
    for (const { entries } of [catalog.ledger, ...catalog.allRecords()])
      for (const { id } of entries) known.add(id);
  const intake = new PredecessorImport(machine, known, origin);
  for (const source of sources) await intake.take(source);
  if (dryRun) return intake;

  await machine.sharing.writeAll(intake.writes);
  if (intake.originals.length > 0)
    await machine.state.installs.update(({ originals = [] }) => ({
      originals: distinct([...originals, ...intake.originals]),
    }));
  return intake;
}

/** Turns what a predecessor plugin stored into records and drafts. */
class PredecessorImport {
  readonly writes: Write[] = [];
  readonly tally = {
    imported: 0,
    incomplete: 0,
    archived: 0,
    alreadyPresent: 0,
    shared: 0,
    drafts: [] as string[],
    skipped: [] as Skipped[],
  };
  /** The versions of the skill folders that were read, which an approved copy may replace. */
  readonly originals: string[] = [];
  readonly redactor: Redactor;
  readonly #machine: Parts;
  readonly #known: Set<string>;
  readonly #origin: CallerOrigin;

  constructor(machine: Parts, known: Set<string>, origin: CallerOrigin) {
    this.redactor = machine.identity.redactor();
    this.#machine = machine;
    this.#known = known;
    this.#origin = origin;
  }

  async take({ root, results, skills }: Source): Promise<void> {
    const skip = (path: string) => (error: unknown) => {
      this.tally.skipped.push({ path, reason: messageOf(error) });
    };
    for (const [index, result] of results.entries()) {
      this.#machine.progress(`Importing ${index + 1} of ${results.length}`);
      if ("reason" in result) this.tally.skipped.push(result);
      else await this.#lesson(result, root).catch(skip(result.path));
    }
    for (const skill of skills) await this.#skill(skill).catch(skip(skill.path));
  }

  async #lesson({ lesson, archived, workspace, path }: ImportedLesson, root: string): Promise<void> {
    const folder = workspace ?? root;
    const origin = this.#originOf(folder, join(root, path.replace(/(:\d+|#[^/]*)$/, "")));
    const common = {
      host: "import",
      project: (await this.#machine.identity.project(folder)).id,
      patternId: lesson.patternId,
    };
    const isNew =
      !this.#known.has(lesson.id) &&
      (await this.#add(origin, { type: "lesson", ...common, ...(await this.redactor.fields(lesson)) }));
    if (archived) {
      const stamp = { id: contentId(lesson.at, `retract ${lesson.id}`), at: after(lesson.at, [lesson]) };
      await this.#add(origin, {
        type: "retract",
        ...common,
        ...stamp,
        reason: await this.redactor.text(archived),
        records: [lesson.id],
      });
    }
    this.#count(isNew, archived !== undefined);
    if (isNew && !(lesson.rootCause && lesson.general)) this.tally.incomplete++;
  }

  async #skill({
    name,
    path,
    at,
    isArchived,
    isPinned,
    absorbedInto,
    history,
  }: Source["skills"][number]): Promise<void> {
    const original = await readAuthoredSkill(path);
    const files = await redactFiles(original, this.redactor);
    const problems = skillProblems(name, files);
    if (problems.length > 0) throw invalidInput(problems.join("; "));
    const id = contentId(at, `${name} ${versionOf(files)} ${isArchived}`);
    const origin = this.#originOf(path, join(path, SKILL_FILE));
    const imported = { history, archived: isArchived || undefined, absorbedInto };
    const isNew = await this.#add(origin, {
      type: "draft",
      id,
      at: (await this.#machine.knowledge.skillLedger()).nextTime(name, at),
      skill: name,
      files: freeze(files),
      imported,
    });
    if (isPinned)
      await this.#add(origin, {
        type: "pin",
        id: contentId(at, `pin ${name}`),
        at,
        skill: name,
        pinned: true,
      });
    this.originals.push(versionOf(original));
    this.#count(isNew, isArchived);
    if (isNew && !isArchived) this.tally.drafts.push(name);
  }

  #originOf(folder: string, file: string): Origin {
    return { ...this.#origin, folders: [...this.#origin.folders, folder], files: [file] };
  }

  async #add(origin: Origin, fields: { id: string; [key: string]: unknown }): Promise<boolean> {
    if (this.#known.has(fields.id)) return false;
    if ((await this.#machine.sharing.branchFor(origin)) === "shared") this.tally.shared++;
    this.writes.push({ origin, entry: toEntry({ ...(await this.#machine.identity.envelope()), ...fields }) });
    this.#known.add(fields.id);
    return true;
  }

  #count(isNew: boolean, isArchived: boolean): void {
    this.tally[isNew ? "imported" : "alreadyPresent"]++;
    if (isNew && isArchived) this.tally.archived++;
  }
}
