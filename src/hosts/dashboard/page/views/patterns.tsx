import type { JSX } from "preact";
import type { PatternRow, PatternTable } from "../../../../app/dashboard/patterns.ts";
import { MarkdownLine } from "../parts/markdown.tsx";
import { Badge, Card, Empty, Filter, Heading, Loaded, Pager, Time } from "../parts/parts.tsx";
import { t } from "../parts/preferences.ts";
import { href, type Query, refine, useAnswer } from "../parts/server.ts";
import { Said } from "../parts/text.tsx";

export function PatternsView({ query }: { query: Query }): JSX.Element {
  const answer = useAnswer<PatternTable>("patterns", query);
  return (
    <>
      <Heading title={query.q ? `${query.q} · ${t("patterns")}` : t("patterns")}>{t("patterns")}</Heading>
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
        <Filter
          name="show"
          label="show"
          options={["ready", "incomplete", "projectOnly", "disputed", "expired", "local", "retracted"]}
        />
        <Filter name="sort" label="order" none="best" options={["recent"]} />
      </search>
      <Loaded answer={answer}>
        {(list) => (
          <Card title={t("found", list.total)}>
            {list.notice && (
              <p class="notice" role="status">
                <Said message={list.notice} />
              </p>
            )}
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
              <MarkdownLine text={row.title} />
            </a>
            <p class="quiet clipped">
              <MarkdownLine text={row.general ?? ""} />
            </p>
            {row.why && (
              <p class="why">
                <Said message={row.why} />
              </p>
            )}
          </div>
          {row.isRetracted && <Badge of="retract" />}
          {row.isExpired && <Badge of="expired" />}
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
