import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { HarmlessSettings, SettingsView } from "../../../../app/dashboard/settings.ts";
import { Card, Empty, Heading, Loaded } from "../parts/parts.tsx";
import { t } from "../parts/preferences.ts";
import { refresh, request, useAnswer } from "../parts/server.ts";
import { Fault, Prose } from "../parts/text.tsx";

export function SettingsForm(): JSX.Element {
  const answer = useAnswer<SettingsView>("settings");
  const [changes, setChanges] = useState<Partial<HarmlessSettings>>({});
  const [outcome, setOutcome] = useState<{ error?: Error }>();
  const save = (event: Event): void => {
    event.preventDefault();
    request("settings", changes).then(
      () => {
        // What has been saved must not be sent again, over a change that was made elsewhere meanwhile.
        setChanges({});
        setOutcome({});
        refresh();
      },
      (error: Error) => setOutcome({ error }),
    );
  };
  const field = ({ values, ranges, fixed }: SettingsView, key: keyof HarmlessSettings): JSX.Element => {
    const value = changes[key] ?? values[key];
    const change = (next: unknown): void => {
      setChanges({ ...changes, [key]: next });
      setOutcome(undefined);
    };
    const common = { id: key, disabled: fixed.includes(key) };
    return (
      <label htmlFor={key} class={typeof value === "boolean" ? "check" : ""}>
        {t(key)}
        {typeof value === "boolean" && (
          <input
            {...common}
            type="checkbox"
            checked={value}
            onChange={(event) => change(event.currentTarget.checked)}
          />
        )}
        {typeof value === "number" && (
          <input
            {...common}
            {...ranges[key]}
            type="number"
            required
            value={Number.isNaN(value) ? "" : value}
            onInput={(event) => change(event.currentTarget.valueAsNumber)}
          />
        )}
        {typeof value === "string" && (
          <input
            {...common}
            type="text"
            placeholder={t("sameAsSession")}
            value={value}
            onInput={(event) => change(event.currentTarget.value)}
          />
        )}
        {common.disabled && <small>{t("fixed")}</small>}
      </label>
    );
  };
  return (
    <>
      <Heading title={t("settings")} />
      <p class="lead">
        <Prose text={t("settingsScope")} />
      </p>
      <Loaded answer={answer}>
        {(view) => (
          <form onSubmit={save}>
            <Card title={t("briefingSize")}>
              <div class="filters">
                {field(view, "topN")}
                {field(view, "maxIndexLines")}
                {field(view, "briefBytes")}
              </div>
              <LinesNote {...view.values} {...changes} />
            </Card>
            <Card title={t("reviewer")}>
              {field(view, "reviewEnabled")}
              <div class="filters">
                {field(view, "reviewAgentProvider")}
                {field(view, "reviewAgentModel")}
              </div>
            </Card>
            <div class="facts">
              <button type="submit" class="primary">
                {t("save")}
              </button>
              <span role="status" class={outcome?.error ? "error" : "quiet"}>
                {outcome?.error && <Fault error={outcome.error} />}
                {outcome && !outcome.error && t("saved")}
              </span>
            </div>
          </form>
        )}
      </Loaded>
    </>
  );
}

function LinesNote({ topN, maxIndexLines }: HarmlessSettings): JSX.Element | null {
  return maxIndexLines <= topN ? <Empty text={t("linesLeave", maxIndexLines - 1)} /> : null;
}
