import { differences } from "../../git/objects.ts";
import { readRefs } from "../../git/refs.ts";
import { ENTRY_FOLDERS } from "../../model/layout.ts";
import { withoutCredentials } from "../../model/remote.ts";
import { isOftenHarmful } from "../../model/usage.ts";
import type { Held } from "../../rules/skills/intents.ts";
import { REFS } from "../../store/records/branches.ts";
import { votedPatterns } from "../lessons/votes.ts";
import type { Needs } from "../machine/machine.ts";
import { installedSkills } from "../machine/skill-dirs.ts";
import { warningsOf } from "../machine/warnings.ts";
import { type ReviewerStatus, reviewerStatus } from "../reflection/spending.ts";

export interface Status {
  ok: true;
  root: string;
  repo: string;
  remote?: string;
  records: number;
  patterns: number;
  /** Records that are not committed yet, or that wait to be pushed. */
  pending: number;
  /** Records that stay on this machine. */
  local: number;
  vanished: number;
  lastSync?: string;
  installed: string[];
  withheld: Held[];
  /** Patterns that are often voted harmful. */
  flagged: string[];
  reviewer: ReviewerStatus;
  warnings: string[];
}

export async function status(
  machine: Needs<"options" | "settings" | "knowledge" | "state" | "store">,
): Promise<Status> {
  const { store } = machine;
  const trouble = await machine.store.committer.commit();
  const view = await machine.knowledge.read();
  const { remote } = machine.settings();
  const { succeededAt, withheld } = await machine.state.sync.read();
  const [synced, shared] = await readRefs(store.repo, REFS.synced, REFS.shared);
  const unpushed = (await differences(store.repo, synced, shared, ENTRY_FOLDERS)).filter(
    ({ after }) => after,
  );
  return {
    ok: true,
    root: store.root,
    repo: store.repo.dir,
    remote: remote && withoutCredentials(remote),
    records: view.catalog.statistics.totals.records,
    patterns: (await machine.knowledge.library("all")).cards.length,
    pending: view.uncommitted + unpushed.length,
    local: view.catalog.statistics.totals.local,
    vanished: view.vanished,
    lastSync: succeededAt,
    installed: [...new Set((await installedSkills(machine)).map(({ name }) => name))],
    withheld,
    flagged: (await votedPatterns(machine)).filter(isOftenHarmful).map(({ id }) => id),
    reviewer: await reviewerStatus(machine),
    warnings: [...(await warningsOf(machine)), ...(trouble ? [trouble] : [])],
  };
}
