import type { JSX } from "preact";
import type { CorrectionEffect } from "../../../../app/dashboard/corrections.ts";
import { groupBy } from "../../../../model/collections.ts";
import type { Change } from "../../../../rules/corrections/changes.ts";
import { t } from "./preferences.ts";

/** All that a correction would do. */
export function Preview({ effect }: { effect: CorrectionEffect }): JSX.Element {
  const { records, shared, lines, patterns, changes = [] } = effect;
  if (patterns)
    return (
      <>
        <p>{t("wouldShare", records, patterns.length)}</p>
        <pre>{patterns.join("\n")}</pre>
      </>
    );
  const isGone = changes.some(({ field, added }) => field === "title" && added.length === 0);
  const silence = isGone ? "wouldNotTell" : "notTold";
  return (
    <>
      <p>
        {t(shared ? "goesToTeam" : "staysHere")} {t(lines.length > 0 ? "wouldTell" : silence)}
      </p>
      {lines.length > 0 && <pre>{lines.join("\n")}</pre>}
      {[...groupBy(changes, ({ patternId }) => patternId)].map(([id, own]) => (
        <Changes key={id} id={id} changes={own} />
      ))}
    </>
  );
}

function Changes({ id, changes }: { id: string; changes: Change[] }): JSX.Element {
  return (
    <>
      <h3>{t("changesTo", id)}</h3>
      <pre class="diff">
        {changes.flatMap(({ field, removed, added }) => [
          <span key={field} class="quiet">
            {t(field)}
          </span>,
          ...removed.map((text) => <span key={`${field}-${text}`} class="removed">{`- ${text}`}</span>),
          ...added.map((text) => <span key={`${field}+${text}`} class="added">{`+ ${text}`}</span>),
        ])}
      </pre>
    </>
  );
}
