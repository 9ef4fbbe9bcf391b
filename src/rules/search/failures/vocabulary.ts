// How much each word of a program's output tells about which failure it is.

function wordsOf(text: string): ReadonlySet<string> {
  return new Set(text.trim().split(/\s+/));
}

/** Any failed build, test or command says these. */
const GENERIC = wordsOf(`
  aborted aborting above actual again an assert asserting assertion at available bash be been below build builds built call called can
  check code command compilation compile complete completed debug detail details did do does done due during e equal equals err errno error errors
  exception execute executing execution exit exited exiting expect expected fail failed failing fails failure failures false fatal finished
  following for found from got has have help hint in info information install installation installing is it job last later line lines log logs make
  message more most non nonzero note now npm occurred of ok on one or output passed please previous problem problems process received recent
  result results return returned run running script see sh should something stack status stderr stdout step stop t task terminated test tests that
  the there this to trace traceback true try two was went were while with wrong you your zero a and are as but by warning warn zsh eval`);

/** The everyday words of error messages. One of these in place of another makes another message, where any other word may be a name. */
const ORDINARY = wordsOf(`
  access address after already argument arguments array attribute before bind block boolean branch buffer byte bytes cannot certificate
  character child class close column commit connect connection constraint constructor convert copy could create database decode delete
  dependency device dict directory disk duplicate element empty encode end entry exist exists fetch few field file files find flag float folder
  foreign format function group header heap host image import index input instance int integer interface invalid key large left library limit list
  load local lock long many match member memory merge method mode module must name network never new no none not null number object old only
  open option out package parameter parse path peer permission pipe pointer port primary private property protocol public pull push range read
  ref reference relation remote remove repository request require reset resolve resource response right role row rule schema send server service set short
  signal size small socket source space start str stream string struct such symbol syntax table tag target time timeout token too trait tuple type
  unique unknown use user value variable version view volume without write`);
const ORDINARY_ENDING = /^[a-z]{3,}(able|ible|ed|ing|tion|sion|ment|ly|ive|ous)$/;

/** These bind a sentence, or are in every other message. */
const SLIGHT = wordsOf("no not cannot could unable file files must any out too if when than");
const COMMON_EXCEPTION =
  /^(Type|Value|Runtime|Assertion|Syntax|Reference|Argument|Standard|Operation|OS|IO)(Error|Exception)$/;

/** Many programs use these phrases, for unrelated mistakes, so each weighs as one word. */
export const STOCK_PHRASE =
  /no such file or directory|permission denied|(?<=command |: \d+: \S{1,80}: )not found|timed out|internal server/gi;

/** A language says these of any slip in a program, so they tell nothing about the cause. */
const SYMPTOM = new RegExp(
  Object.values({
    nothingThere:
      /propert\w+ (\S+ )?of (undefined|null)|\b(undefined|null) is not an object|'NoneType'|\bfor nil\b|\bon null\b|\bnil pointer|Null(Pointer|Reference)Exception|on a `None` value|Segmentation fault/,
    unknownName:
      /is not defined$|has no attribute|\bKeyError\b|[Uu]ndefined(:| (local )?(method|variable|array key))|[Cc]annot find (name|symbol)|does not exist on type/,
    wrongKind: /is not (a function|a constructor|iterable|callable|subscriptable|assignable to)/,
    pastTheEnd: /index out of (range|bounds)|IndexOutOf\w+Exception/,
  })
    .map(({ source }) => source)
    .join("|"),
  "m",
);

export function isSymptom(text: string): boolean {
  return SYMPTOM.test(text);
}

const CODE =
  /^(ERR_\w+|E(?!RRORS?$|XPECTED$)[A-Z]{4,}|(?!L\d)[A-Z]{1,4}\d{3,5}|\w+(Error|Exception|Warning)|SIG[A-Z]{3,4})$/;
const UNSPACED = /^[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]$/u;
const GENERIC_CHARACTERS = "错误失败异常命令执行安装构建测试请查看详情的了";

/** Such as TS2322, EADDRINUSE or KeyError. */
export function isCode(word: string): boolean {
  return CODE.test(word);
}

export function isOrdinary(lowerCase: string): boolean {
  return (
    GENERIC.has(lowerCase) ||
    ORDINARY.has(lowerCase) ||
    SLIGHT.has(lowerCase) ||
    ORDINARY_ENDING.test(lowerCase) ||
    UNSPACED.test(lowerCase)
  );
}

export const CODE_WEIGHT = 2;
export const GENERIC_WEIGHT = 0.05;

/** An everyday word that is not generic weighs 1. */
export function weightOf(word: string): number {
  if (isCode(word)) return COMMON_EXCEPTION.test(word) ? 0.8 : CODE_WEIGHT;
  const lowerCase = word.toLowerCase();
  if (GENERIC.has(lowerCase) || GENERIC_CHARACTERS.includes(word)) return GENERIC_WEIGHT;
  if (UNSPACED.test(word)) return 0.5;
  return SLIGHT.has(lowerCase) || word.length === 1 ? 0.35 : 1;
}

/** Whether `text` holds `name`, and not merely as a part of a longer word. */
export function hasWhole(text: string, name: string): boolean {
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
    if (!/\w/.test(text.charAt(at - 1) + text.charAt(at + name.length))) return true;
  }
  return false;
}
