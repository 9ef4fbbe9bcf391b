import { codeOf, invalidInput, messageOf } from "../../model/errors.ts";
import type { FileEdit } from "../../rules/setup/edits.ts";
import { readUserFile } from "../../system/user-files.ts";

export interface SetupFlags {
  remove?: boolean;
  dryRun?: boolean;
}

export interface Connected {
  /** The files that were changed, or would be. */
  files: string[];
  notes: string[];
}

export type Change<Edit extends FileEdit = FileEdit> = Edit & { file: string; isChanged: boolean };

/** Works out a file's next text, and writes nothing. */
export async function changeOf<Edit extends FileEdit>(
  file: string,
  edit: (text: string) => Edit,
): Promise<Change<Edit>> {
  try {
    const text = (await readUserFile(file)) ?? "";
    const edited = edit(text);
    return { ...edited, file, isChanged: edited.text !== text };
  } catch (error) {
    const fault =
      codeOf(error) === "invalid-input" ? messageOf(error) : `cannot be read (${messageOf(error)})`;
    throw invalidInput(
      `${file} ${fault}. Nothing of this agent's was changed. Mend the file, and run this again.`,
    );
  }
}

export function reportOf(changes: readonly Change[]): Connected {
  return {
    files: changes.filter(({ isChanged }) => isChanged).map(({ file }) => file),
    notes: changes.flatMap(({ file, kept }) =>
      kept ? [`In ${file}, ${kept} is your own, and was left as it is.`] : [],
    ),
  };
}
