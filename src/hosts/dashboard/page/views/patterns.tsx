import type { JSX } from "preact";
import type { Paged } from "../../../../app/dashboard/paging.ts";
import type { PatternRow } from "../../../../app/dashboard/patterns.ts";
import { Badge, Card, Empty, Filter, Loaded, Pager, Prose, Time } from "../parts/parts.tsx";
import { t } from "../parts/preferences.ts";
import { href, type Query, refine, useAnswer } from "../parts/server.ts";

export function PatternsView({ query }: { query: Query }): JSX.Element {
  const answer = useAnswer<Paged<PatternRow>>("patterns", query);
  return (
    <>
      <h1>{t("patterns")}</h1>
      <search class="filters">
        <label class="grow">
          {t("search")}
          <input
            type="search"
            value={query.q ?? ""}
            placeholder={t("searchHint")}
            maxLength={2000}
            onInput={(event) => refine({ q: event.currentTarget.value })}
          />
        </label>
        <Filter name="kind" label="kind" options={["failure", "strategy"]} />
        <Filter name="show" label="show" options={["ready", "incomplete", "projectOnly"]} />
        <Filter name="sort" label="order" none="best" options={["recent"]} />
      </search>
      <Loaded answer={answer}>
        {(list) => (
          <Card title={t("found", list.total)}>
            {list.total > 0 ? (
              <PatternList rows={list.items} />
            ) : (
              <Empty text={t(Object.keys(query).length > 0 ? "noMatch" : "noLessons")} />
            )}
            <Pager of={list} />
          </Card>
        )}
      </Loaded>
    </>
  );
}

export function PatternList({ rows }: { rows: PatternRow[] }): JSX.Element {
  return (
    <ul class="rows">
      {rows.map((row) => (
        <li key={row.id}>
          <div class="grow">
            <a class="title" href={href("pattern", { id: row.id })}>
              <Prose text={row.title} />
            </a>
            <p class="quiet clipped">
              <Prose text={row.general ?? ""} />
            </p>
          </div>
          {row.skill && <Badge of={row.skill.state} />}
          <Evidence of={row} />
        </li>
      ))}
    </ul>
  );
}

/** How far a pattern is from the gate. */
export function Evidence({ of: { complete, evidence, needed, lastAt } }: { of: PatternRow }): JSX.Element {
  const text = evidence < needed ? t("toGate", evidence, needed) : t("sessions", evidence);
  return (
    <div class="evidence">
      {complete ? (
        <progress class={evidence < needed ? "" : "full"} value={evidence} max={needed} aria-label={text} />
      ) : (
        <Badge of="incomplete" />
      )}
      <span class="quiet">
        {complete && `${text} · `}
        <Time at={lastAt} />
      </span>
    </div>
  );
}
