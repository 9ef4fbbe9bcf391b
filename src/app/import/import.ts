import { distinct } from "../../model/collections.ts";
import type { Skipped } from "../../model/entries.ts";
import { WikiSkillError } from "../../model/errors.ts";
import type { Machine } from "../machine/machine.ts";
import { type Origin, originOf } from "../machine/sharing.ts";
import type { ImportedFile, NotesReport } from "./notes.ts";
import { NoteImport } from "./notes.ts";
import { adviceAfter, importPredecessors } from "./predecessors.ts";
import type { NoteSource } from "./project-notes.ts";
import { findProjectNotes } from "./project-notes.ts";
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
  /** Of `imported`, the lessons that replace an earlier text of their note. */
  updated: number;
  /** Of `incomplete`, those that state no method, and so are only searched. */
  withoutMethod: number;
  /** Each file of notes, what it becomes and who will see it. */
  files: ImportedFile[];
  gone: NotesReport["gone"];
  /** The lessons in `files` that were found with no path given, and wait for `--yes`. */
  waiting: number;
  warnings: string[];
}

/**
 * Reads notes or another tool's data, which it leaves untouched, and adds what is new.
 * With no path it looks in the usual places, and the notes that it finds there are only shown until the user says `yes`.
 */
export async function importLessons(
  machine: Machine,
  { path, cwd }: { path?: string; cwd: string },
  { dryRun = false, keepLocal = false, yes = false, projectOnly = false } = {},
): Promise<Imported> {
  const { env } = machine.options;
  const paths = path === undefined ? await defaultLocations(env, cwd) : [path];
  const sources = await Promise.all(
    paths.map((each) => readImportSource(each, path !== undefined && !keepLocal)),
  );
  const noteSources =
    path === undefined
      ? await findProjectNotes(env, (await machine.identity.project(cwd)).folder)
      : notesAt(path, sources);
  if (
    noteSources.length === 0 &&
    sources.every(({ formats, results }) => formats.size + results.length === 0)
  ) {
    throw new WikiSkillError(
      "not-found",
      path !== undefined
        ? `${path} holds neither Markdown files nor the data of a plugin that WikiSkill replaces.`
        : "This project has no agent's rules or memories, and no plugin that WikiSkill replaces has left data in its default place. Give a path.",
    );
  }
  // Refuses in a project that is off, even if there turns out to be nothing new.
  const nature: Origin["nature"] = keepLocal ? "inherited" : "work";
  const origin = { ...originOf({ host: "import", cwd }), nature };
  if (!keepLocal) await machine.sharing.branchFor(origin);

  const { tally, redactor } = await importPredecessors(machine, sources, origin, dryRun);
  const onlyShows = path === undefined && !yes && !dryRun;
  const notes = new NoteImport(machine, cwd, redactor, { dryRun: dryRun || onlyShows, projectOnly });
  for (const source of noteSources) await notes.take(source);

  const { files, skipped, gone, warnings } = notes.report;
  const changes = files.flatMap(({ lessons }) => lessons.map(({ change }) => change));
  const written = changes.filter((change) => change !== "none");
  const counted = onlyShows
    ? { written: [], incomplete: 0, withoutMethod: 0, shared: 0 }
    : { ...notes.report, written };
  const formats = distinct([
    ...sources.flatMap((source) => [...source.formats]),
    ...files.map(({ format }) => format),
  ]);
  return {
    ok: true,
    format: formats[0],
    formats,
    ...tally,
    imported: tally.imported + counted.written.length,
    updated: counted.written.filter((change) => change === "edited").length,
    incomplete: tally.incomplete + counted.incomplete,
    withoutMethod: counted.withoutMethod,
    shared: tally.shared + counted.shared,
    alreadyPresent: tally.alreadyPresent + changes.length - written.length,
    waiting: onlyShows ? written.length : 0,
    skipped: [...tally.skipped, ...skipped],
    files,
    gone,
    warnings,
    leftAlone: sources.flatMap(({ leftAlone }) => leftAlone),
    advice: adviceAfter(formats, machine.settings()),
    redacted: redactor.kinds,
    dryRun,
  };
}

function notesAt(path: string, sources: readonly Source[]): NoteSource[] {
  return sources
    .filter(({ noteFiles }) => noteFiles.length > 0)
    .map(({ root, noteFiles }) => ({ root, files: noteFiles, covers: root === path ? [""] : [] }));
}
