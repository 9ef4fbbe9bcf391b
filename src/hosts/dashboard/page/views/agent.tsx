import type { JSX } from "preact";

import type { AgentsView, Tried } from "../../../../app/dashboard/agents-view.ts";
import { Card, Empty, Heading, Loaded } from "../parts/parts.tsx";
import { useKept } from "../parts/place.ts";
import { t } from "../parts/preferences.ts";
import { href, type Query, refine, useAnswer } from "../parts/server.ts";

export function AgentView({ query }: { query: Query }): JSX.Element {
  const answer = useAnswer<AgentsView>("briefing", query);
  return (
    <>
      <Heading title={t("agent")} />
      <Loaded answer={answer}>
        {({ project, projects, text, notes, bytes, limit, limitedBy }) => (
          <>
            <div class="filters">
              <label>
                {t("project")}
                <select value={project} onChange={(event) => refine({ project: event.currentTarget.value })}>
                  {projects.map(({ id, name, example, patterns }) => (
                    <option key={id} value={id}>
                      {name ? t("namedProject", name, patterns) : t("otherProject", example ?? id, patterns)}
                    </option>
                  ))}
                </select>
              </label>
            </div>
            <Card title={t("briefing")} aside={t("size", notes, bytes, limit)}>
              {text && (
                <pre class="briefing">
                  {text.split("\n").map((line) => (
                    <span key={line}>{line}</span>
                  ))}
                </pre>
              )}
              {limitedBy && <Empty text={t(`limited-${limitedBy}`)} />}
              {!text && !limitedBy && <Empty text={t("noBriefing")} />}
            </Card>
            <Trial kind="request" project={project} />
            <Trial kind="output" project={project} />
          </>
        )}
      </Loaded>
    </>
  );
}

const TRIALS = {
  request: { route: "pointers", title: "tryRequest", hint: "typeRequest", rows: 2 },
  output: { route: "recall", title: "tryRecall", hint: "pasteError", rows: 4 },
} as const;

function Trial({ kind, project }: { kind: keyof typeof TRIALS; project: string }): JSX.Element {
  const { route, title, hint, rows } = TRIALS[kind];
  const [text, setText] = useKept(kind, "");
  return (
    <Card title={t(title)}>
      <textarea
        rows={rows}
        aria-label={t(hint)}
        placeholder={t(hint)}
        spellcheck={false}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <div aria-live="polite">{text.trim() && <Told route={route} asked={{ project, [kind]: text }} />}</div>
    </Card>
  );
}

function Told({ route, asked }: { route: string; asked: object }): JSX.Element {
  return (
    <Loaded answer={useAnswer<Tried>(route, {}, asked)}>
      {({ patternIds, text, isOff }) =>
        text ? (
          <>
            <p class="facts">
              {patternIds.map((id) => (
                <a key={id} href={href("pattern", { id })}>
                  {id}
                </a>
              ))}
            </p>
            <pre>{text}</pre>
          </>
        ) : (
          <Empty text={t(isOff ? "recallOff" : "noRecall")} />
        )
      }
    </Loaded>
  );
}
