import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { t } from "./preferences.ts";
import { onRefresh, refresh, request } from "./server.ts";
import { Prose } from "./text.tsx";

const POLL_MS = 4000;

/** Says when the page has gone out of date. It does not redraw by itself, since someone may be reading or typing. */
export function News(): JSX.Element {
  const [news, setNews] = useState<"changed" | "unreachable">();
  useEffect(() => {
    const closed = new AbortController();
    let shown: string | undefined;
    const look = async (): Promise<void> => {
      if (document.hidden) return;
      const answer = await request<{ version: string }>("version").catch(() => undefined);
      shown ??= answer?.version;
      if (answer) setNews(answer.version === shown ? undefined : "changed");
      else setNews("unreachable");
    };
    const startAgain = (): void => {
      shown = undefined;
      void look();
    };
    onRefresh(startAgain, closed.signal);
    startAgain();
    const timer = setInterval(look, POLL_MS);
    return () => {
      closed.abort();
      clearInterval(timer);
    };
  }, []);
  return (
    <div aria-live="polite">
      {news && (
        <p class="news">
          <span class="grow">
            <Prose text={t(news === "changed" ? "changed" : "outOfTouch")} />
          </span>
          <button type="button" class="small" onClick={refresh}>
            {t("refresh")}
          </button>
        </p>
      )}
    </div>
  );
}
