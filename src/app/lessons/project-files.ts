import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { fieldsOf } from "../../model/collections.ts";
import { invalidInput } from "../../model/errors.ts";
import { fileOrGlob } from "../../model/paths.ts";
import type { Project } from "../../model/project.ts";
import { isPlainFile, realPath } from "../../system/disk.ts";

/** A path as its project's lessons name it. Undefined if it lies outside the project. */
export function pathInProject(path: string, cwd: string, { folder }: Project): string | undefined {
  const fromHere = resolve(cwd, path);
  // Tools give paths from where they run, and lessons from the project's root.
  const isFromRoot = !isAbsolute(path) && !path.startsWith(".") && !isPlainFile(fromHere);
  return fileOrGlob(
    isFromRoot ? path : relative(folder, join(realPath(dirname(fromHere)), basename(fromHere))),
  );
}

/** Writes a lesson's `files` from its project's root, so that they mean the same on every machine. */
export function withProjectFiles<Input extends object>(input: Input, project: Project): Input {
  const { files } = fieldsOf(input);
  if (!Array.isArray(files)) return input;
  const inProject = files.filter(Boolean).map((file: string) => {
    const path = pathInProject(file, project.folder, project);
    if (path === undefined)
      throw invalidInput(
        "files: each must lie in the project. Give paths or globs from its root, such as src/db/**.",
      );
    return path;
  });
  return { ...input, files: inProject };
}
