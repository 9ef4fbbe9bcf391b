import { dirname, join, relative } from "node:path";
import type { Arrival, EarlierLesson, Filing } from "../../importers/notes/earlier-imports.ts";
import { EarlierImports, fingerprintOfText } from "../../importers/notes/earlier-imports.ts";
import type { Note } from "../../importers/notes/note.ts";
import type { NoteFormat } from "../../importers/notes/places.ts";
import { placeOf } from "../../importers/notes/places.ts";
import type { Skipped } from "../../model/entries.ts";
import { toEntry } from "../../model/entries.ts";
import { codeOf, invalidInput, messageOf } from "../../model/errors.ts";
import { after, contentId, digest, UNDATED } from "../../model/ids.ts";
import type { Branch } from "../../model/layout.ts";
import type { Project } from "../../model/project.ts";
import { oneLine } from "../../model/text.ts";
import type { Redactor } from "../../rules/sharing/redact.ts";
import { missingFrom } from "../../rules/wiki/substance.ts";
import { realPath } from "../../system/disk.ts";
import type { Needs } from "../machine/machine.ts";
import type { Origin, Write } from "../machine/sharing.ts";
import { earlierLessonsIn } from "./earlier-lessons.ts";
import { type Found, withIncludes } from "./includes.ts";
import { readNoteFile } from "./note-files.ts";
import type { NoteHome } from "./note-homes.ts";
import {
  goneTest,
  homeOfFile,
  homeOfNotes,
  locateHome,
  originsOfNotes,
  ownerOf,
  slashed,
} from "./note-homes.ts";
import type { NoteSource } from "./project-notes.ts";

type Parts = Needs<"options" | "identity" | "sharing" | "knowledge" | "store" | "progress">;

/** What one file becomes, and who will see it. */
export interface ImportedFile {
  path: string;
  format: NoteFormat;
  lessons: { patternId: string; title: string; change: Filing["change"] }[];
  /** The passages that give no lesson, each by its first words. */
  passedOver: { text: string; reason: string }[];
  audience: "team" | "this machine";
  /** Only agents in its own project are told of it. */
  projectOnly: boolean;
}

export interface NotesReport {
  files: ImportedFile[];
  skipped: Skipped[];
  /** Lessons whose note is no longer there. They stay until someone retracts them. */
  gone: { patternId: string; path: string }[];
  warnings: string[];
  /** Of the lessons that were written: those that lack a cause or a method, those that lack a method, and the team's records. */
  incomplete: number;
  withoutMethod: number;
  shared: number;
}

export interface NoteOptions {
  dryRun: boolean;
  /** Tell the notes only to agents in their own project, as rules always are. */
  projectOnly: boolean;
}

/** A large import is written in parts, so that it is never in memory whole. */
const PART_CHARS = 8_000_000;

/** What holds for all the notes of one file. */
interface FileContext {
  path: string;
  arrival: Arrival;
  project: Project;
  projectOnly: boolean;
  origin: Origin;
}

/** Turns files of notes into lessons. An edited note replaces its earlier text, and an unchanged one adds nothing. */
export class NoteImport {
  readonly report: NotesReport = {
    files: [],
    skipped: [],
    gone: [],
    warnings: [],
    incomplete: 0,
    withoutMethod: 0,
    shared: 0,
  };
  readonly #machine: Parts;
  readonly #cwd: string;
  readonly #redactor: Redactor;
  readonly #options: NoteOptions;
  readonly #takenIds = new Set<string>();
  readonly #takenPatterns = new Set<string>();
  /** The pattern of each text that this import has met. */
  readonly #met = new Map<string, string>();
  #purged: string[] = [];
  #waiting: Write[] = [];
  #waitingChars = 0;

  constructor(machine: Parts, cwd: string, redactor: Redactor, options: NoteOptions) {
    this.#machine = machine;
    this.#cwd = cwd;
    this.#redactor = redactor;
    this.#options = options;
  }

  async take(source: NoteSource): Promise<void> {
    const { catalog } = await this.#machine.knowledge.read();
    const root = realPath(source.root);
    const home = await homeOfNotes(this.#machine, root, this.#cwd);
    const earlierLessons = earlierLessonsIn(catalog);
    const earlierImports = new EarlierImports(earlierLessons, goneTest({ ...source, root }, home));
    for (const id of catalog.patternIds()) this.#takenPatterns.add(id);
    for (const { id } of earlierLessons) this.#takenIds.add(id);
    this.#purged = [...(await this.#machine.knowledge.purged())];

    const userHome = slashed(locateHome(this.#machine.options.env));
    const found = withIncludes(
      root,
      withoutSkills(source, this.report.skipped).map((path) => ({
        path,
        place: placeOf(slashed(join(root, path)), userHome),
        through: [],
      })),
      this.report.skipped,
    );
    const originOfFile = await originsOfNotes(this.#machine, this.#cwd, source.root, found);
    for (const [index, file] of found.entries()) {
      this.#machine.progress(`Importing ${index + 1} of ${found.length}`);
      try {
        const own = await homeOfFile(this.#machine, home, root, file.path);
        await this.#takeFile(root, file, own, earlierImports, originOfFile(file));
      } catch (error) {
        if (codeOf(error) !== "invalid-input" && codeOf(error) !== "refused") throw error;
        this.report.skipped.push({ path: file.path, reason: messageOf(error) });
      }
      if (this.#waitingChars > PART_CHARS) await this.#write();
    }
    await this.#write();
    this.report.gone.push(...earlierImports.gone.map(({ patternId, source: path }) => ({ patternId, path })));
  }

  async #takeFile(
    root: string,
    { path, place }: Found,
    home: NoteHome,
    earlierImports: EarlierImports,
    byPlace: Origin,
  ): Promise<void> {
    // Nothing of a project that is off is even read.
    await this.#machine.sharing.requirePlacement(byPlace);
    const { project, projectOnly, scope } = await ownerOf(this.#machine, place, home, root);
    const file = await readNoteFile(root, path, place, this.#redactor, scope);
    const source = slashed(relative(home.base, join(root, path)));
    const [sourceKey = "", ...formerKeys] = home.keysOf(source);
    // The same rule in two projects is two lessons.
    const fingerprints = file.notes.map(({ text }) =>
      file.isWhole
        ? file.fingerprint
        : fingerprintOfText(
            [projectOnly && project.id, text.title, text.general, text.details, text.files].join("\n"),
          ),
    );
    const arrival = {
      source,
      sourceKey,
      knownAs: [sourceKey, ...formerKeys],
      projects: home.projects,
      writer: (await this.#machine.identity.author()).name,
      isInRepository: home.isInRepository,
      isKeptToProject: this.#options.projectOnly,
      fingerprint: file.fingerprint,
      parts: file.isWhole ? undefined : new Set(fingerprints),
    };
    const origin: Origin = file.isPersonal ? { ...byPlace, nature: "personal" } : byPlace;
    const context = { path, arrival, project, projectOnly, origin };
    if (!file.isWhole)
      await this.#retire(
        earlierImports.wholeFileLessons(arrival),
        context,
        file.leftOut ? `Its file ${file.leftOut}.` : "Each of its rules is now a lesson.",
      );
    if (file.leftOut) throw invalidInput(file.leftOut);

    const lessons: ImportedFile["lessons"] = [];
    const branches = new Set<Branch>();
    for (const [index, note] of file.notes.entries()) {
      const fingerprint = fingerprints[index] ?? file.fingerprint;
      const filing = earlierImports.file(note, fingerprint, arrival);
      const branch = await this.#machine.sharing.branchFor(originFor(context, filing.outdated));
      branches.add(filing.isLocal ? "local" : branch);
      lessons.push({
        // A part of a string would keep the note's whole text in memory.
        title: structuredClone(note.text.title),
        ...(await this.#takeNote(note, fingerprint, filing, context, file.loadedBy[index])),
      });
    }
    earlierImports.closeFile(arrival);
    this.report.warnings.push(...file.warnings.map((warning) => oneLine(`${path}: ${warning}.`)));
    this.report.files.push({
      path,
      format: file.format,
      lessons,
      passedOver: file.passedOver ?? [],
      projectOnly: projectOnly || arrival.isKeptToProject,
      audience: branches.has("shared") ? "team" : "this machine",
    });
  }

  async #takeNote(
    note: Note,
    fingerprint: string,
    filing: Filing,
    context: FileContext,
    loadedBy: readonly string[] = [],
  ): Promise<{ patternId: string; change: Filing["change"] }> {
    const { arrival, project, projectOnly } = context;
    const copyOf = this.#met.get(fingerprint);
    const patternId = copyOf ?? filing.patternId ?? this.#freeName(note, fingerprint, context);
    const id = this.#freeId(note, fingerprint);
    const isPurged = id === undefined && filing.change !== "none";
    this.#met.set(fingerprint, patternId);
    if (!isPurged) await this.#retire(filing.outdated, context, "Its note was imported again.");
    if (copyOf !== undefined || filing.change === "none" || id === undefined)
      return { patternId, change: "none" };

    this.#takenIds.add(id);
    // An edit does not let a note out of the project that it was kept to.
    const isKept =
      projectOnly || arrival.isKeptToProject || filing.outdated.some(({ isProjectOnly }) => isProjectOnly);
    await this.#add(originFor(context, filing.outdated), {
      ...note.text,
      type: "lesson",
      id,
      at: note.writtenAt ?? note.namedAt ?? UNDATED,
      patternId,
      project: project.id,
      transfer: isKept ? "project-only" : "conditional",
      source: arrival.source,
      note: { fingerprint, sourceKey: arrival.sourceKey },
      loadedBy: loadedBy.length > 0 ? loadedBy : undefined,
    });
    this.#waitingChars += (note.text.details ?? note.text.title).length;
    const missing = missingFrom(note.text);
    if (missing.length > 0) this.report.incomplete++;
    if (missing.includes("general")) this.report.withoutMethod++;
    return { patternId, change: filing.change };
  }

  #freeName({ name }: Note, fingerprint: string, { arrival, projectOnly }: FileContext): string {
    // Rules of different projects often begin alike, and their machines may not know of each other.
    const distinguished = `${name}-${digest(arrival.parts ? fingerprint : arrival.sourceKey + fingerprint, 6)}`;
    const patternId = this.#takenPatterns.has(name) || (projectOnly && arrival.parts) ? distinguished : name;
    this.#takenPatterns.add(patternId);
    return patternId;
  }

  /** The same on every machine. A note that goes back to an earlier text needs another. Undefined if the text was purged. */
  #freeId({ writtenAt = UNDATED }: Note, fingerprint: string): string | undefined {
    for (let version = 1; ; version++) {
      const id = contentId(writtenAt, `${fingerprint} ${version}`);
      if (this.#purged.some((purged) => purged === id || purged.endsWith(fingerprint))) return undefined;
      if (!this.#takenIds.has(id)) return id;
    }
  }

  async #retire(lessons: readonly EarlierLesson[], context: FileContext, reason: string): Promise<void> {
    for (const lesson of lessons) {
      const { id, patternId, project, at } = lesson;
      const stamp = { id: contentId(at, `supersede ${id}`), at: after(at, [lesson]) };
      await this.#add(originFor(context, [lesson]), {
        type: "retract",
        ...stamp,
        patternId,
        project,
        records: [id],
        superseded: true,
        reason,
      });
      if (context.origin.nature === "personal" && !lesson.isLocal)
        this.report.warnings.push(
          oneLine(
            `${context.path} is private, but the team has an earlier copy. \`wikiskill purge ${id}\` erases it.`,
          ),
        );
    }
  }

  async #add(origin: Origin, fields: Record<string, unknown>): Promise<void> {
    const entry = toEntry({ ...(await this.#machine.identity.envelope()), host: "import", ...fields });
    if ((await this.#machine.sharing.branchFor(origin)) === "shared") this.report.shared++;
    this.#waiting.push({ entry, origin });
  }

  async #write(): Promise<void> {
    if (!this.#options.dryRun) await this.#machine.sharing.writeAll(this.#waiting);
    this.#waiting = [];
    this.#waitingChars = 0;
    await this.#machine.store.committer.settled();
  }
}

/** What replaces a lesson that the team never had stays here too. */
function originFor({ origin }: FileContext, replaced: readonly EarlierLesson[]): Origin {
  return { ...origin, buildsOnLocal: replaced.length > 0 && replaced.every(({ isLocal }) => isLocal) };
}

/** A skill is no lesson, and neither are the files beside it. */
function withoutSkills({ root, files }: NoteSource, skipped: Skipped[]): string[] {
  const folders = files
    .filter((file) => /(^|\/)SKILL\.md$/i.test(file))
    .map((file) => file.slice(0, -"SKILL.md".length));
  for (const folder of folders)
    skipped.push({
      path: `${folder}SKILL.md`,
      reason: `is a skill; \`wikiskill skill adopt --from ${dirname(join(root, folder, "."))}\` proposes the skills of that folder`,
    });
  return files.filter((file) => !folders.some((folder) => file.startsWith(folder)));
}
