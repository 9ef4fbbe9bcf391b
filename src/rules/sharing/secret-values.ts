// What a value looks like, whatever it is called.

const PLACEHOLDER =
  /^(\$[{(]|\$(env:)?[A-Za-z_]\w*(?![\w$])[^!@#]*$|\{|%\w+%|%[s(]|<|\[|#\{|#\d+$|\.\.\.|…|(.)\3+$|your[_ -]|(my|some|the)[_ -]\D*$)|\*{3}|xxxx|\.\.\.$|…|redacted|placeholder|example|changeme|_here$/i;
const STOCK_WORD =
  /^(true|false|null|nil|none|undefined|yes|no|on|off|required|optional|missing|empty|unset|invalid|expired|string|str|text|number|boolean|bytes|any|unknown|include|omit|same-origin|inherit|read|write|bearer|basic|value|name|password|secret|token|key)$/i;
const PATH =
  /^(~|\.{1,2})?\/([\w.@-]+\/)*[a-z_.][a-z\d_.-]*\/?$|^[A-Za-z]:\\|^[a-z][\w+]*:\/\/|^[\w./-]+\.(json|ya?ml|toml|pem|key|txt|env|md|[jt]sx?|py|rb|go|rs)(:\d+)*$/;
const CALL = /^[A-Za-z_][\w.:?]*[([<]/;
const MEMBER = /^[@$]?[A-Za-z_][A-Za-z_]*\d{0,2}((\??\.|::|->)[A-Za-z_][A-Za-z_]*\d{0,2})+!?$/;
const VERSION_OR_DATE = /^[\^~v<>=]*\d+([.:-]\d+)+([.+-]?[A-Za-z][\w.:-]*)?$/;
const WORD = /^([A-Z]?[a-z]{1,20}|[A-Z]{1,20}s?|\d{1,4}|[A-Za-z]{1,12}\d{1,3})$/;
/** A variable in capitals, a whole call, and the keys of Amazon's manuals. */
const NEVER_A_JUMBLE =
  /^(\$\{?|%)[A-Z][A-Z\d_]*[}%]?$|^[a-z]{3}[\w.]*[([][\w.,'"()[\]]*[)\]][,;]?$|EXAMPLE(KEY)?$/;
const SYMBOL_IN_A_WORD = /[!#^~*&+;|][A-Za-z\d]|[A-Za-z\d][!#^~&+?|]./;
const FILLER =
  /pass(word|phrase|wd)?|secret|token|key|api|auth|access|value|user|my|your|the|some|new|old|here|test(ing)?|dummy|fake|sample|example|demo|super|secure|strong|foo|ba[rz]|abc(d(e(fg?)?)?)?|def|xyz|0?123(4(5(6(7(8(90?)?)?)?)?)?)?|456|789|(?<run>[a-z\d])\k<run>{3,}|[_. -]/gi;

/** A variable, a template, a path or a stand-in such as `<token>`. It is never the secret itself. */
export function isStandIn(value: string): boolean {
  return (
    value.length < 4 ||
    PLACEHOLDER.test(value) ||
    STOCK_WORD.test(value) ||
    PATH.test(value) ||
    VERSION_OR_DATE.test(value)
  );
}

export function isCode(value: string): boolean {
  return CALL.test(value) || MEMBER.test(value);
}

/** Prose, or an identifier made of words, such as `db-creds`, `oauth2Client` or `GH_TOKEN`. */
export function isWords(value: string): boolean {
  if (/[^\p{ASCII}]/u.test(value)) return true;
  const parts = value
    .split(/[\s_.,:;/'`()|-]+|(?<=[a-z]{2}\d?|[A-Z]{2})(?=[A-Z][a-z]{2})|(?<=[a-z]{3})(?=[A-Z]{2,}$)/)
    .filter(Boolean);
  return parts.every((part) => WORD.test(part));
}

/** It looks generated, so even a weak hint beside it is enough. */
export function isRandom(value: string): boolean {
  const switches = value.match(/[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z]/g)?.length ?? 0;
  return value.length >= 12 && switches >= 3 && /^[\w+/=.~%!@#$^&*-]+$/.test(value) && !isWords(value);
}

/**
 * Letters, digits and symbols in no order. Beside a telling name this outranks every exemption, since a
 * password may begin like a variable or hold a bracket. Code and templates are made of longer words.
 */
export function isJumble(value: string): boolean {
  if (!/^[!-~]{8,}$/.test(value) || NEVER_A_JUMBLE.test(value) || PATH.test(value)) return false;
  const pieces = value.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
  const meanLength = pieces.join("").length / pieces.length;
  if (pieces.length < 3 || VERSION_OR_DATE.test(value)) return false;
  // The less else speaks for code, the longer its pieces may be.
  if (SYMBOL_IN_A_WORD.test(value)) return meanLength < 5;
  return meanLength < (isWords(value.replace(/[^A-Za-z\d]+/g, " ")) ? 2 : 3.5);
}

/** Made of nothing but words and runs that stand for a secret, such as `mypassphrase`, `xyz789` or `ghp_xxxx`. */
export function isExample(value: string): boolean {
  const withoutVendor = value.replace(/^[a-z]{2,10}([_-](ant|api\d*|proj|live|test|pat)){0,2}[_-]/, "");
  const isFiller = (text: string): boolean => /^[\W_\d]{0,2}$/.test(text.replace(FILLER, ""));
  return isFiller(value) || isFiller(withoutVendor) || /EXAMPLE(KEY)?$|^[\w-]{0,16}\.\.\.$/.test(value);
}

export interface SecretSpan {
  kind: string;
  start: number;
  end: number;
}
