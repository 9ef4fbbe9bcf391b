import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { WikiSkillError } from "../../model/errors.ts";
import { progressBar } from "../../model/progress-bar.ts";
import { oneLine } from "../../model/text.ts";
import { MeaningFolder } from "../../store/meaning/folder.ts";
import { stage } from "../../store/meaning/install.ts";
import { type Source, sourceOf } from "../../store/meaning/sources.ts";
import { namesIn } from "../../system/disk.ts";
import { run } from "../../system/process.ts";
import type { Needs } from "../machine/machine.ts";
import { askService, isServiceAlive, PATIENCE_MS, SERVICE_LOCK, SERVICE_SCRIPT, wakeService } from "./ask.ts";
import { type MeaningStatus, meaningStatus, SWITCH_LOCK } from "./status.ts";

const ASK_AGAIN_MS = 250;
const START_AGAIN_MS = 20_000;
const MOST_STARTS = 4;

type Switcher = Needs<"options" | "progress" | "knowledge" | "state" | "store">;

/** Returns once the model and its index are ready. If it fails, the model that was on stays on. */
export async function meaningOn(machine: Switcher, named?: string): Promise<MeaningStatus> {
  const folder = MeaningFolder.in(machine.state.root);
  const source = await sourceOf(named, folder.installed(), machine.options.env);
  await machine.store.create();
  await machine.state.withLock(SWITCH_LOCK, async () => {
    if (!(await isInstalled(source, folder))) {
      const installation = await stage(machine.options, source, folder);
      await tryOut(machine, source, folder.staged);
      await whileStopped(machine, folder, () => folder.switchOn(installation));
    }
    if (folder.trouble()) await folder.forgetStart();
  });
  await waitForIndex(machine, folder);
  return meaningStatus(machine);
}

/** Deletes the model, its runtime and the vectors. */
export async function meaningOff(machine: Needs<"knowledge" | "state">): Promise<MeaningStatus> {
  const folder = MeaningFolder.in(machine.state.root);
  if ((await namesIn(folder.path)).length > 0) {
    await machine.state.withLock(SWITCH_LOCK, () => whileStopped(machine, folder, () => folder.erase()));
  }
  return meaningStatus(machine);
}

async function isInstalled({ model, files }: Source, folder: MeaningFolder): Promise<boolean> {
  const installed = folder.installed();
  const isSame =
    installed?.model === model && files.every(({ path, sha256 }) => installed.files[path] === sha256);
  return isSame && (await folder.damage()) === undefined;
}

/** In another process, since native code may crash, and Windows cannot move a library that is loaded. */
async function tryOut(
  { options, progress }: Switcher,
  { model }: Source,
  staged: MeaningFolder,
): Promise<void> {
  progress("Trying the model");
  const script = join(options.packageDir, "dist", SERVICE_SCRIPT);
  const { code, stderr } = await run(process.execPath, [script, "try", staged.path], options);
  if (code === 0) return;
  await staged.erase();
  const reason = oneLine(stderr) || "its runtime crashed";
  throw new WikiSkillError("refused", `${model} does not run here, so nothing was changed: ${reason}`);
}

/** Switches meaning off, so that nobody starts another service, and does `work` once the running one has ended. */
async function whileStopped(
  { state }: Needs<"state">,
  folder: MeaningFolder,
  work: () => Promise<void>,
): Promise<void> {
  await folder.switchOff();
  await askService(folder, { kind: "stop" }, PATIENCE_MS.search);
  await state.withLock(SERVICE_LOCK, work);
}

async function waitForIndex(machine: Switcher, folder: MeaningFolder): Promise<void> {
  const starts: number[] = [];
  for (;;) {
    const answer = await askService(folder, { kind: "progress" }, PATIENCE_MS.search);
    if (answer && answer.indexed === answer.lessons) return;
    machine.progress(
      answer ? `Indexing ${progressBar(answer.indexed, answer.lessons)} lessons` : "Loading the model",
    );

    const trouble = folder.trouble();
    if (trouble)
      throw new WikiSkillError("run-failed", `The model cannot be used, so words answer. ${trouble.reason}`);
    const isDue = !isServiceAlive(machine) && Date.now() - (starts.at(-1) ?? 0) > START_AGAIN_MS;
    if (isDue && (starts.length === MOST_STARTS || !wakeService(machine)))
      throw new WikiSkillError(
        "run-failed",
        "The process that holds the model keeps ending. It needs about 400 MB of memory.",
      );
    if (isDue) starts.push(Date.now());
    await sleep(ASK_AGAIN_MS, undefined, { signal: machine.options.signal });
  }
}
