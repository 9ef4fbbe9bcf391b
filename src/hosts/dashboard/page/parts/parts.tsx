import type { ComponentChildren, JSX } from "preact";
import type { Paged } from "../../../../app/dashboard/paging.ts";
import { isPhrase, type Phrase, relativeTime, t } from "./preferences.ts";
import { type Answer, currentRoute, href, refine } from "./server.ts";

// Recorded text only ever becomes a text node. Nothing on this page sets HTML.

const TONES: Record<string, RegExp> = {
  good: /^(installed|published|active|accepted|better|merged)$/,
  warn: /^(proposal|revertProposal|proposed|opened|withheld|stale|idle|deferred|incomplete|unproven|void)$/,
  bad: /^(rejected|worse|flagged|trouble|reverted|retract)$/,
};

export function Badge({ of, tone }: { of: string; tone?: string }): JSX.Element {
  return (
    <span class={`badge ${tone ?? Object.keys(TONES).find((key) => TONES[key]?.test(of)) ?? ""}`}>
      {isPhrase(of) ? t(of) : of}
    </span>
  );
}

/** Text in which what stands between backticks is set as code. */
export function Prose({ text }: { text: string }): JSX.Element {
  return (
    <>
      {text
        .split(/`([^`\n]+)`/)
        .map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part))}
    </>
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
    <section class="card" aria-label={title}>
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
        <Prose text={answer.error.message} />
      </p>
      <button type="button" onClick={answer.retry}>
        {t("retry")}
      </button>
    </div>
  );
}

export function Pager({ of: { page, pages } }: { of: Paged<unknown> }): JSX.Element | null {
  const { view, query } = currentRoute();
  const step = (to: number, label: Phrase): JSX.Element =>
    to < 1 || to > pages ? <span /> : <a href={href(view, { ...query, page: String(to) })}>{t(label)}</a>;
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
