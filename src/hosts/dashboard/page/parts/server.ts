import { useEffect, useState } from "preact/hooks";

export type Query = Record<string, string>;

export interface Answer<Data> {
  data?: Data;
  error?: Error;
}

/** What the server answered in place of data. */
export class Refusal extends Error {
  readonly code: string;
  /** The fault is the store's, not the request's. */
  readonly isOfTheStore: boolean;

  constructor(message: string, code: string, isOfTheStore = false) {
    super(message);
    this.code = code;
    this.isOfTheStore = isOfTheStore;
  }
}

const TOKEN = "wikiskill.token";
const REFRESH = "wikiskill-refresh";

/** Moves the token from the address to the browser's storage, so that no link or bookmark holds it. */
export function putTokenAway(): void {
  const [, token] = /^\/([0-9a-f]{32})\/$/.exec(location.pathname) ?? [];
  if (!token) return;
  localStorage.setItem(TOKEN, token);
  history.replaceState(null, "", `/${location.hash}`);
}

/** Has everything on the page ask again. */
export function refresh(): void {
  dispatchEvent(new Event(REFRESH));
}

export function onRefresh(listener: () => void, signal: AbortSignal): void {
  addEventListener(REFRESH, listener, { signal });
}

/** The address after `#`, which holds all of the page's state, so that links and the Back button work. */
export function currentRoute(): { view: string; query: Query } {
  const [view, query] = location.hash.slice(2).split("?");
  return { view: view || "overview", query: Object.fromEntries(new URLSearchParams(query)) };
}

export function href(view: string, query: Query = {}): string {
  const text = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value)));
  return `#/${view}${text && `?${text}`}`;
}

/** Changes a filter, without a step in the history for each key. */
export function refine(changes: Query): void {
  const { view, query } = currentRoute();
  history.replaceState(history.state, "", href(view, { ...query, page: "", ...changes }));
  dispatchEvent(new Event("hashchange"));
}

export async function request<Data>(route: string, body?: object, signal?: AbortSignal): Promise<Data> {
  const response = await fetch(`api/${route}`, {
    signal,
    headers: { "x-wikiskill-token": localStorage.getItem(TOKEN) ?? "" },
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  }).catch(() => {
    throw new Refusal("", "unreachable");
  });
  const reply = await response.json();
  if (!response.ok) throw new Refusal(reply.error, reply.code ?? "", response.status === 503);
  return reply;
}

/** The last answer stays on screen until the next has come, so that typing does not flicker. */
export function useAnswer<Data>(route: string, query: Query = {}, body?: object): Answer<Data> {
  const [answer, setAnswer] = useState<Answer<Data>>({});
  const [attempt, setAttempt] = useState(0);
  const address = `${route}?${new URLSearchParams(query)}`;
  const sent = JSON.stringify(body);
  useEffect(() => {
    const overtaken = new AbortController();
    const settle = (next: Answer<Data>): void => {
      if (!overtaken.signal.aborted) setAnswer(next);
    };
    request<Data>(address, body, overtaken.signal).then(
      (data) => settle({ data }),
      (error: Error) => settle({ error }),
    );
    onRefresh(() => setAttempt((made) => made + 1), overtaken.signal);
    return () => overtaken.abort();
  }, [address, sent, attempt]);
  return answer;
}
