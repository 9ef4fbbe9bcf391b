import type { JSX } from "preact";
import type { Overview } from "../../../../app/dashboard/overview.ts";
import { Bars } from "../parts/bars.tsx";
import { Badge, Card, Empty, Loaded, Prose } from "../parts/parts.tsx";
import { relativeTime, t } from "../parts/preferences.ts";
import { href, useAnswer } from "../parts/server.ts";
import { PatternList } from "./patterns.tsx";
import { PullLink } from "./skill.tsx";

export function OverviewView(): JSX.Element {
  const answer = useAnswer<Overview>("overview");
  return (
    <>
      <h1>{t("overview")}</h1>
      <Loaded answer={answer}>
        {({ remote, lastSync, totals, waiting, days, top, gate }) => (
          <>
            <p class="lead">
              <Prose
                text={
                  remote
                    ? t("syncedWith", remote, lastSync ? relativeTime(lastSync) : t("never"))
                    : t("alone")
                }
              />
            </p>
            <dl class="figures">
              {(
                [
                  ["records", totals.records],
                  ["patterns", totals.patterns],
                  ["installedSkills", totals.skills],
                  ["pending", totals.pending],
                ] as const
              ).map(([name, value]) => (
                <div key={name}>
                  <dt>{t(name)}</dt>
                  <dd>{value.toLocaleString()}</dd>
                </div>
              ))}
            </dl>
            <Card title={t("waiting")}>
              <Waiting {...waiting} />
            </Card>
            <Card title={t("fortnight")}>
              <Fortnight days={days} />
            </Card>
            <Card title={t("recurrent")} aside={gateText(gate)}>
              {top.length > 0 ? <PatternList rows={top} /> : <Empty text={t("noLessons")} />}
            </Card>
          </>
        )}
      </Loaded>
    </>
  );
}

function Waiting({ proposals, withheld, flagged, warnings }: Overview["waiting"]): JSX.Element {
  const skill = (name: string): JSX.Element => <a href={href("skill", { name })}>{name}</a>;
  const item = (badge: string, what: JSX.Element, next?: JSX.Element): JSX.Element => (
    <li>
      <Badge of={badge} />
      <span class="grow">{what}</span>
      {next && <span class="quiet">{next}</span>}
    </li>
  );
  const items = [
    ...warnings.map((warning) => item("trouble", <Prose text={warning} />)),
    ...proposals.map((open) =>
      item(
        open.purpose === "revert" ? "revertProposal" : "proposal",
        skill(open.skill),
        <PullLink proposal={open} />,
      ),
    ),
    ...withheld.map((held) => item("withheld", skill(held.skill), <Prose text={held.reason} />)),
    ...flagged.map((id) =>
      item("flagged", <a href={href("pattern", { id })}>{id}</a>, <Prose text={t("flaggedAdvice")} />),
    ),
  ];
  return items.length > 0 ? <ul class="rows">{items}</ul> : <Empty text={t("nothingWaits")} />;
}

function Fortnight({ days }: Pick<Overview, "days">): JSX.Element {
  const format = new Intl.DateTimeFormat(document.documentElement.lang, {
    month: "short",
    day: "numeric",
    timeZone: "UTC",
  });
  return (
    <Bars
      title={t("fortnight")}
      labels={days.map(({ day }) => format.format(new Date(day)))}
      series={[
        { label: t("lessons"), data: days.map((day) => day.lessons), colour: "accent", stack: "records" },
        { label: t("repeats"), data: days.map((day) => day.repeats), colour: "second", stack: "records" },
        {
          label: t("agentSessions"),
          data: days.map((day) => day.sessions),
          colour: "muted",
          stack: "sessions",
        },
      ]}
    />
  );
}

function gateText({ figures, thresholds, rubricFrozen }: Overview["gate"]): string {
  const lacking = (["lessons", "patterns"] as const).map((key) =>
    Math.max(0, thresholds[key] - figures[key]),
  );
  if (!rubricFrozen) return t("rubricOpen");
  return lacking.some(Boolean) ? t("gateShut", ...lacking) : t("gateOpen", thresholds.evidence);
}
