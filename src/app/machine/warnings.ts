import { DAY_MS } from "../../model/durations.ts";
import { idInPath } from "../../model/entries.ts";
import { count } from "../../model/text.ts";
import { UPGRADE_ADVICE } from "../../model/version.ts";
import type { RefusedFile } from "../../store/sync/send.ts";
import type { Needs } from "./machine.ts";

/** Why what this machine knows may be stale or incomplete. */
export async function warningsOf(
  machine: Needs<"options" | "settings" | "knowledge" | "state">,
): Promise<string[]> {
  const [view, { remote = machine.options.remote }, { succeededAt, failure, refused }] = await Promise.all([
    machine.knowledge.read(),
    machine.settings(),
    machine.state.sync.read(),
  ]);
  const { problem } = machine.settings().reviewEnabled ? await machine.state.reviews.state.read() : {};
  const isStale = succeededAt !== undefined && Date.now() - Date.parse(succeededAt) > DAY_MS;
  const newer = view.skipped.filter((file) => file.newer).length;
  const bad = view.skipped.length - newer;
  return [
    remote && !succeededAt && "The team's lessons have not been fetched yet. Run `wikiskill sync`.",
    remote &&
      succeededAt &&
      (failure || isStale) &&
      `The team's lessons are as of ${succeededAt}. Run \`wikiskill sync\`.`,
    remote && failure && `The last sync failed: ${failure}`,
    view.vanished > 0 &&
      `${count(view.vanished, "record")} vanished from the remote and ${view.vanished === 1 ? "is" : "are"} kept here. ` +
        "Run `wikiskill sync --restore` or `wikiskill sync --accept`.",
    refusedWarning(refused),
    problem,
    newer > 0 &&
      `${count(newer, "record")} in a newer format cannot be read, and ${newer === 1 ? "is" : "are"} kept for a newer WikiSkill. ${UPGRADE_ADVICE}`,
    bad > 0 && `${count(bad, "file")} cannot be read; \`wikiskill doctor\` names them.`,
  ].filter((warning): warning is string => Boolean(warning));
}

const REFUSED_NAMED = 5;

export function refusedWarning(refused: readonly RefusedFile[]): string | undefined {
  const [first] = refused;
  const ids = refused.slice(0, REFUSED_NAMED).map(({ path }) => idInPath(path));
  return (
    first &&
    `Set aside, while the rest syncs: ${count(refused.length, "record")} (${ids.join(", ")}). ${first.reason}`
  );
}
