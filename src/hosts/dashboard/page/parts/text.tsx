// The product's own words, in the reader's language.

import type { JSX } from "preact";
import type { Message } from "../../../../model/message.ts";
import { ERRORS, MESSAGES } from "./messages.ts";
import { fill, isEnglish, isPhrase, t } from "./preferences.ts";
import { Refusal } from "./server.ts";

/** Text in which what stands between backticks is set as code. */
export function Prose({ text }: { text: string }): JSX.Element {
  return (
    <>
      {text
        .split(/`([^`\n]+)`/)
        .map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part))}
    </>
  );
}

/** Words that have no translation, such as a server's. */
export function Original({ text }: { text: string }): JSX.Element {
  return (
    <span class="original" lang="en">
      <Prose text={text} />
    </span>
  );
}

export function Said({ message }: { message: Message | undefined }): JSX.Element | null {
  if (!message) return null;
  if (isEnglish()) return <Prose text={message.text} />;
  return (
    <>
      <Prose text={fill(MESSAGES[message.kind], message.values)} />
      {message.isQuoting && <Original text={message.text} />}
    </>
  );
}

/** The server names a field by its key, and the page by its label. */
function withLabels(message: string): string {
  return message.replace(/(?<=^|; )(\w+)(?:\.\d+)?: /g, (named, key: string) =>
    isPhrase(key) ? `${t(key)}: ` : named,
  );
}

export function Fault({ error }: { error: Error }): JSX.Element {
  const code = error instanceof Refusal ? error.code : "";
  const advice = error instanceof Refusal && error.isOfTheStore ? t("tryDoctor") : "";
  if (code === "unreachable") return <Prose text={t("unreachable")} />;
  if (code === "not-admitted") return <Prose text={t("notAdmitted")} />;
  const isAdvised = error.message.includes("wikiskill doctor");
  if (isEnglish()) return <Prose text={`${withLabels(error.message)} ${isAdvised ? "" : advice}`} />;
  const [, translated = MESSAGES.failed] = Object.entries(ERRORS).find(([known]) => known === code) ?? [];
  return (
    <>
      <Prose text={translated + advice} />
      <Original text={error.message} />
    </>
  );
}
