import type { Correction } from "../../model/records.ts";

type Envelope = "format" | "id" | "at" | "writer" | "host" | "reason";
type WithoutEnvelope<Kind> = Kind extends Correction ? Omit<Kind, Envelope> : never;

/** The records that a correction comes to, still without their writer, time and reason, and what to say of it. */
export interface Planned {
  records: WithoutEnvelope<Correction>[];
  note: string;
}

export function recordIds(records: readonly { id: string }[]): string[] {
  return records.map(({ id }) => id);
}
