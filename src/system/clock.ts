import { setTimeout as sleep } from "node:timers/promises";
import { DAY_MS } from "../model/durations.ts";
import { dayOf } from "../model/ids.ts";

export function daysAgo(days: number): string {
  return new Date(Date.now() - days * DAY_MS).toISOString();
}

export function today(): string {
  return dayOf(new Date().toISOString());
}

/** Resolves to undefined when the time is up, and leaves no timer behind. */
export async function within<Result>(ms: number, work: Promise<Result>): Promise<Result | undefined> {
  const done = new AbortController();
  return Promise.race([work, sleep(ms, undefined, { signal: done.signal })]).finally(() => done.abort());
}
