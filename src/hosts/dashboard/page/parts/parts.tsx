import type { ComponentChildren, JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { Paged } from "../../../../app/dashboard/paging.ts";
import { isPhrase, type Phrase, relativeTime, t } from "./preferences.ts";
import { type Answer, currentRoute, href, refine, refresh } from "./server.ts";
import { Fault, Prose } from "./text.tsx";

const TONES: Record<string, RegExp> = {
  good: /^(installed|published|active|accepted|better|merged|working|helps)$/,
  warn: /^(proposal|proposed|opened|withheld|stale|idle|deferred|incomplete|unproven|void|update|disputed|expired|isLocal|waitingAgent|pushed|removal|purge|rules|staleLesson|outdatedSkill)$/,
  bad: /^(rejected|worse|flagged|trouble|reverted|retract|harmful|failed|rolled-back|does not help)$/,
};

export function Badge({ of, tone }: { of: string; tone?: string }): JSX.Element {
  return (
    <span class={`badge ${tone ?? Object.keys(TONES).find((key) => TONES[key]?.test(of)) ?? ""}`}>
      {isPhrase(of) ? t(of) : of}
    </span>
  );
}

/** A view's heading, which also names its tab. */
export function Heading({ title, children }: { title: string; children?: ComponentChildren }): JSX.Element {
  useEffect(() => {
    document.title = `${title} · WikiSkill`;
  }, [title]);
  return <h1>{children ?? title}</h1>;
}

export function OutsideLink({ url, text }: { url: string; text: string }): JSX.Element {
  return (
    <a href={url} target="_blank" rel="noreferrer">
      {text} ↗
    </a>
  );
}

export function Figures({ of }: { of: [name: Phrase, value: number][] }): JSX.Element {
  return (
    <dl class="figures">
      {of.map(([name, value]) => (
        <div key={name}>
          <dt>{t(name)}</dt>
          <dd>{value.toLocaleString()}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Empty({ text }: { text: string }): JSX.Element {
  return (
    <p class="empty">
      <Prose text={text} />
    </p>
  );
}

export function Time({ at }: { at: string }): JSX.Element {
  return (
    <time dateTime={at} title={at}>
      {at.startsWith("1970") ? "–" : relativeTime(at)}
    </time>
  );
}

export function Card({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <section class="card" aria-label={title} tabIndex={-1}>
      <header>
        <h2>{title}</h2>
        {aside && <span class="quiet">{aside}</span>}
      </header>
      {children}
    </section>
  );
}

export function Loaded<Data>({
  answer,
  children,
}: {
  answer: Answer<Data>;
  children: (data: Data) => ComponentChildren;
}): JSX.Element {
  if (answer.data !== undefined) return <>{children(answer.data)}</>;
  if (!answer.error)
    return (
      <p class="empty loading" role="status">
        {t("loading")}
      </p>
    );
  return (
    <div class="card problem" role="alert">
      <h2>{t("unavailable")}</h2>
      <p>
        <Fault error={answer.error} />
      </p>
      <button type="button" onClick={refresh}>
        {t("retry")}
      </button>
    </div>
  );
}

/** The next page is read from its first row, by eye and by keyboard. */
function goToFirstRow({ currentTarget }: { currentTarget: Element }): void {
  const card = currentTarget.closest("section");
  card?.focus({ preventScroll: true });
  card?.scrollIntoView();
}

export function Pager({ of: { page, pages } }: { of: Paged<unknown> }): JSX.Element | null {
  const { view, query } = currentRoute();
  const step = (to: number, label: Phrase): JSX.Element =>
    to < 1 || to > pages ? (
      <span />
    ) : (
      <a href={href(view, { ...query, page: String(to) })} onClick={goToFirstRow}>
        {t(label)}
      </a>
    );
  return pages < 2 ? null : (
    <div class="pager">
      {step(page - 1, "previous")}
      <span class="quiet">{t("pageOf", page, pages)}</span>
      {step(page + 1, "next")}
    </div>
  );
}

export function Filter({
  name,
  label,
  none = "all",
  options,
}: {
  name: string;
  label: Phrase;
  none?: Phrase;
  options: Phrase[];
}): JSX.Element {
  return (
    <label>
      {t(label)}
      <select
        value={currentRoute().query[name] ?? ""}
        onChange={(event) => refine({ [name]: event.currentTarget.value })}
      >
        <option value="">{t(none)}</option>
        {options.map((option) => (
          <option key={option} value={option}>
            {t(option)}
          </option>
        ))}
      </select>
    </label>
  );
}

export function Folded({ summary, text }: { summary: string; text: string }): JSX.Element {
  return (
    <details>
      <summary>{summary}</summary>
      <pre>{text}</pre>
    </details>
  );
}
