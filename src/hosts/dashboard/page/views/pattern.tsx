import type { JSX } from "preact";
import type { PatternDetail } from "../../../../app/dashboard/patterns.ts";
import { splitFrontMatter } from "../../../../rules/wiki/recorded-markdown.ts";
import { type Action, Actions } from "../parts/actions.tsx";
import { Markdown, MarkdownLine } from "../parts/markdown.tsx";
import { Badge, Card, Empty, Folded, Heading, Loaded, OutsideLink, Pager } from "../parts/parts.tsx";
import { type Phrase, relativeTime, t } from "../parts/preferences.ts";
import { href, type Query, useAnswer } from "../parts/server.ts";
import { CONCERN_BADGES, ConcernBody, nameOf } from "./concern.tsx";
import { Commits, Records } from "./history.tsx";
import { Evidence } from "./patterns.tsx";
import { LessonPayoff } from "./payoff.tsx";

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
            <Card key={nameOf(concern)} title={t(CONCERN_BADGES[concern.kind])}>
              <ConcernBody concern={concern} />
            </Card>
          ))}
          <Lesson pattern={pattern} />
          <LessonPayoff of={pattern.figures} days={pattern.days} />
          {pattern.corrections.length > 0 && (
            <Card title={t("corrections")}>
              <Records records={pattern.corrections} undoable={pattern.isRetracted ? [] : pattern.undoable} />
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
  const { id, aliases, kind, transfer, isLocal, isRetracted, isExpired, expires, votes, skill, link } =
    pattern;
  return (
    <div class="lead facts">
      {[id, ...aliases].map((name) => (
        <code key={name}>{name}</code>
      ))}
      <Badge of={kind} />
      {isRetracted && <Badge of="retract" />}
      {isExpired && <Badge of="expired" />}
      {transfer === "project-only" && <Badge of="projectOnly" />}
      {isLocal && <Badge of="isLocal" />}
      {expires && <span>{t("lastDay", relativeTime(expires))}</span>}
      {votes.helpful + votes.harmful > 0 && <span>{t("votes", votes.helpful, votes.harmful)}</span>}
      {skill && <a href={href("skill", { name: skill.name })}>{skill.name}</a>}
      {link && <OutsideLink url={link} text={t("teamLink")} />}
      <span class="grow" />
      <Evidence of={pattern} />
    </div>
  );
}

function Lesson({ pattern }: { pattern: PatternDetail }): JSX.Element {
  const { errors, files, commands, details, olderDetails, omitted } = pattern;
  return (
    <div class="card text">
      <Passage heading="rootCause" texts={[pattern.rootCause, ...pattern.otherCauses]} />
      <Passage heading="general" texts={[pattern.general, ...pattern.otherMethods]} />
      <Passage heading="when" texts={[pattern.when]} />
      {errors.length > 0 && <h2>{t("errors")}</h2>}
      {errors.map((error) => (
        <pre key={error}>{error}</pre>
      ))}
      <Names heading="files" names={files} />
      <Names heading="commands" names={commands} />
      <Actions name={pattern.id} of={actionsOn(pattern)} />
      {details.length > 0 && <h2>{t("details")}</h2>}
      {details.map((note) => (
        <Details key={note} note={note} isOlder={olderDetails.includes(note)} />
      ))}
      {omitted > 0 && <Empty text={t("omitted", omitted, pattern.id)} />}
    </div>
  );
}

function actionsOn({ id: patternId, isRetracted, canShare, mergedIn }: PatternDetail): Action[] {
  if (isRetracted) return [{ label: "doRestore", request: { action: "restore", patternId } }];
  const actions: Action[] = [
    { label: "doRevise", request: { action: "revise", patternId }, asks: "text" },
    { label: "doMerge", request: { action: "merge", patternId }, asks: "into" },
    { label: "doRetract", request: { action: "retract", patternId } },
  ];
  const latest = mergedIn.at(-1);
  if (latest) actions.push({ label: "doUnmerge", request: { action: "restore", patternId: latest } });
  if (canShare) actions.push({ label: "doShare", route: "share", request: { patternId } });
  return actions;
}

function Names({ heading, names }: { heading: Phrase; names: string[] }): JSX.Element | null {
  return names.length === 0 ? null : (
    <>
      <h2>{t(heading)}</h2>
      <p class="facts">
        {names.map((name) => (
          <code key={name}>{name}</code>
        ))}
      </p>
    </>
  );
}

function Details({ note, isOlder }: { note: string; isOlder: boolean }): JSX.Element {
  const { fields, body } = splitFrontMatter(note);
  return (
    <div class="note">
      {isOlder && <p class="notice">{t("olderDetails")}</p>}
      <Markdown text={body} />
      {fields && <Folded summary={t("frontMatter")} text={fields} />}
    </div>
  );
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
