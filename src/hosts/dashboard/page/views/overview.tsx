import type { JSX } from "preact";
import type { Overview } from "../../../../app/dashboard/overview.ts";
import { Bars, dayLabels } from "../parts/bars.tsx";
import { Card, Empty, Figures, Heading, Loaded } from "../parts/parts.tsx";
import { relativeTime, t } from "../parts/preferences.ts";
import { href, type Query, useAnswer } from "../parts/server.ts";
import { Prose } from "../parts/text.tsx";
import { Inbox, LocalRecords } from "./inbox.tsx";
import { PatternList } from "./patterns.tsx";

export function OverviewView({ query }: { query: Query }): JSX.Element {
  const answer = useAnswer<Overview>("overview");
  return (
    <>
      <Heading title={t("overview")} />
      <Loaded answer={answer}>{(overview) => <Summary overview={overview} query={query} />}</Loaded>
    </>
  );
}

function Summary({ overview, query }: { overview: Overview; query: Query }): JSX.Element {
  const { remote, lastSync, totals, canShare, days, top, gate } = overview;
  const lead = remote ? t("syncedWith", remote, lastSync ? relativeTime(lastSync) : t("never")) : t("alone");
  return (
    <>
      <p class="lead">
        <Prose text={lead} />
      </p>
      <Figures
        of={[
          ["records", totals.records],
          ["patterns", totals.patterns],
          ["installedSkills", totals.skills],
          ["pending", totals.pending],
          ["isLocal", totals.local],
        ]}
      />
      <Inbox troubles={overview.notices} withheld={overview.waiting.withheld} query={query} />
      {remote && totals.local > 0 && <LocalRecords count={totals.local} canShare={canShare} />}
      <Card title={t("fortnight")}>
        <Fortnight days={days} />
      </Card>
      <Card title={t("recurrent")} aside={gateText(gate)}>
        {top.length > 0 ? <PatternList rows={top} /> : <Empty text={t("noLessons")} />}
        {totals.patterns > top.length && (
          <p class="more">
            <a href={href("patterns")}>{t("allPatterns", totals.patterns)}</a>
          </p>
        )}
      </Card>
    </>
  );
}

function Fortnight({ days }: Pick<Overview, "days">): JSX.Element {
  return (
    <Bars
      title={t("fortnight")}
      labels={dayLabels(days)}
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
  const lessons = thresholds.lessons - figures.lessons;
  const patterns = thresholds.patterns - figures.patterns;
  if (!rubricFrozen) return t("rubricOpen");
  if (lessons > 0) return patterns > 0 ? t("gateShut", lessons, patterns) : t("gateLacksLessons", lessons);
  return patterns > 0 ? t("gateLacksPatterns", patterns) : t("gateOpen", thresholds.evidence);
}
