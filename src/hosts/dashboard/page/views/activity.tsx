import type { JSX } from "preact";
import type { Activity } from "../../../../app/dashboard/activity.ts";
import { Badge, Card, Empty, Filter, Folded, Loaded, Pager, Prose, Time } from "../parts/parts.tsx";
import { relativeTime, t } from "../parts/preferences.ts";
import { type Query, useAnswer } from "../parts/server.ts";

export function ActivityView({ query }: { query: Query }): JSX.Element {
  const answer = useAnswer<Activity>("activity", query);
  return (
    <>
      <h1>{t("activity")}</h1>
      <div class="filters">
        <Filter name="kind" label="kind" options={["review", "sync", "guard", "claim"]} />
      </div>
      <Loaded answer={answer}>
        {({ events, claims, technical }) => (
          <>
            {claims.length > 0 && (
              <Card title={t("claims")}>
                <ul class="rows">
                  {claims.map(({ path, owner, expiresAt }) => (
                    <li key={path}>
                      <span class="grow">
                        <code>{path}</code>
                      </span>
                      <span class="quiet">{t("until", owner, relativeTime(expiresAt))}</span>
                    </li>
                  ))}
                </ul>
              </Card>
            )}
            <Card title={t("found", events.total)}>
              {events.total === 0 && <Empty text={t("noActivity")} />}
              <ul class="rows">
                {events.items.map(({ at, kind, ok, text, details }) => (
                  <li key={at + text}>
                    <span class="step short">
                      <Badge of={kind} tone={ok ? "" : "bad"} />
                    </span>
                    <div class="grow">
                      <Prose text={text} />
                      {details && <Folded summary={t("details")} text={JSON.stringify(details, null, 2)} />}
                    </div>
                    <Time at={at} />
                  </li>
                ))}
              </ul>
              <Pager of={events} />
            </Card>
            <Folded summary={t("technical")} text={JSON.stringify(technical, null, 2)} />
          </>
        )}
      </Loaded>
    </>
  );
}
