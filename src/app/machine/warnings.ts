import { DAY_MS } from "../../model/durations.ts";
import { idInPath } from "../../model/entries.ts";
import type { Message } from "../../model/message.ts";
import { message, quoting } from "../../model/message.ts";
import { count } from "../../model/text.ts";
import { UPGRADE_ADVICE } from "../../model/version.ts";
import type { RefusedFile } from "../../store/sync/send.ts";
import type { Needs } from "./machine.ts";

/** Why what this machine knows may be stale or incomplete. */
export async function warningsOf(
  machine: Needs<"options" | "settings" | "knowledge" | "state">,
): Promise<string[]> {
  return (await noticesOf(machine)).map(({ text }) => text);
}

export async function noticesOf(
  machine: Needs<"options" | "settings" | "knowledge" | "state">,
): Promise<Message[]> {
  const [view, { remote = machine.options.remote }, { succeededAt, failure, refused }] = await Promise.all([
    machine.knowledge.read(),
    machine.settings(),
    machine.state.sync.read(),
  ]);
  const { problem } = machine.settings().reviewEnabled ? await machine.state.reflections.state.read() : {};
  const isStale = succeededAt !== undefined && Date.now() - Date.parse(succeededAt) > DAY_MS;
  const newer = view.skipped.filter((file) => file.newer).length;
  const bad = view.skipped.length - newer;
  const setAside = refusedWarning(refused);

  const notices: Message[] = [];
  if (remote && !succeededAt)
    notices.push(
      message("not-fetched", "The team's lessons have not been fetched yet. Run `wikiskill sync`."),
    );
  if (remote && succeededAt && (failure || isStale))
    notices.push(
      message("as-of", `The team's lessons are as of ${succeededAt}. Run \`wikiskill sync\`.`, succeededAt),
    );
  if (remote && failure) notices.push(quoting("sync-failed", `The last sync failed: ${failure}`));
  if (view.vanished > 0) {
    const kept = `${count(view.vanished, "record")} vanished from the remote and ${view.vanished === 1 ? "is" : "are"} kept here.`;
    notices.push(
      message(
        "vanished",
        `${kept} Run \`wikiskill sync --restore\` or \`wikiskill sync --accept\`.`,
        view.vanished,
      ),
    );
  }
  if (setAside) notices.push(quoting("set-aside", setAside, refused.length));
  if (problem) notices.push(quoting("reviewer-failed", problem));
  if (newer > 0) {
    const kept = `${count(newer, "record")} in a newer format cannot be read, and ${newer === 1 ? "is" : "are"} kept for a newer WikiSkill.`;
    notices.push(message("newer-records", `${kept} ${UPGRADE_ADVICE}`, newer));
  }
  if (bad > 0)
    notices.push(
      message(
        "unreadable-files",
        `${count(bad, "file")} cannot be read; \`wikiskill doctor\` names them.`,
        bad,
      ),
    );
  return notices;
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
