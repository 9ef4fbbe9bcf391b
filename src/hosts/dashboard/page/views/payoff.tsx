// What came after the failures that agents met. `wikiskill report` says the same in Markdown.

import type { JSX } from "preact";
import type { Health } from "../../../../app/dashboard/health.ts";
import type { LessonFigures } from "../../../../rules/report/lesson-figures.ts";
import type { Comparison, Outcomes } from "../../../../rules/report/outcomes.ts";
import { Bars, dayLabels } from "../parts/bars.tsx";
import { MarkdownLine } from "../parts/markdown.tsx";
import { Badge, Card, Empty } from "../parts/parts.tsx";
import { type Phrase, relativeTime, t } from "../parts/preferences.ts";
import { href } from "../parts/server.ts";

type Report = Health["report"];

export function Payoff({ report }: { report: Report }): JSX.Element {
  const { days, observed, holdout, bands, best, unhelpful, others } = report;
  const hasFailures = observed.with.failures + observed.without.failures > 0;
  const sharesOf = (counts: number[], { failures }: Outcomes): number[] =>
    counts.map((count) => Number((count / (failures || 1)).toFixed(2)));
  return (
    <>
      {hasFailures && (
        <Card title={t("failuresMet")}>
          <Bars
            title={t("failuresMet")}
            labels={dayLabels(days)}
            series={[
              { label: t("repeatTold"), data: days.map((day) => day.told), colour: "accent", stack: "met" },
              {
                label: t("repeatUntold"),
                data: days.map((day) => day.untold),
                colour: "second",
                stack: "met",
              },
              {
                label: t("hadNoLesson"),
                data: days.map((day) => day.unknown),
                colour: "muted",
                stack: "met",
              },
            ]}
          />
        </Card>
      )}
      <Card title={t("callsToFix")} aside={hasFailures && <Badge of="onlyObserved" />}>
        {!hasFailures && <Empty text={t("noneFollowed")} />}
        {hasFailures && (
          <>
            <Sides of={observed} names={["withNote", "withoutNote"]} />
            <p class="quiet more">
              {t(`compared-${observed.finding}`)} {t("notASaving")}
            </p>
            <Bars
              areShares
              title={t("callsToFix")}
              labels={t("callBands").split("|")}
              series={[
                { label: t("withNote"), data: sharesOf(bands.with, observed.with), colour: "accent" },
                { label: t("withoutNote"), data: sharesOf(bands.without, observed.without), colour: "muted" },
              ]}
            />
          </>
        )}
      </Card>
      <Card title={t("holdout")}>
        {holdout && <Sides of={holdout} names={["withWikiSkill", "heldOut"]} />}
        <Empty text={holdout ? `${t(`compared-${holdout.finding}`)} ${t("byLot")}` : t("noHoldout")} />
      </Card>
      <Lessons title="didMost" none="noneStandsOut" of={best} />
      <Lessons title="doNotHelp" none="noneSoFar" of={unhelpful} />
      {others.length > 0 && <Lessons title="otherLessons" none="noneSoFar" of={others} />}
    </>
  );
}

/** The one sentence that a lead may quote. */
export function verdictOn({ sessions, holdout, observed }: Report): string {
  if (sessions === 0) return t("verdict-none");
  if (holdout && holdout.finding !== "too little data") return t(`verdict-${holdout.finding}`);
  return t(observed.finding === "too little data" ? "verdict-too little data" : "verdict-observed");
}

function Sides({
  of,
  names,
}: {
  of: Pick<Comparison, "with" | "without">;
  names: [Phrase, Phrase];
}): JSX.Element {
  const row = (name: Phrase, { failures, gone, medianCalls }: Outcomes): JSX.Element => (
    <tr>
      <th scope="row">{t(name)}</th>
      <td>{failures.toLocaleString()}</td>
      <td>{failures > 0 ? t("share", gone, Math.round((100 * gone) / failures)) : "–"}</td>
      <td>{medianCalls ?? "–"}</td>
    </tr>
  );
  return (
    <table class="numbers">
      <thead>
        <tr>
          <td />
          <th>{t("failuresMet")}</th>
          <th>{t("wentAway")}</th>
          <th>{t("medianCalls")}</th>
        </tr>
      </thead>
      <tbody>
        {row(names[0], of.with)}
        {row(names[1], of.without)}
      </tbody>
    </table>
  );
}

function Lessons({ title, none, of }: { title: Phrase; none: Phrase; of: LessonFigures[] }): JSX.Element {
  return (
    <Card title={t(title)}>
      {of.length === 0 && <Empty text={t(none)} />}
      <ul class="rows">
        {of.map(({ patternId, title, told, untold, finding }) => (
          <li key={patternId}>
            <div class="grow">
              <a class="title" href={href("pattern", { id: patternId })}>
                <MarkdownLine text={title} />
              </a>
              <p class="quiet">
                {outcomeText("withNote", told)} {outcomeText("withoutNote", untold)}
              </p>
            </div>
            <Badge of={finding} />
          </li>
        ))}
      </ul>
      {of.some(({ finding }) => finding === "quicker") && <Empty text={t("notShown")} />}
    </Card>
  );
}

export function outcomeText(side: Phrase, { failures, gone, medianCalls }: Outcomes): string {
  if (failures === 0) return "";
  return t(medianCalls === undefined ? "neverGone" : "goneAfter", t(side), failures, gone, medianCalls ?? 0);
}

/** One lesson's own figures, on its page. */
export function LessonPayoff({ of, days }: { of: LessonFigures; days: number }): JSX.Element {
  const { shown, opened, told, untold, finding, since } = of;
  const wasMet = told.failures + untold.failures > 0;
  return (
    <Card title={t("doesItHelp")} aside={wasMet && <Badge of={finding} />}>
      <p class="quiet">{t("shownAndOpened", days, shown, opened)}</p>
      {wasMet && <Sides of={{ with: told, without: untold }} names={["withNote", "withoutNote"]} />}
      <Empty
        text={
          wasMet
            ? `${t(`found-${finding}`)} ${since ? t("judgedSince", relativeTime(since.slice(0, 10))) : ""}`
            : t("neverMet")
        }
      />
    </Card>
  );
}
