// Whether a person's message corrects the agent, in English and Chinese.

const READ_CHARS = 2000;

const anyOf = (...patterns: RegExp[]): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join("|"), "i");

/** It says that what the agent did is wrong. */
const OBJECTS = anyOf(
  /^\W*((hm+|um+|uh|oh|ah)\W+)?((no|nope|nah|wrong|stop|wait|hold on)\s*([,.!:;—–-]|no\b)|no (we|you|don'?t|never|use|always)\b)/,
  /(?<!\b(when|if|unless) )\b(that|this|it)('s| is| was) (wrong|incorrect|not (right|correct|what|how))/,
  /\byou (got it wrong|were wrong|are wrong|broke|forgot|missed|misunderstood|should(n't| not)? have|keep \w+ing)/,
  /\b(i (told|asked) you|i (already )?said|not what i (asked|meant|wanted)|don't do that|(undo|revert) (that|this|it)|why did you)/,
  /(^|[\s，,。！!])(不|别|停|错|不是|等等)[，,。！!]|不行[，,。！!]|不[对對]|(?<![报報出])[错錯]了(?!的)|不是这样|不是这个意思|不是我要的|我说过|我说的是|别这样|不要这样|你忘了|你漏了|重新来|改回/,
);
/** It says how things are done here, beyond this one step. */
const STATES_A_RULE = anyOf(
  // "It always crashes" and "it should be blue" are about the matter in hand.
  /(?<!\b(it|that|this|i)('s|'ve)? )\b(always|never)\b(?! (mind|seen|getting)\b)/,
  /(?<!\b(it|that|this|i|the \w+) )\b(must|has to|have to|should(n't| not)? be)\b/,
  /\b(from now on|next time|in (the )?future|going forward|every time|convention|policy|house style)\b/,
  /\bwe (?!(can|could|might|will|should|were|haven't|have to go|(don't )?need|want|did|just|already|still|get|got|see)\b)[a-z']+/,
  /\b(in|for) (this|our) (repo|repository|project|codebase|team|monorepo)\b|\b(this|our) (repo|project|codebase|team)\b|\bour \w+ (is|are|must)\b/,
  /\b(deprecated|not allowed|generated)\b/,
  /[我咱][们們](?!先|再|来|看|试|继续|现在|明天)|以[后後]|今后|下次|永远|一律|始终|必[须須]|禁止|不允许|规范|约定|统一|生成的/,
  /(总是|每次)(?!.{0,12}(报错|出错|失败|崩溃))|(?<!还是|仍然|依然)不能|(这个|本)(项目|仓库)|项目里|团队/,
);
/** It names the thing to use, or to leave. A word that only points, as in "use the other file", names none. */
const NAMES_A_CHOICE = anyOf(
  /\b(use|using|run|prefer) (?!(the|that|this|those|these|it|them|a|an|my|your|another)\b)\S/,
  /(要用|请用|改用|应该用|得用|别用|不要用|[，,]\s*用)(?!\s*(另|那|这|上面|下面|刚才))/,
);
/** It forbids or commands in its first words, which is a correction only once the agent has done something. */
const INSTRUCTS = anyOf(
  /^\W*(please |actually,? |(ok(ay)?,? )?but |remember\W+|you (should|must) )?(don't(?! (forget|worry))|do not|stop \w+ing|never(?! ?mind)|always|we (never|always|don't|do not|only))\b/,
  /^\W*(actually|from now on)\b|^\W*(we |please )?use \S+,? (not|instead of|rather than) /,
  /(^|[\s，,。！!])请?(不要|别(?![的人])|千万|永远|以后|记住|我们(从来|从不|一律|不用))|用的?是.{1,20}不是/,
);

/** It may deserve a lesson. Most such messages are about one step alone. */
export function isCorrection(message: string): boolean {
  return OBJECTS.test(ownWordsOf(message));
}

/** A correction that the next agent would need too. */
export function isLastingCorrection(message: string, hasActed: boolean): boolean {
  const words = ownWordsOf(message);
  const corrects = OBJECTS.test(words) || (hasActed && INSTRUCTS.test(words));
  // A question may object, but it lays nothing down.
  const statements = words
    .split(/(?<=[.!?]\s|[。！？\n])/)
    .filter((sentence) => !/[?？]\s*$/.test(sentence))
    .join("");
  return corrects && (STATES_A_RULE.test(statements) || NAMES_A_CHOICE.test(statements));
}

/** Without what is pasted or quoted, and without the question 对不对, which holds the objection 不对. */
function ownWordsOf(message: string): string {
  return message
    .slice(0, READ_CHARS)
    .replace(/```[\s\S]*?```|^>.*$|对不对/gm, "")
    .replaceAll("’", "'");
}
