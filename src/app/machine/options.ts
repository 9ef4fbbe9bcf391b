import type { Preferences } from "../../model/settings.ts";
import type { CommitHabits } from "../../store/records/committer.ts";

export interface MachineOptions extends CommitHabits {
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
  /** It lives for one hook event, so it leaves indexing to a process that outlives it. */
  isHurried?: boolean;
  onWrite?: () => void;
  signal?: AbortSignal;
  onProgress?: (text: string) => void;
}
