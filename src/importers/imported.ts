import type { Skipped } from "../model/entries.ts";
import type { Lesson } from "../model/records.ts";

/** A lesson as another tool stored it. Its id follows from the source's content alone. */
export interface ImportedLesson {
  /** The file, and the line if it holds several. */
  path: string;
  lesson: Omit<Lesson, "type" | "format" | "writer" | "host" | "project">;
  /** Why the source no longer showed it. It is imported as retracted. */
  archived?: string;
  /** The folder that the lesson was learned in, if the source says. */
  workspace?: string;
}

export type ImportResult = ImportedLesson | Skipped;
