import type { JSX } from "preact";
import type { Editable } from "../../../../app/dashboard/corrections.ts";
import { Loaded } from "./parts.tsx";
import { t } from "./preferences.ts";
import { type Query, useAnswer } from "./server.ts";

type TextField = "title" | "rootCause" | "general" | "when" | "expires" | "details";
type ListField = "errors" | "files" | "commands" | "keywords";

/** What a person has typed. A field that is as it was is absent, so that it does not undo a teammate's revision. */
export type Draft = Partial<Record<TextField | "into" | "reason", string> & Record<ListField, string[]>>;

interface Props {
  of: Query;
  draft: Draft;
  onChange(changes: Draft): void;
}

/** A pattern's text, to edit. */
export function RevisedFields({ of, draft, onChange }: Props): JSX.Element {
  const edit = (key: keyof Draft, next: string | string[], current: string | string[]): void =>
    onChange({ [key]: JSON.stringify(next) === JSON.stringify(current) ? undefined : next });
  const text = (key: TextField, rows: number, current = "", label = t(key)): JSX.Element => (
    <Field
      label={label}
      rows={rows}
      value={draft[key] ?? current}
      onInput={(next) => edit(key, next, current)}
    />
  );
  const lines = (key: ListField, current: string[]): JSX.Element => (
    <Field
      label={t(key)}
      rows={2}
      value={(draft[key] ?? current).join("\n")}
      onInput={(next) => edit(key, next === "" ? [] : next.split("\n"), current)}
    />
  );
  // An error may span lines, so each has a box of its own.
  const errors = (current: string[]): JSX.Element[] => {
    const shown = draft.errors ?? (current.length > 0 ? current : [""]);
    return shown.map((error, index) => (
      <Field
        key={index}
        label={shown.length > 1 ? t("errorOf", index + 1, shown.length) : t("errors")}
        rows={2}
        value={error}
        onInput={(next) => edit("errors", shown.with(index, next), current)}
      />
    ));
  };
  return (
    <Loaded answer={useAnswer<Editable>("editable", of)}>
      {(pattern) => (
        <>
          {text("title", 1, pattern.title)}
          {text("rootCause", 3, pattern.rootCause)}
          {text("general", 5, pattern.general)}
          {text("when", 1, pattern.when)}
          {errors(pattern.errors)}
          <div class="pair fields">
            {lines("files", pattern.files)}
            {lines("commands", pattern.commands)}
            {lines("keywords", pattern.keywords)}
            {text("expires", 2, pattern.expires)}
          </div>
          {text("details", pattern.details.length > 0 ? 8 : 1, pattern.details.join("\n\n"))}
          {pattern.olderDetails.length > 0 && <p class="quiet">{t("olderDetails")}</p>}
        </>
      )}
    </Loaded>
  );
}

function Field(props: {
  label: string;
  rows: number;
  value: string;
  onInput(value: string): void;
}): JSX.Element {
  const { label, rows, value, onInput } = props;
  return (
    <label>
      {label}
      <textarea rows={rows} value={value} onInput={(event) => onInput(event.currentTarget.value)} />
    </label>
  );
}
