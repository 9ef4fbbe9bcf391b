import type { ProcessKind } from "../../model/process-kind.ts";
import type { Preferences } from "../../model/settings.ts";

export interface MachineOptions {
  /** A command, unless it says otherwise. */
  kind?: ProcessKind;
  env: NodeJS.ProcessEnv;
  /** The folder of the installed package, which holds the action's bundle. */
  packageDir: string;
  /** For the Action, which is copied out of the package. */
  probeFile?: string;
  root?: string;
  /** A host's own settings, which win over the machine's. */
  overrides?: Partial<Preferences>;
  /** The repository that a host is set to join. Its records are meant for the team even before that has worked. */
  remote?: string;
  onWrite?: () => void;
  signal?: AbortSignal;
  onProgress?: (text: string) => void;
}
