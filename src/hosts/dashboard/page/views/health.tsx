import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Health } from "../../../../app/dashboard/health.ts";
import { MarkdownLine } from "../parts/markdown.tsx";
import { Badge, Card, Empty, Figures, Heading, Loaded, Pager, Time } from "../parts/parts.tsx";
import { holdFocus } from "../parts/place.ts";
import { t } from "../parts/preferences.ts";
import { href, type Query, refine, refresh, request, useAnswer } from "../parts/server.ts";
import { Fault, Prose, Said } from "../parts/text.tsx";
import { Payoff, verdictOn } from "./payoff.tsx";

const BADGES = {
  working: "working",
  waiting: "waitingAgent",
  broken: "unconnected",
  failing: "failed",
  unconnected: "unconnected",
};

const PERIODS = [7, 30, 90, 365];

export function HealthView({ query }: { query: Query }): JSX.Element {
  return (
    <>
      <Heading title={t("health")} />
      <Loaded answer={useAnswer<Health>("health", query)}>
        {(health) => (
          <>
            <Totals health={health} />
            <Agents agents={health.agents} />
            <Payoff report={health.report} />
            <Unlearned health={health} query={query} />
            <MostTold mostTold={health.mostTold} />
            <People report={health.report} />
          </>
        )}
      </Loaded>
    </>
  );
}

function Totals({ health: { days, sessions, told, opened, report } }: { health: Health }): JSX.Element {
  const { hasTeam, isCounting, followed, repeats, cost } = report;
  return (
    <>
      <div class="lead facts">
        <span class="grow">
          {hasTeam ? `${t("healthScope", days)} ${t("dayLate")}` : t("thisMachineScope", days)}
        </span>
        <select
          aria-label={t("period")}
          value={days}
          onChange={(event) => refine({ days: event.currentTarget.value })}
        >
          {PERIODS.map((period) => (
            <option key={period} value={period}>
              {t("lastDays", period)}
            </option>
          ))}
        </select>
      </div>
      {!isCounting && (
        <p class="notice">
          <Prose text={t("countingOff")} />
        </p>
      )}
      <Figures
        of={[
          ["agentSessions", sessions],
          ["told", told],
          ["openedLessons", opened],
          ["repeatsMet", repeats.met],
          ["repeatsTold", repeats.told],
          ["tokensTold", cost.tokens],
        ]}
      />
      <div class="card">
        <p class="title">{verdictOn(report)}</p>
        <p class="quiet">
          {followed < sessions && t("partlyFollowed", followed)}{" "}
          {cost.sessions > 0 && t("costNote", cost.tokensPerSession)} <Prose text={t("asMarkdown")} />
        </p>
      </div>
    </>
  );
}

function Unlearned({
  health: { unlearned, dismissed },
  query,
}: {
  health: Health;
  query: Query;
}): JSX.Element {
  const [error, setError] = useState<Error>();
  const undo = Boolean(query.dismissed);
  const dismiss = (id: string, button: Element): void => {
    holdFocus(button);
    request("dismiss", { id, undo }).then(refresh, setError);
  };
  return (
    <Card title={t("unlearned")} aside={unlearned.total > 0 && t("inAll", unlearned.total)}>
      {unlearned.total === 0 && <Empty text={t(undo ? "noneSoFar" : "noUnlearned")} />}
      <ul class="rows">
        {unlearned.items.map(({ id, action, error, sessions }) => (
          <li key={id} class="item">
            <div class="grow">
              <code>{action}</code>
              <pre>{error}</pre>
            </div>
            <span class="quiet">{t("sessions", sessions)}</span>
            <button type="button" class="small" onClick={(event) => dismiss(id, event.currentTarget)}>
              {t(undo ? "bringBack" : "dismiss")}
            </button>
          </li>
        ))}
      </ul>
      {error && (
        <p class="error">
          <Fault error={error} />
        </p>
      )}
      <Pager of={unlearned} />
      {(undo || dismissed > 0) && (
        <p class="more">
          <a href={href("health", { ...query, page: "", dismissed: undo ? "" : "1" })}>
            {undo ? t("seeListed") : t("seeDismissed", dismissed)}
          </a>
        </p>
      )}
    </Card>
  );
}

function MostTold({ mostTold }: Pick<Health, "mostTold">): JSX.Element {
  return (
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
  );
}

function People({ report: { people, unheard } }: Pick<Health, "report">): JSX.Element {
  return (
    <Card title={t("heardFrom")}>
      {people.length === 0 && <Empty text={t("nobody")} />}
      <ul class="rows">
        {people.map(({ writer, sessions, lastDay }) => (
          <li key={writer}>
            <span class="title grow">{writer}</span>
            <span class="quiet">{t("sessions", sessions)}</span>
            <Time at={lastDay} />
          </li>
        ))}
        {unheard.map((writer) => (
          <li key={writer}>
            <span class="title grow">{writer}</span>
            <Badge of="unheard" />
          </li>
        ))}
      </ul>
    </Card>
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
