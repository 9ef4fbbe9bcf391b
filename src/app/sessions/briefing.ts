import { codeOf, messageOf } from "../../model/errors.ts";
import { oneLine } from "../../model/text.ts";
import { statusNote } from "../../rules/session/brief.ts";
import { brief } from "../lessons/read.ts";
import type { Caller } from "../machine/caller.ts";
import type { SessionHost } from "./session-host.ts";

/** The lessons now in force, and whatever the user should know. A control group gets only the latter. */
export async function composeBriefing(
  host: SessionHost,
  caller: Caller,
  withLessons: boolean,
): Promise<string> {
  const read = async (): Promise<{ text: string; warnings: string[] }> => {
    const playbook = await tendPlaybook(host, caller).catch(messageOf);
    const { text, warnings } = await brief(host.machine, caller);
    return { text: withLessons ? text : "", warnings: [...warnings, ...(playbook ? [playbook] : [])] };
  };
  const { text, warnings } = await read().catch((error: unknown) => {
    // A busy store will answer the next event, and the briefing stays owed until then.
    if (codeOf(error) === "busy") throw error;
    host.log.write(`No briefing: ${messageOf(error)}`);
    return { text: "", warnings: [unreadable(messageOf(error))] };
  });
  return [text, statusNote([...host.notices, ...warnings].map(oneLine))].filter(Boolean).join("\n");
}

/** For a prompt that cannot wait any longer. */
export function briefingWhileLoading(): string {
  return statusNote([unreadable("The store is still loading; wikiskill_search will reach it.")]);
}

/** Returns what is wrong with the playbook, if anything is. */
export async function tendPlaybook(
  { machine, settings }: SessionHost,
  caller: Caller,
): Promise<string | undefined> {
  if (!settings.playbookPath) return undefined;
  return (await import("../lessons/playbook.ts")).tendPlaybook(machine, caller);
}

function unreadable(cause: string): string {
  return `The lessons cannot be read, which does not mean that there are none. ${cause}`;
}
