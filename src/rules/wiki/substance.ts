// Tells a real cause or method from what is written only to fill the field.

const FILLER = new Set(
  `a above all already and any anything applicable applied are as at be been below cause complete completed description details did do
  done everything expected finished fix fixed general good is issue issues it just later method n na needed nil no none not nothing now
  null ok okay placeholder problem required resolved root said same see solved step success successful successfully sure task tasks
  tba tbd test the this title to todo undefined unclear unknown various was work worked working works xxx yes`.split(
    /\s+/,
  ),
);
const CHINESE_FILLER = /^(无|没有|未知|不详|不适用|同上|待定|略|(任务)?已?(完成|修复|解决)了?)$/;
const LONGEST_FILLER = 80;

export function saysSomething(text: string | undefined): boolean {
  if (text === undefined) return false;
  if (text.length > LONGEST_FILLER) return /\p{L}/u.test(text);
  const words = text.toLowerCase().match(/\p{L}+/gu) ?? [];
  return words.some((word) => !FILLER.has(word) && !CHINESE_FILLER.test(word));
}

/** What keeps a lesson from being evidence. */
export function missingFrom(lesson: { rootCause?: string; general?: string }): ("rootCause" | "general")[] {
  return (["rootCause", "general"] as const).filter((field) => !saysSomething(lesson[field]));
}
