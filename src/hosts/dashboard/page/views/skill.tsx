import type { JSX } from "preact";
import type { OpenProposal, SkillDetail } from "../../../../app/dashboard/skills.ts";
import { Bars } from "../parts/bars.tsx";
import { Badge, Card, Empty, Loaded, Prose, Time } from "../parts/parts.tsx";
import { t } from "../parts/preferences.ts";
import { href, type Query, useAnswer } from "../parts/server.ts";
import { ImpactChart, intervalText, SkillBadges } from "./skills.tsx";

export function SkillView({ query }: { query: Query }): JSX.Element {
  return (
    <Loaded answer={useAnswer<SkillDetail>("skill", query)}>
      {(skill) => (
        <>
          <h1>{skill.name}</h1>
          <div class="lead facts">
            <SkillBadges of={skill} />
            <span>
              <Prose text={skill.detail ?? ""} />
            </span>
            {skill.patternIds.map((id) => (
              <a key={id} href={href("pattern", { id })}>
                {id}
              </a>
            ))}
          </div>
          {skill.proposal && (
            <Card
              title={t(skill.proposal.purpose === "revert" ? "revertProposal" : "proposal")}
              aside={<PullLink proposal={skill.proposal} />}
            >
              {skill.proposal.diff ? <Diff text={skill.proposal.diff} /> : <Empty text={t("noDiff")} />}
            </Card>
          )}
          <div class="pair">
            <Evaluation {...skill} />
            <Card title={t("impact")} aside={skill.impact && <Badge of={skill.impact.finding} />}>
              {skill.impact ? <ImpactChart of={skill.impact} /> : <Empty text={t("notPublished")} />}
            </Card>
          </div>
          <Card title={t("timeline")}>
            <ol class="rows">
              {skill.timeline.map(({ at, event, text }) => (
                <li key={at + event}>
                  <span class="step">
                    <Badge of={event} />
                  </span>
                  <span class="grow quiet">{text}</span>
                  <Time at={at} />
                </li>
              ))}
            </ol>
          </Card>
          {skill.text && !skill.proposal && (
            <Card title="SKILL.md">
              <pre>{skill.text}</pre>
            </Card>
          )}
        </>
      )}
    </Loaded>
  );
}

export function PullLink({ proposal: { url, pull } }: { proposal: OpenProposal }): JSX.Element {
  return url ? (
    <a href={url} target="_blank" rel="noreferrer">
      {t("openPull", String(pull))} ↗
    </a>
  ) : (
    <Prose text={t("reviewLocally")} />
  );
}

function Evaluation({ name, evaluation }: SkillDetail): JSX.Element {
  if (!evaluation)
    return (
      <Card title={t("evaluation")}>
        <Empty text={t("notEvaluated", name)} />
      </Card>
    );
  const { holds, decision, cases, runs, model, loaded, interval } = evaluation;
  return (
    <Card title={t("evaluation")} aside={<Badge of={holds ? decision : "void"} />}>
      <Bars
        areShares
        title={t("evaluation")}
        labels={cases.map((each) => each.name)}
        series={[
          { label: t("without"), data: cases.map((each) => each.baseline), colour: "muted" },
          { label: t("with"), data: cases.map((each) => each.candidate), colour: "accent" },
        ]}
      />
      <p class="quiet">
        {t("runsOn", runs, model)} {loaded !== undefined && t("loadedIn", loaded)} {intervalText(interval)}
      </p>
    </Card>
  );
}

function Diff({ text }: { text: string }): JSX.Element {
  // What is left of each file's heading is its name.
  const lines = text
    .trimEnd()
    .replace(/^diff --git .* b\/(.*)\n(?:(?!@@|diff |Binary).*\n)*/gm, "$1\n")
    .split("\n");
  const classOf = (line: string): string =>
    ({ "+": "added", "-": "removed", "@": "quiet", " ": "", "\\": "quiet" })[line[0] ?? " "] ?? "file";
  return (
    <pre class="diff">
      {lines.map((line, index) => (
        <span key={index} class={classOf(line)}>
          {line}
          {"\n"}
        </span>
      ))}
    </pre>
  );
}
