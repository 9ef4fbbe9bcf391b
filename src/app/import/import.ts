import type { ImportedLesson } from "../../importers/imported.ts";
import { distinct } from "../../model/collections.ts";
import { type Skipped, toEntry } from "../../model/entries.ts";
import { invalidInput, messageOf, WikiSkillError } from "../../model/errors.ts";
import { after, contentId } from "../../model/ids.ts";
import type { Settings } from "../../model/settings.ts";
import type { Redactor } from "../../rules/sharing/redact.ts";
import { freeze, versionOf } from "../../rules/skills/files.ts";
import { skillProblems } from "../../rules/skills/validate.ts";
import { readAuthoredSkill } from "../../store/skills/skill-folders.ts";
import type { Machine } from "../machine/machine.ts";
import type { Origin, Write } from "../machine/sharing.ts";
import { redactFiles } from "../skills/clean-files.ts";
import { defaultLocations, type Format, readImportSource, type Source } from "./sources.ts";

export interface Imported {
  ok: true;
  /** The first of `formats`. */
  format?: Format;
  formats: Format[];
  /** Lessons and skills that were new. */
  imported: number;
  /** Of those, the lessons that lack a cause or a method. */
  incomplete: number;
  /** Of those, the ones that stay archived. */
  archived: number;
  /** The skills that are now drafts. */
  drafts: string[];
  leftAlone: string[];
  /** The records that go to the team. */
  shared: number;
  alreadyPresent: number;
  skipped: Skipped[];
  /** What those plugins did by default and WikiSkill does not. */
  advice: { what: string; command: string }[];
  redacted: string[];
  dryRun: boolean;
}

/** What a predecessor did unasked, and the setting that does it here. */
const OFF_BY_DEFAULT: readonly [formats: Format[], what: string, key: keyof Settings, value: string][] = [
  [["dsh-ace", "dsh-skill-curator"], "review finished turns with a model", "reviewEnabled", "true"],
  [["dsh-ace"], "keep a playbook that you can edit", "playbookPath", ".wikiskill/playbook.md"],
  [["dsh-tool-meta"], "guard deletes and pushes", "guardEnabled", "true"],
  [["dsh-tool-meta"], "record repeated failures without a model", "autoRecord", "true"],
];

/** Reads another tool's data, which it leaves untouched, and adds what is new as one commit. */
export async function importLessons(
  machine: Machine,
  { path, cwd }: { path?: string; cwd: string },
  { dryRun = false, keepLocal = false } = {},
): Promise<Imported> {
  const paths = path === undefined ? await defaultLocations(machine.options.env, cwd) : [path];
  const sources = await Promise.all(paths.map((each) => readImportSource(each, path !== undefined)));
  const formats = distinct(sources.flatMap((source) => [...source.formats]));
  if (formats.length === 0 && sources.every(({ results }) => results.length === 0)) {
    throw new WikiSkillError(
      "not-found",
      path !== undefined
        ? `${path} holds neither Markdown files nor the data of a plugin that WikiSkill replaces.`
        : "No plugin that WikiSkill replaces has left data in its default place. Give a path.",
    );
  }

  const present = [...(await machine.knowledge.records()), ...(await machine.knowledge.ledger()).ledger].map(
    ({ id }) => id,
  );
  // Refuses in a project that is off, even if there turns out to be nothing new.
  if (!keepLocal) await machine.sharing.branchFor({ folders: [cwd] });
  const known = new Set([...present, ...(await machine.knowledge.purged())]);
  const intake = new Intake(machine, known, { folders: keepLocal ? [] : [cwd], buildsOnLocal: keepLocal });
  for (const source of sources) await intake.take(source);
  if (!dryRun) {
    await machine.sharing.writeAll(intake.writes);
    if (intake.originals.length > 0)
      await machine.state.installs.update(({ originals = [] }) => ({
        originals: distinct([...originals, ...intake.originals]),
      }));
  }
  const settings = machine.settings();
  return {
    ok: true,
    format: formats[0],
    formats,
    ...intake.tally,

    leftAlone: sources.flatMap(({ leftAlone }) => leftAlone),
    advice: OFF_BY_DEFAULT.filter(
      ([of, , key]) => !settings[key] && of.some((format) => formats.includes(format)),
    ).map(([, what, key, value]) => ({ what, command: `wikiskill config set ${key} ${value}` })),
    redacted: intake.redactor.kinds,
    dryRun,
  };
}

class Intake {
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
  readonly #machine: Machine;
  readonly #known: Set<string>;
  readonly #origin: Origin & { folders: string[] };

  constructor(machine: Machine, known: Set<string>, origin: Origin & { folders: string[] }) {
    this.redactor = machine.identity.redactor();
    this.#machine = machine;
    this.#known = known;
    this.#origin = origin;
  }

  async take({ root, results, skills }: Source): Promise<void> {
    const skip = (path: string) => (error: unknown) =>
      void this.tally.skipped.push({ path, reason: messageOf(error) });
    for (const [index, result] of results.entries()) {
      this.#machine.progress(`Importing ${index + 1} of ${results.length}`);
      if ("reason" in result) this.tally.skipped.push(result);
      else await this.#lesson(result, result.workspace ?? root).catch(skip(result.path));
    }
    for (const skill of skills) await this.#skill(skill).catch(skip(skill.path));
  }

  async #lesson({ lesson, archived }: ImportedLesson, folder: string): Promise<void> {
    const common = {
      host: "import",
      project: (await this.#machine.identity.project(folder)).id,
      patternId: lesson.patternId,
    };
    const isNew =
      !this.#known.has(lesson.id) &&
      (await this.#add(folder, { type: "lesson", ...common, ...(await this.redactor.fields(lesson)) }));
    if (archived) {
      const stamp = { id: contentId(lesson.at, `retract ${lesson.id}`), at: after(lesson.at, [lesson]) };
      await this.#add(folder, {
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
    const imported = { history, archived: isArchived || undefined, absorbedInto };
    const isNew = await this.#add(path, {
      type: "draft",
      id,
      at: (await this.#machine.knowledge.skillLedger()).nextTime(name, at),
      skill: name,
      files: freeze(files),
      imported,
    });
    if (isPinned)
      await this.#add(path, { type: "pin", id: contentId(at, `pin ${name}`), at, skill: name, pinned: true });
    this.originals.push(versionOf(original));
    this.#count(isNew, isArchived);
    if (isNew && !isArchived) this.tally.drafts.push(name);
  }

  async #add(folder: string, fields: { id: string; [key: string]: unknown }): Promise<boolean> {
    if (this.#known.has(fields.id)) return false;
    const origin = { ...this.#origin, folders: [...this.#origin.folders, folder] };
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
