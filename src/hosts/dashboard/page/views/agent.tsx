import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { AgentsView } from "../../../../app/dashboard/agents-view.ts";
import { Card, Empty, Loaded } from "../parts/parts.tsx";
import { t } from "../parts/preferences.ts";
import { href, type Query, refine, useAnswer } from "../parts/server.ts";

export function AgentView({ query }: { query: Query }): JSX.Element {
  const answer = useAnswer<AgentsView>("briefing", query);
  const [output, setOutput] = useState("");
  return (
    <>
      <h1>{t("agent")}</h1>
      <Loaded answer={answer}>
        {({ project, projects, text, notes, bytes, limit }) => (
          <>
            <div class="filters">
              <label>
                {t("project")}
                <select value={project} onChange={(event) => refine({ project: event.currentTarget.value })}>
                  {projects.map(({ id, name }) => (
                    <option key={id} value={id}>
                      {name ?? id}
                    </option>
                  ))}
                </select>
              </label>
            </div>
            <Card title={t("briefing")} aside={t("size", notes, bytes, limit)}>
              {text ? (
                <pre class="briefing">
                  {text.split("\n").map((line) => (
                    <span key={line}>{line}</span>
                  ))}
                </pre>
              ) : (
                <Empty text={t("noBriefing")} />
              )}
            </Card>
            <Card title={t("tryRecall")}>
              <textarea
                rows={4}
                aria-label={t("pasteError")}
                placeholder={t("pasteError")}
                spellcheck={false}
                onInput={(event) => setOutput(event.currentTarget.value)}
              />
              <div aria-live="polite">{output.trim() && <Recalled project={project} output={output} />}</div>
            </Card>
          </>
        )}
      </Loaded>
    </>
  );
}

function Recalled(asked: { project: string; output: string }): JSX.Element {
  return (
    <Loaded answer={useAnswer<{ patternId?: string; text?: string }>("recall", {}, asked)}>
      {({ patternId: id, text }) =>
        id ? (
          <>
            <p>
              <a href={href("pattern", { id })}>{id}</a>
            </p>
            <pre>{text}</pre>
          </>
        ) : (
          <Empty text={t("noRecall")} />
        )
      }
    </Loaded>
  );
}
