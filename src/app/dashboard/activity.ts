import * as z from "zod";
import { fieldsOf, itemsOf } from "../../model/collections.ts";
import type { Claim } from "../../model/guard.ts";
import { type ActivityEvent, activityEvent } from "../../model/learning.ts";
import type { Message } from "../../model/message.ts";
import { message, quoting } from "../../model/message.ts";
import { compareText } from "../../model/text.ts";
import { VERSION } from "../../model/version.ts";
import { liveClaims } from "../../rules/guard/claims.ts";
import type { Needs } from "../machine/machine.ts";
import { status } from "../maintenance/status.ts";
import { type Paged, paged, pageNumber } from "./paging.ts";

const MOST_EVENTS = 2000;

export const activityQuery = z.object({
  kind: activityEvent.shape.kind.or(z.literal("")).default(""),
  page: pageNumber,
});

export interface Activity {
  events: Paged<ActivityEvent & { said: Message }>;
  claims: Claim[];
  technical: Record<string, unknown>;
}

export async function activity(
  machine: Needs<"options" | "settings" | "knowledge" | "state" | "store">,
  { kind, page }: z.output<typeof activityQuery>,
): Promise<Activity> {
  const events = [
    ...(await machine.state.activity.latest(MOST_EVENTS)),
    ...(await machine.state.guardLog.latest(MOST_EVENTS, ({ isRoutine }) => !isRoutine)),
  ]
    .filter((event) => !kind || event.kind === kind)
    .sort((a, b) => compareText(b.at, a.at));
  const { root, remote, lastSync, records, pending, local, vanished } = await status(machine);
  return {
    events: paged(events, page, (event) => ({ ...event, said: messageAbout(event) })),
    claims: liveClaims(await machine.state.claims.read(), new Date().toISOString()),
    technical: {
      version: VERSION,
      node: process.version,
      root,
      remote,
      lastSync,
      records,
      pending,
      local,
      vanished,
    },
  };
}

function messageAbout({ kind, ok, text, details }: ActivityEvent): Message {
  if (kind === "guard") return quoting(ok ? "guard-allowed" : "guard-refused", text);
  if (!ok) return quoting(kind === "sync" ? "sync-failed" : "failed", text);
  if (kind !== "sync") return quoting(kind === "claim" ? "claimed" : "reviewed", text);
  const { shared, reason, pulled, pushed, installed, withdrawn, withheld } = fieldsOf(details);
  if (typeof shared === "number") return message("shared", text, shared, String(reason));
  return message(
    "synced",
    text,
    Number(pulled),
    Number(pushed),
    ...[installed, withdrawn, withheld].map((skills) => itemsOf(skills).length),
  );
}
