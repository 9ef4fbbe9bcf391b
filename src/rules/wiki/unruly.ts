/** The parser's time or depth grows steeply on such text, which no person wrote. */
const TOO_DEEP = /^(?:[ \t]*(?:>|[-*+] |\d+[.)] )){12}|^[ \t]{60}[-*+\d>]/m;
const MOST_MARKS_IN_A_BLOCK = 1500;

export function isNestedTooDeeply(text: string): boolean {
  return TOO_DEEP.test(text);
}

export function isUnruly(text: string): boolean {
  const hasTooManyMarks = (block: string): boolean =>
    block.length > MOST_MARKS_IN_A_BLOCK && block.split(/[*_[<~]/).length > MOST_MARKS_IN_A_BLOCK;
  return isNestedTooDeeply(text) || text.split("\n\n").some(hasTooManyMarks);
}
