import type { JSX } from "preact";
import type { Activity } from "../../../../app/dashboard/activity.ts";
import { Badge, Card, Empty, Filter, Folded, Heading, Loaded, Pager, Time } from "../parts/parts.tsx";
import { relativeTime, t } from "../parts/preferences.ts";
import { type Query, useAnswer } from "../parts/server.ts";
import { Said } from "../parts/text.tsx";

export function ActivityView({ query }: { query: Query }): JSX.Element {
  const answer = useAnswer<Activity>("activity", query);
  return (
    <>
      <Heading title={t("activity")} />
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
                {events.items.map(({ at, kind, ok, text, said, details }) => (
                  <li key={at + text}>
                    <span class="step short">
                      <Badge of={kind} />
                    </span>
                    {!ok && <Badge of={kind === "guard" ? "refused" : "failed"} tone="bad" />}
                    <div class="grow">
                      <Said message={said} />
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
