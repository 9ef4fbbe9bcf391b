import type { Signal } from "../../model/session.ts";
import { oneLine } from "../../model/text.ts";

const SIGNALS_KEPT = 20;
const EXCERPT_CHARS = 240;

/** Keeps the latest signals. When full it drops a correction first, since phrases give the most false alarms. */
export function withSignal(signals: readonly Signal[], kind: Signal["kind"], text: string): Signal[] {
  const all = [...signals, { kind, text: excerptOf(text) }];
  const dropped = Math.max(
    0,
    signals.findIndex((signal) => signal.kind === "user-correction"),
  );
  return all.length > SIGNALS_KEPT ? all.toSpliced(dropped, 1) : all;
}

/** Both ends, since programs state their fault at either. */
function excerptOf(text: string): string {
  const half = EXCERPT_CHARS / 2;
  return oneLine(text.length > EXCERPT_CHARS ? `${text.slice(0, half)} … ${text.slice(-half)}` : text);
}
