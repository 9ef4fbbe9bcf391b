import { setTimeout as sleep } from "node:timers/promises";
import type { Repo } from "../../git/run.ts";
import { livesLong, type ProcessKind } from "../../model/process-kind.ts";
import type { Settings } from "../../model/settings.ts";
import { Projects } from "../../store/projects.ts";
import { State } from "../../store/state.ts";
import { Store } from "../../store/store.ts";
import { startIndexing } from "../../system/background.ts";
import { defaultRoot, expandPath } from "../../system/environment.ts";
import { isLocked } from "../../system/lock.ts";
import { runInWorker } from "../../system/worker.ts";
import { Identity } from "./identity.ts";
import { Knowledge } from "./knowledge.ts";
import type { MachineOptions } from "./options.ts";
import { SharingGate } from "./sharing.ts";

const INDEX_POLL_MS = 50;

/** One machine, as operations see it. A host opens one and keeps it for as long as it runs. */
export interface Machine {
  kind: ProcessKind;
  options: MachineOptions;
  /** The machine's settings, with the host's own on top. */
  settings(): Settings;
  identity: Identity;
  sharing: SharingGate;
  knowledge: Knowledge;
  repo: Repo;
  state: State;
  store: Store;
  progress(text: string): void;
}

/** The parts of the machine that an operation uses. It cannot reach any other. */
export type Needs<Part extends keyof Machine> = Pick<Machine, Part>;

/** Touches no file: the store is created when it is first used. */
export function openMachine(options: MachineOptions): Machine {
  const root = options.root ? expandPath(options.root, options.env) : defaultRoot(options.env);
  const { kind = "command" } = options;
  const store = new Store(root, { ...options, kind, delegate: indexerFor(kind, options, root) });
  return machineOn({ kind, store, state: new State(root, options.signal) }, options);
}

/** The same open store, for a caller whose environment is not this process's. */
export function withEnvironment(machine: Machine, env: NodeJS.ProcessEnv): Machine {
  return machineOn(machine, { ...machine.options, env });
}

function machineOn(
  { kind, store, state }: Needs<"kind" | "store" | "state">,
  options: MachineOptions,
): Machine {
  const settings = (): Settings => {
    const stored = state.settings.readNow();
    return options.overrides ? { ...stored, ...options.overrides } : stored;
  };
  const identity = new Identity(options.env, store.repo, new Projects(state.projects, options.env), settings);
  return {
    kind,
    options,
    settings,
    identity,
    sharing: new SharingGate({ options, settings, identity, state, store }),
    knowledge: new Knowledge({ settings, identity, state, store }),
    repo: store.repo,
    state,
    store,
    progress: (text) => options.onProgress?.(text),
  };
}

/** Who builds a large index. With none, this process does. */
function indexerFor(
  kind: ProcessKind,
  options: MachineOptions,
  root: string,
): (() => Promise<unknown>) | undefined {
  if (livesLong(kind)) return () => handToWorker(options, root, "index").catch(() => {});
  if (kind !== "hook") return undefined;
  return async () => {
    if (!isLocked(root, "index")) await startIndexing(root, options);
    while (isLocked(root, "index")) await sleep(INDEX_POLL_MS);
  };
}

/** Has a child process do heavy work, so that a long-lived host neither stalls nor grows. */
export function handToWorker<Answer>(
  options: MachineOptions,
  root: string,
  task: "sync" | "index",
): Promise<Answer> {
  const { packageDir, overrides, remote } = options;
  return runInWorker({ task, packageDir, overrides, remote, root }, options);
}
