import { useEffect, useState } from "preact/hooks";
import { t } from "./preferences.ts";

export type Query = Record<string, string>;

export interface Answer<Data> {
  data?: Data;
  error?: Error;
  retry(): void;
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
  history.replaceState(null, "", href(view, { ...query, page: "", ...changes }));
  dispatchEvent(new Event("hashchange"));
}

export async function request<Data>(route: string, body?: object, signal?: AbortSignal): Promise<Data> {
  const response = await fetch(`api/${route}`, {
    signal,
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  }).catch(() => {
    throw new Error(t("unreachable"));
  });
  const reply = await response.json();
  if (!response.ok)
    throw new Error(response.status === 503 ? `${reply.error} ${t("tryDoctor")}` : reply.error);
  return reply;
}

/** The last answer stays on screen until the next has come, so that typing does not flicker. */
export function useAnswer<Data>(route: string, query: Query = {}, body?: object): Answer<Data> {
  const [answer, setAnswer] = useState<Omit<Answer<Data>, "retry">>({});
  const [attempt, setAttempt] = useState(0);
  const address = `${route}?${new URLSearchParams(query)}`;
  const sent = JSON.stringify(body);
  const retry = (): void => setAttempt((made) => made + 1);
  useEffect(() => {
    const overtaken = new AbortController();
    const settle = (next: typeof answer): void => void (overtaken.signal.aborted || setAnswer(next));
    request<Data>(address, body, overtaken.signal).then(
      (data) => settle({ data }),
      (error: Error) => settle({ error }),
    );
    document.addEventListener("visibilitychange", retry, overtaken);
    return () => overtaken.abort();
  }, [address, sent, attempt]);
  return { ...answer, retry };
}
