import type { Signal } from "../../model/session.ts";
import { oneLine } from "../../model/text.ts";

const SIGNALS_KEPT = 20;
const EXCERPT_CHARS = 240;

const CORRECTION = new RegExp(
  [
    "^\\W*(no|nope|wrong|stop)[,.!]",
    "\\b(that|this|it)(['’]s| is| was) (wrong|incorrect|not (right|correct|what))",
    "\\byou (got it wrong|were wrong|are wrong|broke|forgot|missed|misunderstood|should(n['’]t| not)? have)",
    "\\b(i (told|asked) you|i (already )?said|not what i (asked|meant|wanted)|don['’]t do that|undo that)",
    "不对|错了|不是这样|不是这个意思|不是我要的|我说过|我说的是|别这样|不要这样|你忘了|你漏了|重新来|改回",
  ].join("|"),
  "i",
);

export function isCorrection(message: string): boolean {
  return CORRECTION.test(message.slice(0, 2000).replaceAll("对不对", ""));
}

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
