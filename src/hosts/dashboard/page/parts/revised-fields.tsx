import type { JSX } from "preact";
import type { PatternDetail } from "../../../../app/dashboard/patterns.ts";
import { Loaded } from "./parts.tsx";
import { type Phrase, t } from "./preferences.ts";
import { useAnswer } from "./server.ts";

interface Props {
  id: string;
  /** A field that is as it was comes as undefined, so that it does not undo a teammate's revision. */
  onChange(changes: Record<string, unknown>): void;
}

/** A pattern's text, to edit. */
export function RevisedFields({ id, onChange }: Props): JSX.Element {
  const field = (key: string, label: Phrase, rows: number, current = ""): JSX.Element => (
    <label>
      {t(label)}
      <textarea
        rows={rows}
        defaultValue={current}
        onInput={({ currentTarget: { value } }) => {
          const next = key === "files" ? value.split("\n").filter((line) => line.trim()) : value;
          onChange({ [key]: value === current ? undefined : next });
        }}
      />
    </label>
  );
  return (
    <Loaded answer={useAnswer<PatternDetail>("pattern", { id })}>
      {({ title, rootCause, general, when, errors, files }) => (
        <>
          {field("title", "title", 1, title)}
          {field("rootCause", "rootCause", 3, rootCause)}
          {field("general", "general", 5, general)}
          {field("when", "when", 1, when)}
          {field("errorDescription", "errors", 2, errors[0])}
          {field("files", "files", 2, files.join("\n"))}
        </>
      )}
    </Loaded>
  );
}
