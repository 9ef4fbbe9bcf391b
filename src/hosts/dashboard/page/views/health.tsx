import type { JSX } from "preact";
import type { Health } from "../../../../app/dashboard/health.ts";
import { MarkdownLine } from "../parts/markdown.tsx";
import { Badge, Card, Empty, Figures, Heading, Loaded, Pager, Time } from "../parts/parts.tsx";
import { t } from "../parts/preferences.ts";
import { href, type Query, useAnswer } from "../parts/server.ts";
import { Prose, Said } from "../parts/text.tsx";

const BADGES = {
  working: "working",
  waiting: "waitingAgent",
  broken: "unconnected",
  failing: "failed",
  unconnected: "unconnected",
};

export function HealthView({ query }: { query: Query }): JSX.Element {
  return (
    <>
      <Heading title={t("health")} />
      <Loaded answer={useAnswer<Health>("health", query)}>
        {({ agents, days, sessions, told, opened, mostTold, unlearned }) => (
          <>
            <p class="lead">{t("healthScope", days)}</p>
            <Figures
              of={[
                ["agentSessions", sessions],
                ["told", told],
                ["openedLessons", opened],
              ]}
            />
            <Agents agents={agents} />
            <Card title={t("unlearned")} aside={unlearned.total > 0 && t("inAll", unlearned.total)}>
              {unlearned.total === 0 && <Empty text={t("noUnlearned")} />}
              <ul class="rows">
                {unlearned.items.map(({ action, error, sessions: met }) => (
                  <li key={action + error} class="item">
                    <div class="grow">
                      <code>{action}</code>
                      <pre>{error}</pre>
                    </div>
                    <span class="quiet">{t("sessions", met)}</span>
                  </li>
                ))}
              </ul>
              <Pager of={unlearned} />
            </Card>
            <Card title={t("mostTold")}>
              {mostTold.length === 0 && <Empty text={t("noneTold")} />}
              <ul class="rows">
                {mostTold.map((lesson) => (
                  <li key={lesson.id}>
                    <a class="title grow" href={href("pattern", { id: lesson.id })}>
                      <MarkdownLine text={lesson.title} />
                    </a>
                    <span class="quiet">{t("toldAndOpened", lesson.told, lesson.opened)}</span>
                  </li>
                ))}
              </ul>
            </Card>
          </>
        )}
      </Loaded>
    </>
  );
}

function Agents({ agents }: Pick<Health, "agents">): JSX.Element {
  return (
    <Card title={t("agentsHere")} aside={<Prose text={t("setupHint")} />}>
      <ul class="rows">
        {agents.map(({ name, title, state, lastRun, problem }) => (
          <li key={name}>
            <div class="grow">
              <span class="title">{title}</span>
              <p class="error">
                <Said message={problem} />
              </p>
            </div>
            {lastRun && <Time at={lastRun} />}
            <Badge of={BADGES[state]} tone={state === "broken" ? "bad" : undefined} />
          </li>
        ))}
      </ul>
    </Card>
  );
}
