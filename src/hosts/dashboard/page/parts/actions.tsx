// Every correction takes the same three steps: a reason, a preview, and only then the change.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { CorrectionEffect } from "../../../../app/dashboard/corrections.ts";
import { announce } from "./news.tsx";
import { holdFocus, useKept } from "./place.ts";
import { type Phrase, t } from "./preferences.ts";
import { Preview } from "./preview.tsx";
import { type Draft, RevisedFields } from "./revised-fields.tsx";
import { currentRoute, Refusal, refresh, request } from "./server.ts";
import { Fault } from "./text.tsx";

export interface Action {
  label: Phrase;
  route?: "correct" | "share";
  request: { patternId?: string; project?: string } & Record<string, unknown>;
  /** What it needs besides a reason. */
  asks?: "text" | "into";
}

/** `name` tells these buttons from the view's others, so that an open draft is found again after a reload. */
export function Actions({ name, of }: { name: string; of: Action[] }): JSX.Element {
  const [open, setOpen] = useKept<{ label: Phrase; draft: Draft } | undefined>(
    `draft ${currentRoute().view} ${name}`,
    undefined,
  );
  const action = of.find(({ label }) => label === open?.label);
  return (
    <div class="actions">
      <div class="facts">
        {of.map(({ label }) => (
          <button
            key={label}
            type="button"
            class="small"
            aria-expanded={label === open?.label}
            onClick={() => setOpen(label === open?.label ? undefined : { label, draft: {} })}
          >
            {t(label)}
          </button>
        ))}
      </div>
      {action && open && (
        <ActionForm
          key={open.label}
          action={action}
          draft={open.draft}
          setDraft={(draft) => setOpen({ ...open, draft })}
          close={() => setOpen(undefined)}
        />
      )}
    </div>
  );
}

interface FormProps {
  action: Action;
  draft: Draft;
  setDraft(draft: Draft): void;
  close(): void;
}

interface Outcome {
  /** With the request that it is the preview of. */
  preview?: { effect: CorrectionEffect; of: string };
  error?: Error;
  /** Someone else changed the pattern after the last preview. */
  wasOvertaken?: boolean;
  isBusy?: boolean;
}

function ActionForm({ action, draft, setDraft, close }: FormProps): JSX.Element {
  const { label, route = "correct", request: fixed, asks } = action;
  const [outcome, setOutcome] = useState<Outcome>({});
  const asked = { ...fixed, ...draft };
  const effect = outcome.preview?.of === JSON.stringify(asked) ? outcome.preview.effect : undefined;
  const change = (changes: Draft): void => {
    setDraft({ ...draft, ...changes });
    setOutcome({});
  };
  const leave = (form: HTMLFormElement | null): void => {
    holdFocus(form?.parentElement?.querySelector("[aria-expanded=true]"));
    close();
  };
  const preview = async (wasOvertaken = false): Promise<void> => {
    const effect = await request<CorrectionEffect>(route, { ...asked, dryRun: true });
    setOutcome({ preview: { effect, of: JSON.stringify(asked) }, wasOvertaken });
  };
  const apply = async (form: HTMLFormElement): Promise<void> => {
    const { ids } = await request<CorrectionEffect>(route, { ...asked, basis: effect?.basis });
    leave(form);
    announce({ label, undoing: ids && { patternId: fixed.patternId, project: fixed.project, records: ids } });
    refresh();
  };
  const submit = async (form: HTMLFormElement): Promise<void> => {
    if (outcome.isBusy) return;
    setOutcome({ ...outcome, isBusy: true });
    try {
      await (effect ? apply(form) : preview());
    } catch (error) {
      if (!(error instanceof Refusal && error.code === "outdated")) throw error;
      await preview(true);
    }
  };
  const input = (key: "into" | "reason"): JSX.Element => (
    <label>
      {t(key)}
      <input
        type="text"
        required
        value={draft[key] ?? ""}
        onInput={(event) => change({ [key]: event.currentTarget.value })}
      />
    </label>
  );
  return (
    <form
      aria-label={t(label)}
      aria-busy={outcome.isBusy}
      onSubmit={(event) => {
        event.preventDefault();
        submit(event.currentTarget).catch((error: Error) => setOutcome({ error }));
      }}
    >
      <fieldset>
        {asks === "text" && (
          <RevisedFields
            of={{ patternId: fixed.patternId ?? "", ...(fixed.project && { project: fixed.project }) }}
            draft={draft}
            onChange={change}
          />
        )}
        {asks === "into" && input("into")}
        {input("reason")}
        <div aria-live="polite">
          {outcome.wasOvertaken && <p class="notice">{t("overtaken")}</p>}
          {effect && <Preview effect={effect} />}
          {outcome.error && (
            <p class="error">
              <Fault error={outcome.error} />
            </p>
          )}
        </div>
        <div class="facts">
          <button type="submit" class={effect ? "primary" : ""}>
            {t(effect ? "apply" : "preview")}
          </button>
          <button type="button" onClick={(event) => leave(event.currentTarget.form)}>
            {t("cancel")}
          </button>
        </div>
      </fieldset>
    </form>
  );
}
