import type { JSX } from "preact";
import type { Commit, PatternDetail } from "../../../../app/dashboard/patterns.ts";
import type { KnowledgeRecord } from "../../../../model/records.ts";
import { type Action, Actions } from "../parts/actions.tsx";
import { Markdown, MarkdownLine } from "../parts/markdown.tsx";
import { Badge, Card, Empty, Folded, Heading, Loaded, OutsideLink, Pager, Time } from "../parts/parts.tsx";
import { type Phrase, relativeTime, t } from "../parts/preferences.ts";
import { href, type Query, useAnswer } from "../parts/server.ts";
import { CONCERN_BADGES, ConcernBody, retraction, revision } from "./concern.tsx";
import { Evidence } from "./patterns.tsx";

export function PatternView({ query }: { query: Query }): JSX.Element {
  return (
    <Loaded answer={useAnswer<PatternDetail>("pattern", query)}>
      {(pattern) => (
        <>
          <Heading title={pattern.title}>
            <MarkdownLine text={pattern.title} />
          </Heading>
          <Facts pattern={pattern} />
          {pattern.isRetracted && (
            <p class="card">{t("isRetracted", pattern.corrections[0]?.reason ?? "")}</p>
          )}
          {pattern.concerns.map((concern) => (
            <Card key={concern.kind} title={t(CONCERN_BADGES[concern.kind])}>
              <ConcernBody concern={concern} general={pattern.general} />
            </Card>
          ))}
          <Lesson pattern={pattern} />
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

function Facts({ pattern }: { pattern: PatternDetail }): JSX.Element {
  const { id, aliases, kind, transfer, isLocal, isRetracted, expires, votes, skill, link } = pattern;
  return (
    <div class="lead facts">
      {[id, ...aliases].map((name) => (
        <code key={name}>{name}</code>
      ))}
      <Badge of={kind} />
      {isRetracted && <Badge of="retract" />}
      {transfer === "project-only" && <Badge of="projectOnly" />}
      {isLocal && <Badge of="isLocal" />}
      {expires && <span>{t("expires", relativeTime(expires))}</span>}
      {votes.helpful + votes.harmful > 0 && <span>{t("votes", votes.helpful, votes.harmful)}</span>}
      {skill && <a href={href("skill", { name: skill.name })}>{skill.name}</a>}
      {link && <OutsideLink url={link} text={t("teamLink")} />}
      <span class="grow" />
      <Evidence of={pattern} />
    </div>
  );
}

function Lesson({ pattern }: { pattern: PatternDetail }): JSX.Element {
  const { errors, files, details, omitted } = pattern;
  return (
    <div class="card text">
      <Passage heading="rootCause" texts={[pattern.rootCause, ...pattern.otherCauses]} />
      <Passage heading="general" texts={[pattern.general, ...pattern.otherMethods]} />
      <Passage heading="when" texts={[pattern.when]} />
      {errors.length > 0 && <h2>{t("errors")}</h2>}
      {errors.map((error) => (
        <pre key={error}>{error}</pre>
      ))}
      {files.length > 0 && <h2>{t("files")}</h2>}
      <p class="facts">
        {files.map((file) => (
          <code key={file}>{file}</code>
        ))}
      </p>
      <Actions of={actionsOn(pattern)} />
      <Passage heading="details" texts={details} />
      {omitted > 0 && <Empty text={t("omitted", omitted, pattern.id)} />}
    </div>
  );
}

function actionsOn({ id: patternId, isRetracted, canShare, corrections: [latest] }: PatternDetail): Action[] {
  if (isRetracted) return [{ label: "doRestore", request: { action: "restore", patternId } }];
  const actions: Action[] = [
    revision(patternId),
    { label: "doMerge", request: { action: "merge", patternId }, asks: "into" },
    retraction(patternId),
  ];
  if (latest?.type === "merge")
    actions.push({ label: "doUnmerge", request: { action: "restore", patternId: latest.patternId } });
  if (canShare) actions.push({ label: "doShare", route: "share", request: { patternId } });
  return actions;
}

function Passage({ heading, texts }: { heading: Phrase; texts: (string | undefined)[] }): JSX.Element | null {
  const given = texts.filter((text) => text !== undefined);
  return given.length === 0 ? null : (
    <>
      <h2>{t(heading)}</h2>
      {given.map((text) => (
        <Markdown key={text} text={text} />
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
