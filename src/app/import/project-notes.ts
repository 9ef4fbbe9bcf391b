import { basename, dirname, join, resolve } from "node:path";
import { agentHome } from "../../agents/all.ts";
import { filesOfCheckout } from "../../git/checkout-files.ts";
import { workTreeAround } from "../../git/work-trees.ts";
import { claudeNameOf, NOTE_PLACES, RULE_FILES } from "../../importers/notes/places.ts";
import { distinct } from "../../model/collections.ts";
import { LIMITS } from "../../model/limits.ts";
import { isPlainFile, kindOf, readSource, walk } from "../../system/disk.ts";
import { expandPath } from "../../system/environment.ts";

/** Some files under one folder. */
export interface NoteSource {
  root: string;
  files: string[];
  /** Every note under these paths is among `files`, so one that is missing has gone. */
  covers: string[];
}

/** Where agents keep their knowledge of the project in this folder. */
export async function findProjectNotes(env: NodeJS.ProcessEnv, folder: string): Promise<NoteSource[]> {
  const names = Object.keys(RULE_FILES);
  const nested = await filesOfCheckout(
    env,
    folder,
    names.map((name) => `*/${name}`),
  );
  const filesAt = async (place: string): Promise<string[]> =>
    (await kindOf(join(folder, place))) === "folder"
      ? (await walk(folder, place)).files.filter((file) => /\.(mdc?|txt)$/i.test(file))
      : [place];
  const inPlaces = await Promise.all(NOTE_PLACES.map(filesAt));
  const candidates = distinct([...names, ...nested, ...inPlaces.flat()]);
  const files = candidates.filter((file) => isPlainFile(join(folder, file)));

  const claudeHome = agentHome("claude", env);
  const memory = join(
    claudeHome,
    "projects",
    claudeNameOf(workTreeAround(folder)?.mainTop ?? folder),
    "memory",
  );
  const memories = (await walk(memory)).files.filter((file) => /\.md$/i.test(file));
  const graphs = await memoryServerFiles(env, folder);
  return [
    { root: folder, files, covers: [...candidates, ...NOTE_PLACES] },
    { root: memory, files: memories, covers: [""] },
    ...graphs.map((path) => ({ root: dirname(path), files: [basename(path)], covers: [] })),
  ].filter((source) => source.files.length > 0);
}

/** The reference memory server is told its file by a variable, which a client's configuration usually sets. */
async function memoryServerFiles(env: NodeJS.ProcessEnv, folder: string): Promise<string[]> {
  const named = [env.MEMORY_FILE_PATH, "memory.jsonl"];
  for (const config of [".mcp.json", ".cursor/mcp.json", ".vscode/mcp.json", ".gemini/settings.json"]) {
    const file = await readSource(folder, config, LIMITS.documentBytes);
    if ("bytes" in file)
      named.push(/"MEMORY_FILE_PATH"\s*:\s*"([^"]+)"/.exec(Buffer.from(file.bytes).toString())?.[1]);
  }
  const paths = distinct(named).map((path) =>
    path.startsWith("~") ? expandPath(path, env) : resolve(folder, path),
  );
  return distinct(paths).filter((path) => /\.jsonl?$/i.test(path) && isPlainFile(path));
}
