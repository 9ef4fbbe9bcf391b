// How a pattern came to be as it is.

import type { JSX } from "preact";
import type { Commit } from "../../../../app/dashboard/patterns.ts";
import type { KnowledgeRecord } from "../../../../model/records.ts";
import { Actions } from "../parts/actions.tsx";
import { Badge, Empty, Folded, Loaded, Time } from "../parts/parts.tsx";
import { t } from "../parts/preferences.ts";
import { useAnswer } from "../parts/server.ts";

export function Records({
  records,
  undoable = [],
}: {
  records: KnowledgeRecord[];
  undoable?: string[];
}): JSX.Element {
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
            {undoable.includes(record.id) && (
              <Actions
                name={record.id}
                of={[
                  {
                    label: "doUndo",
                    request: { action: "undo", patternId: record.patternId, records: [record.id] },
                  },
                ]}
              />
            )}
          </div>
          <Time at={record.at} />
        </li>
      ))}
    </ul>
  );
}

export function Commits({ id }: { id: string }): JSX.Element {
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
