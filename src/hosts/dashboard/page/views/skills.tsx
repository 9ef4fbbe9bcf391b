import type { JSX } from "preact";
import type { SkillRow, skillTable } from "../../../../app/dashboard/skill-page.ts";
import type { ImpactReport } from "../../../../app/skills/impact.ts";
import { Bars } from "../parts/bars.tsx";
import { Badge, Card, Empty, Heading, Loaded, Pager } from "../parts/parts.tsx";
import { t } from "../parts/preferences.ts";
import { href, type Query, useAnswer } from "../parts/server.ts";
import { Said } from "../parts/text.tsx";

export function SkillsView({ query }: { query: Query }): JSX.Element {
  const answer = useAnswer<Awaited<ReturnType<typeof skillTable>>>("skills", query);
  return (
    <>
      <Heading title={t("skills")} />
      <Loaded answer={answer}>
        {(list) => (
          <>
            <Card title={t("found", list.total)}>
              {list.total === 0 && <Empty text={t("noSkills")} />}
              <ul class="rows">
                {list.items.map((skill) => (
                  <li key={skill.name}>
                    <div class="grow">
                      <a class="title" href={href("skill", { name: skill.name })}>
                        {skill.name}
                      </a>
                      <p class="quiet">
                        <Said message={skill.said} />
                      </p>
                    </div>
                    <div class="facts">
                      <SkillBadges of={skill} />
                    </div>
                  </li>
                ))}
              </ul>
              <Pager of={list} />
            </Card>
            {list.wiki && (
              <Card title={t("wikiImpact")} aside={<Badge of={list.wiki.finding} />}>
                <ImpactChart of={list.wiki} />
              </Card>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}

export function SkillBadges({ of }: { of: SkillRow }): JSX.Element {
  const { state, pinned, impact, proposed, hasDraft, version } = of;
  return (
    <>
      {impact && <span class="quiet">{t("loads", impact.loads)}</span>}
      {impact && ["better", "worse"].includes(impact.finding) && <Badge of={impact.finding} />}
      {impact && <Badge of={impact.use} />}
      {pinned && <Badge of="pinned" />}
      {proposed === "revert" && <Badge of="removal" />}
      {version && proposed === "publish" && <Badge of="update" />}
      {version && !proposed && hasDraft && <Badge of="hasDraft" />}
      <Badge of={state} />
    </>
  );
}

export function ImpactChart({ of }: { of: NonNullable<ImpactReport["wiki"]> }): JSX.Element {
  const share = ({ failing, sessions }: typeof of.with): number[] => [
    Number((failing / (sessions || 1)).toFixed(3)),
  ];
  return (
    <>
      {of.interval && (
        <Bars
          areShares
          title={t("failingShare")}
          labels={[t("failingShare")]}
          series={[
            { label: t("without"), data: share(of.without), colour: "muted" },
            { label: t("with"), data: share(of.with), colour: "accent" },
          ]}
        />
      )}
      <p class="quiet">
        {t("ofSessions", of.without.failing, of.without.sessions, of.with.failing, of.with.sessions)}{" "}
        {of.interval && intervalText(of.interval)}
      </p>
    </>
  );
}

export function intervalText(interval: readonly number[]): string {
  return t("interval", ...interval.map((end) => `${end > 0 ? "+" : ""}${Math.round(end * 100)}%`));
}
