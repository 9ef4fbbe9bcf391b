import type { JSX } from "preact";
import type { Commit, PatternDetail } from "../../../../app/dashboard/patterns.ts";
import type { KnowledgeRecord } from "../../../../model/records.ts";
import { Badge, Card, Empty, Folded, Loaded, Pager, Prose, Time } from "../parts/parts.tsx";
import { type Phrase, t } from "../parts/preferences.ts";
import { href, type Query, useAnswer } from "../parts/server.ts";
import { Evidence } from "./patterns.tsx";

export function PatternView({ query }: { query: Query }): JSX.Element {
  return (
    <Loaded answer={useAnswer<PatternDetail>("pattern", query)}>
      {(pattern) => (
        <>
          <h1>
            <Prose text={pattern.title} />
          </h1>
          <div class="lead facts">
            {[pattern.id, ...pattern.aliases].map((id) => (
              <code key={id}>{id}</code>
            ))}
            <Badge of={pattern.kind} />
            {pattern.transfer === "project-only" && <Badge of="projectOnly" />}
            {pattern.votes.helpful + pattern.votes.harmful > 0 && (
              <span>{t("votes", pattern.votes.helpful, pattern.votes.harmful)}</span>
            )}
            {pattern.skill && <a href={href("skill", { name: pattern.skill.name })}>{pattern.skill.name}</a>}
            <span class="grow" />
            <Evidence of={pattern} />
          </div>
          <div class="card text">
            <Passage heading="rootCause" texts={[pattern.rootCause, ...pattern.otherCauses]} />
            <Passage heading="general" texts={[pattern.general, ...pattern.otherMethods]} />
            <Passage heading="when" texts={[pattern.when]} />
            {pattern.errors.length > 0 && <h2>{t("errors")}</h2>}
            {pattern.errors.slice(0, 1).map((error) => (
              <pre key={error}>{error}</pre>
            ))}
          </div>
          {pattern.corrections.length > 0 && (
            <Card title={t("corrections")}>
              <Records records={pattern.corrections} />
            </Card>
          )}
          <Card title={t("records")} aside={t("found", pattern.records.total)}>
            <Records records={pattern.records.items} />
            <Pager of={pattern.records} />
          </Card>
          <Card title={t("commits")}>
            <Commits id={pattern.id} />
          </Card>
        </>
      )}
    </Loaded>
  );
}

function Passage({ heading, texts }: { heading: Phrase; texts: (string | undefined)[] }): JSX.Element | null {
  const given = texts.filter((text) => text !== undefined);
  return given.length === 0 ? null : (
    <>
      <h2>{t(heading)}</h2>
      {given.map((text) => (
        <p key={text}>
          <Prose text={text} />
        </p>
      ))}
    </>
  );
}

function Records({ records }: { records: KnowledgeRecord[] }): JSX.Element {
  const remarkOn = (record: KnowledgeRecord): string =>
    "reason" in record
      ? record.reason
      : [record.model ?? record.host, record.lessonShown && t("forewarned"), record.evidence]
          .filter(Boolean)
          .join(" · ");
  return (
    <ul class="rows">
      {records.map((record) => (
        <li key={record.id}>
          <Badge of={record.type} />
          <div class="grow">
            {record.writer} <span class="quiet">· {remarkOn(record)}</span>
            <Folded
              summary={record.id}
              text={Object.entries(record)
                .map(([key, value]) => `${key}: ${typeof value === "string" ? value : JSON.stringify(value)}`)
                .join("\n")}
            />
          </div>
          <Time at={record.at} />
        </li>
      ))}
    </ul>
  );
}

function Commits({ id }: { id: string }): JSX.Element {
  return (
    <Loaded answer={useAnswer<Commit[]>("commits", { id })}>
      {(commits) =>
        commits.length === 0 ? (
          <Empty text={t("noCommits")} />
        ) : (
          <ul class="rows">
            {commits.map(({ oid, subject, author, at }) => (
              <li key={oid}>
                <code>{oid.slice(0, 8)}</code>
                <span class="grow">
                  {subject} <span class="quiet">· {author}</span>
                </span>
                <Time at={at} />
              </li>
            ))}
          </ul>
        )
      }
    </Loaded>
  );
}
