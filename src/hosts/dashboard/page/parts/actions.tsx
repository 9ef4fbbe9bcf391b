// Every correction takes the same three steps: a reason, a preview, and only then the change.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { CorrectionEffect } from "../../../../app/dashboard/corrections.ts";
import { type Phrase, t } from "./preferences.ts";
import { RevisedFields } from "./revised-fields.tsx";
import { refresh, request } from "./server.ts";
import { Fault } from "./text.tsx";

export interface Action {
  label: Phrase;
  route?: "correct" | "share";
  request: { patternId?: string } & Record<string, unknown>;
  /** What it needs besides a reason. */
  asks?: "text" | "into";
}

export function Actions({ of }: { of: Action[] }): JSX.Element {
  const [open, setOpen] = useState<Phrase>();
  const action = of.find(({ label }) => label === open);
  return (
    <div class="actions">
      <div class="facts">
        {of.map(({ label }) => (
          <button
            key={label}
            type="button"
            class="small"
            aria-expanded={label === open}
            onClick={() => setOpen(label === open ? undefined : label)}
          >
            {t(label)}
          </button>
        ))}
      </div>
      {action && <ActionForm key={open} action={action} close={() => setOpen(undefined)} />}
    </div>
  );
}

function ActionForm({ action, close }: { action: Action; close(): void }): JSX.Element {
  const { label, route = "correct", request: fixed, asks } = action;
  const [given, setGiven] = useState<Record<string, unknown>>({});
  const [outcome, setOutcome] = useState<{ preview?: CorrectionEffect; error?: Error; isBusy?: boolean }>({});
  const change = (changes: Record<string, unknown>): void => {
    setGiven({ ...given, ...changes });
    setOutcome({});
  };
  const submit = async (event: Event): Promise<void> => {
    event.preventDefault();
    const dryRun = !outcome.preview;
    setOutcome({ ...outcome, isBusy: true });
    const preview = await request<CorrectionEffect>(route, { ...fixed, ...given, dryRun });
    if (dryRun) return setOutcome({ preview });
    close();
    refresh();
  };
  return (
    <form
      aria-label={t(label)}
      onSubmit={(event) => submit(event).catch((error: Error) => setOutcome({ error }))}
    >
      <fieldset disabled={outcome.isBusy && outcome.preview !== undefined}>
        {asks === "text" && fixed.patternId && <RevisedFields id={fixed.patternId} onChange={change} />}
        {asks === "into" && (
          <label>
            {t("into")}
            <input type="text" required onInput={(event) => change({ into: event.currentTarget.value })} />
          </label>
        )}
        <label>
          {t("reason")}
          <input type="text" required onInput={(event) => change({ reason: event.currentTarget.value })} />
        </label>
        <div aria-live="polite">
          {outcome.preview && <Preview effect={outcome.preview} />}
          {outcome.error && (
            <p class="error">
              <Fault error={outcome.error} />
            </p>
          )}
        </div>
        <div class="facts">
          <button type="submit" class={outcome.preview ? "primary" : ""}>
            {t(outcome.preview ? "apply" : "preview")}
          </button>
          <button type="button" onClick={close}>
            {t("cancel")}
          </button>
        </div>
      </fieldset>
    </form>
  );
}

function Preview({
  effect: { records, shared, lines, patterns },
}: {
  effect: CorrectionEffect;
}): JSX.Element {
  if (patterns)
    return (
      <>
        <p>{t("wouldShare", records, patterns.length)}</p>
        <pre>{patterns.join("\n")}</pre>
      </>
    );
  return (
    <>
      <p>
        {t(shared ? "goesToTeam" : "staysHere")} {t(lines.length > 0 ? "wouldTell" : "wouldNotTell")}
      </p>
      {lines.length > 0 && <pre>{lines.join("\n")}</pre>}
    </>
  );
}
