import type { JSX } from "preact";
import type { SkillDetail } from "../../../../app/dashboard/skill-page.ts";
import { Badge, Card, Empty, Heading, Loaded, OutsideLink, Time } from "../parts/parts.tsx";
import { isPhrase, t } from "../parts/preferences.ts";
import { href, type Query, useAnswer } from "../parts/server.ts";
import { Prose, Said } from "../parts/text.tsx";
import { Diff, Version } from "./skill-version.tsx";
import { ImpactChart, SkillBadges } from "./skills.tsx";

export function SkillView({ query }: { query: Query }): JSX.Element {
  return (
    <Loaded answer={useAnswer<SkillDetail>("skill", query)}>
      {(skill) => (
        <>
          <Heading title={skill.name} />
          <div class="lead facts">
            <SkillBadges of={skill} />
            <span>
              <Said message={skill.said} />
            </span>
            {skill.patternIds.map((id) => (
              <a key={id} href={href("pattern", { id })}>
                {id}
              </a>
            ))}
            {skill.link && <OutsideLink url={skill.link} text={t("teamLink")} />}
          </div>
          <Versions skill={skill} />
          <Card title={t("impact")} aside={skill.impact && <Badge of={skill.impact.finding} />}>
            {skill.impact && <ImpactChart of={skill.impact} />}
            {!skill.impact && <Empty text={t(skill.current ? "notMeasured" : "notPublished")} />}
          </Card>
          <Card title={t("timeline")}>
            <ol class="rows">
              {skill.timeline.map(({ at, event, isRemoval, said }) => (
                <li key={at + event}>
                  <span class="step">
                    {isRemoval && isPhrase(`removal-${event}`) ? (
                      <Badge of={`removal-${event}`} tone="bad" />
                    ) : (
                      <Badge of={event} />
                    )}
                  </span>
                  <span class="grow quiet">
                    <Said message={said} />
                  </span>
                  <Time at={at} />
                </li>
              ))}
            </ol>
          </Card>
        </>
      )}
    </Loaded>
  );
}

/** Each version has a card of its own, so that no text or verdict is taken for another's. */
function Versions({ skill }: { skill: SkillDetail }): JSX.Element {
  const { name, state, version, current, proposal, draft, declined } = skill;
  const uninstalled = version ? "branchVersion" : "lastVersion";
  return (
    <>
      {proposal && (
        <Card
          title={t(proposal.purpose === "revert" ? "removal" : "proposal")}
          aside={<PullLink proposal={proposal} />}
        >
          {!proposal.diff && <Empty text={t("noDiff")} />}
          {proposal.content && <Version name={name} of={proposal.content} />}
          <Diff text={proposal.diff} isOpen={current !== undefined} />
        </Card>
      )}
      {current && (
        <Card title={t(state === "installed" ? "installedVersion" : uninstalled)}>
          <Version name={name} of={current} />
        </Card>
      )}
      {declined && (
        <Card title={t("declinedVersion")}>
          <Version name={name} of={declined} />
        </Card>
      )}
      {draft && (
        <Card title={t("draftVersion")}>
          <Version name={name} of={draft} />
        </Card>
      )}
    </>
  );
}

export function PullLink({
  proposal: { url, pull },
}: {
  proposal: { url?: string; pull?: number };
}): JSX.Element {
  return url ? (
    <OutsideLink url={url} text={t("openPull", String(pull))} />
  ) : (
    <Prose text={t("reviewLocally")} />
  );
}
