/** Every kind of message that the dashboard can show in another language. */
export type MessageKind =
  | "not-fetched"
  | "as-of"
  | "sync-failed"
  | "vanished"
  | "set-aside"
  | "reviewer-failed"
  | "newer-records"
  | "unreadable-files"
  | "reviews-unlisted"
  | "withheld"
  | "approved"
  | "approved-here"
  | "trusted-branch"
  | "absorbed"
  | "rolled-back"
  | "rollback-waits"
  | "synced"
  | "shared"
  | "guard-allowed"
  | "guard-refused"
  | "claimed"
  | "reviewed"
  | "failed"
  | "by"
  | "overrode"
  | "pull"
  | "pull-by"
  | "pull-unproven"
  | "removal"
  | "removal-by"
  | "pinned"
  | "unpinned"
  | "verdict-accepted"
  | "verdict-deferred"
  | "verdict-rejected"
  | "first-recorded"
  | "unaccounted"
  | "meaning-indexing"
  | "meaning-not-ready"
  | "matched-id"
  | "matched-meaning"
  | "matched-meaning-and-words"
  | "matched-name"
  | "matched-words"
  | "hook-problem";

/** What is said, as data and in English. */
export interface Message {
  kind: MessageKind;
  values: (string | number)[];
  text: string;
  /** It quotes words that have no translation, such as a server's. */
  isQuoting?: boolean;
}

export function message(kind: MessageKind, text: string, ...values: (string | number)[]): Message {
  return { kind, values, text };
}

export function quoting(kind: MessageKind, text: string, ...values: (string | number)[]): Message {
  return { kind, values, text, isQuoting: true };
}
