/** One long tool result must not push the rest of a task out of the reviewer's sight. */
const ENTRY_CHARS = 2400;
/** The most that any setting of `maxTranscriptChars` asks for. */
const MOST_TRANSCRIPT_CHARS = 400_000;
/** Enough to see any secret whole that a cut would otherwise split. */
const UNCUT_CHARS = 64_000;

export type Speaker = "user" | "assistant" | "tool call" | "tool result" | "tool failure";

/** What an agent session has done since it was last handed over. It is not redacted, so it stays in memory. */
export class Trajectory {
  steps = 0;
  #entries: [Speaker, string][] = [];

  add(speaker: Speaker, text: string): void {
    if (!text.trim()) return;
    this.#entries.push([speaker, bothEnds(text, UNCUT_CHARS)]);
    const size = (): number =>
      this.#entries.reduce((total, [, kept]) => total + Math.min(kept.length, ENTRY_CHARS), 0);
    // The first entry is the request, without which the rest makes no sense.
    while (size() > MOST_TRANSCRIPT_CHARS) this.#entries.splice(1, 1);
  }

  /** Empties it. Each entry is redacted before it is shortened. */
  async take(redact: (text: string) => Promise<string>): Promise<{ steps: number; transcript: string }> {
    const steps = this.steps;
    const entries = this.#entries;
    this.steps = 0;
    this.#entries = [];
    const parts: string[] = [];
    for (const [speaker, text] of entries)
      parts.push(`[${speaker}] ${bothEnds(await redact(text), ENTRY_CHARS)}\n`);
    return { steps, transcript: parts.join("") };
  }
}

/** At most `limit` characters, saying where some were left out. */
export function bothEnds(text: string, limit: number): string {
  const gap = "\n[… part left out …]\n";
  if (text.length <= limit) return text;
  const head = Math.floor((limit - gap.length) / 3);
  return text.slice(0, head) + gap + text.slice(head + gap.length - limit);
}
