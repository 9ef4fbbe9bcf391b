import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { holdFocus } from "./place.ts";
import { type Phrase, t } from "./preferences.ts";
import { onRefresh, Refusal, refresh, request } from "./server.ts";
import { Fault, Prose } from "./text.tsx";

const POLL_MS = 4000;

/** A correction that has just been made, and the request that names its records. */
interface Done {
  label: Phrase;
  undoing?: object;
}

let showDone = (_: Done): void => {};

export function announce(done: Done): void {
  showDone(done);
}

/** What has just happened, in a corner of the page. */
export function News(): JSX.Element {
  return (
    <div class="corner" aria-live="polite">
      <Confirmation />
      <Staleness />
    </div>
  );
}

function Confirmation(): JSX.Element | null {
  const [done, setDone] = useState<Done | Error>();
  showDone = setDone;
  if (!done) return null;
  const undo = async (undoing: object): Promise<void> => {
    await request("correct", { ...undoing, action: "undo", reason: t("undoneAtOnce") });
    setDone({ label: "doUndo" });
    refresh();
  };
  const { label, undoing } = done instanceof Error ? { label: undefined, undoing: undefined } : done;
  return (
    <p
      class="news done"
      role="status"
      onFocusIn={({ target }) => target instanceof Element && holdFocus(target)}
    >
      <span class="grow">
        {label && t("applied", t(label))}
        {done instanceof Error && <Fault error={done} />}
      </span>
      {undoing && (
        <button type="button" class="small" onClick={() => undo(undoing).catch(setDone)}>
          {t("takeBack")}
        </button>
      )}
      <button type="button" class="small" onClick={() => setDone(undefined)}>
        {t("close")}
      </button>
    </p>
  );
}

/** Says when the page has gone out of date. It does not redraw by itself, since someone may be reading or typing. */
function Staleness(): JSX.Element | null {
  const [news, setNews] = useState<"changed" | Error>();
  useEffect(() => {
    const closed = new AbortController();
    let shown: string | undefined;
    const look = async (): Promise<void> => {
      if (document.hidden) return;
      const { version } = await request<{ version: string }>("version");
      shown ??= version;
      setNews(version === shown ? undefined : "changed");
    };
    const poll = (): void => void look().catch(setNews);
    const startAgain = (): void => {
      shown = undefined;
      poll();
    };
    onRefresh(startAgain, closed.signal);
    startAgain();
    const timer = setInterval(poll, POLL_MS);
    return () => {
      closed.abort();
      clearInterval(timer);
    };
  }, []);
  if (!news) return null;
  const hasAnswered = news instanceof Refusal && news.code !== "unreachable";
  return (
    <p class="news">
      <span class="grow">
        {hasAnswered ? (
          <Fault error={news} />
        ) : (
          <Prose text={t(news === "changed" ? "changed" : "outOfTouch")} />
        )}
      </span>
      <button type="button" class="small" onClick={refresh}>
        {t("refresh")}
      </button>
    </p>
  );
}
