import { copyFile, mkdir, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { extract } from "tar/extract";
import { WikiSkillError } from "../../model/errors.ts";
import { type Installation, MODEL_FILES, WEIGHT_FILES } from "../../model/meaning.ts";
import { progressBar } from "../../model/progress-bar.ts";
import { withoutCredentials } from "../../model/remote.ts";
import { sha256Of } from "../../system/checksum.ts";
import { download, whyUnreachable } from "../../system/download.ts";
import type { MeaningFolder } from "./folder.ts";
import { RUNTIME_PACKAGES, runtimePackage, type Source, type Wanted } from "./sources.ts";

const MEGABYTE = 1_000_000;
const NETWORK_ADVICE =
  "HTTPS_PROXY names a proxy, HF_ENDPOINT and npm_config_registry name mirrors, and --model takes a folder.";

export interface Installer {
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  onProgress?(text: string): void;
}

/** Fills the folder's stage with the model and its runtime. What is installed or staged already is not fetched again. */
export async function stage(
  installer: Installer,
  source: Source,
  folder: MeaningFolder,
): Promise<Installation> {
  const { staged } = folder;
  await mkdir(staged.path, { recursive: true, mode: 0o700 });
  // An earlier attempt may have been at another model.
  for (const name of [...Object.values(MODEL_FILES), ...WEIGHT_FILES])
    if (!source.files.some(({ path }) => path === `model/${name}`))
      await rm(join(staged.model, name), { force: true });

  const files: Installation["files"] = {};
  for (const wanted of source.files) files[wanted.path] = await obtain(installer, wanted, folder);
  const runtime = (await copyRuntime(folder)) ?? (await fetchRuntime(installer, source, folder));
  return { model: source.model, revision: source.revision, files: { ...files, ...runtime } };
}

/** Returns the file's SHA-256. */
async function obtain(installer: Installer, wanted: Wanted, folder: MeaningFolder): Promise<string> {
  const { path, from, sha256 } = wanted;
  const target = join(folder.staged.path, path);
  if (sha256 && (await sha256Of(target)) === sha256) return sha256;
  if (sha256 && (await copyIfSound(join(folder.path, path), target, sha256))) return sha256;

  await mkdir(dirname(target), { recursive: true });
  if ("file" in from) await copyFile(from.file, target);
  else await fetchFile(installer, from.url, target);
  const actual = await sha256Of(target);
  if (actual && actual === (sha256 ?? actual)) return actual;
  await rm(target, { force: true });
  const origin = "file" in from ? from.file : withoutCredentials(from.url);
  throw new WikiSkillError(
    "refused",
    `${origin} is not the file that was pinned: its SHA-256 is ${actual}, not ${sha256}.`,
  );
}

function fetchFile({ signal, onProgress }: Installer, url: string, target: string): Promise<void> {
  const report = (bytes: number, total: number): void => {
    const done = Math.round(bytes / MEGABYTE);
    const all = Math.round(total / MEGABYTE);
    const fetching = `Fetching ${basename(target)}`;
    if (all > 0) onProgress?.(`${fetching} ${progressBar(done, all)} MB`);
    else onProgress?.(done > 0 ? `${fetching} ${done} MB` : fetching);
  };
  return download(url, target, { signal, onProgress: report }).catch((error: unknown) => {
    throw new WikiSkillError(
      "remote-unreachable",
      `Cannot fetch ${withoutCredentials(url)}: ${whyUnreachable(error)}. ${NETWORK_ADVICE}`,
    );
  });
}

async function copyIfSound(from: string, to: string, sha256: string): Promise<boolean> {
  if ((await sha256Of(from)) !== sha256) return false;
  await mkdir(dirname(to), { recursive: true });
  await copyFile(from, to);
  return true;
}

/** Undefined unless the installed runtime is whole. */
async function copyRuntime(folder: MeaningFolder): Promise<Installation["files"] | undefined> {
  const { staged } = folder;
  const files = Object.entries(folder.installed()?.files ?? {}).filter(([path]) =>
    path.startsWith("runtime/"),
  );
  for (const [path, sha256] of files)
    if (!(await copyIfSound(join(folder.path, path), join(staged.path, path), sha256))) return undefined;
  return files.length > 0 ? Object.fromEntries(files) : undefined;
}

/** Of each package, only its code and this platform's library are kept. No install script runs. */
async function fetchRuntime(
  installer: Installer,
  source: Source,
  folder: MeaningFolder,
): Promise<Installation["files"]> {
  const { staged } = folder;
  const isNeeded = (name: string): boolean =>
    /^(package\.json|dist\/.*\.js(on)?)$/.test(name) ||
    name.startsWith(`bin/napi-v6/${process.platform}/${process.arch}/`);
  const files: Installation["files"] = {};
  for (const [name, sha256] of Object.entries(RUNTIME_PACKAGES)) {
    const archive = runtimePackage(name, sha256, source, installer.env);
    await obtain(installer, archive, folder);
    installer.onProgress?.(`Unpacking ${archive.path}`);
    const place = `runtime/node_modules/${name}`;
    const cwd = join(staged.path, place);
    const inPackage = (entry: string): string => entry.replace(/^package\//, "");
    const unpacked: string[] = [];
    await mkdir(cwd, { recursive: true });
    await extract({
      file: join(staged.path, archive.path),
      cwd,
      strip: 1,
      strict: true,
      preserveOwner: false,
      filter: (entry) => isNeeded(inPackage(entry)),
      onReadEntry: ({ path }) => unpacked.push(`${place}/${inPackage(path)}`),
    });
    for (const path of unpacked.sort()) files[path] = (await sha256Of(join(staged.path, path))) ?? "";
  }
  return files;
}
