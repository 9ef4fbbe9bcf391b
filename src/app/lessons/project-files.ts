import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import picomatch from "picomatch";
import { distinct, fieldsOf } from "../../model/collections.ts";
import { invalidInput } from "../../model/errors.ts";
import { fileOrGlob } from "../../model/paths.ts";
import type { Project } from "../../model/project.ts";
import { isGlob } from "../../rules/search/files.ts";
import { fingerprintOf, isPlainFile, realPath } from "../../system/disk.ts";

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
export function withProjectFiles<Input extends object>(input: Input, cwd: string, project: Project): Input {
  const { files } = fieldsOf(input);
  if (!Array.isArray(files)) return input;
  const inProject = files.filter(Boolean).map((file: string) => {
    const path = entryFor(file, cwd, project);
    if (path === undefined)
      throw invalidInput(
        "files: each must lie in the project. Give paths or globs from its root, such as src/db/**.",
      );
    return path;
  });
  return { ...input, files: inProject };
}

/** In a monorepo's package, a writer may count from the working folder. Whichever reading names something is meant. */
function entryFor(written: string, cwd: string, project: Project): string | undefined {
  const { folder } = project;
  if (isAbsolute(written)) return pathInProject(written, folder, project);
  const fromRoot = fileOrGlob(written);
  const fromHere = fileOrGlob(relative(folder, resolve(realPath(cwd), written.trim().replaceAll("\\", "/"))));
  const startsHere = /^\.\.?[\\/]/.test(written);
  const readings = distinct(startsHere ? [fromHere, fromRoot] : [fromRoot, fromHere]);
  // Of a glob, only the folder before its first wildcard is looked for.
  const exists = (entry: string): boolean =>
    fingerprintOf(join(folder, isGlob(entry) ? picomatch.scan(entry).base : entry)) !== "";
  return readings.find(exists) ?? (startsHere ? readings[0] : fromRoot);
}
