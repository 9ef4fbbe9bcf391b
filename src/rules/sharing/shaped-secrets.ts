import type { SecretSpan } from "./secret-values.ts";
import { isJumble, isRandom, isStandIn, isWords } from "./secret-values.ts";

// Secrets that are known by their shape or their place, and that secretlint's rules leave out.
// Every pattern starts only at the start of a word and has bounded gaps, so that its cost is linear.

interface Shape {
  kind: string;
  /** Group 1 is the secret. */
  pattern: RegExp;
  isSecret?: (value: string) => boolean;
}

const isValue = (value: string): boolean => isJumble(value) || !isStandIn(value);

const SHAPES: readonly Shape[] = [
  {
    kind: "private-key",
    pattern:
      /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:(?!-----BEGIN)[\s\S]){20,16000}?-----END [A-Z ]{1,50}-----)/dg,
    isSecret: (block) => /[A-Za-z\d+/]{20}/.test(block),
  },
  // A key that was cut off, whose lines may each have a log's prefix.
  {
    kind: "private-key",
    pattern:
      /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:(?:\n|\\n| )[^\n]{0,80}?[A-Za-z\d+/=]{20,}){1,200})/dg,
  },
  {
    kind: "private-key",
    pattern: /\b(LS0tLS1CRUdJTi[\w+/=]{20,})/dg,
    isSecret: (value) => Buffer.from(value.slice(0, 80), "base64").includes("PRIVATE"),
  },
  // Digits and then a slash or a query are a port, not a password.
  {
    kind: "url-password",
    pattern:
      /(?<!docker|oci):\/\/[^\s/:@?#[]{0,200}:(?!\d{1,5}[/?#])([^\s/]{1,300}|[^\s@"'<>]{1,300})@(?!sha256:)[\w[]/dg,
    isSecret: (value) =>
      isJumble(value) || !/^[$<{[%*]|^\.\.\.|^x{3,}$|^(pass(word)?|pwd|token|secret)$/i.test(value),
  },
  { kind: "url-password", pattern: /https?:\/\/([\w-]{20,500})(?::x-oauth-basic)?@/dg, isSecret: isValue },
  // Connection strings with no scheme: Go's, Oracle's, and user:password@host:port.
  {
    kind: "url-password",
    pattern: /(?<![\w.-])[\w.-]{1,80}:(?!\/\/)(\S{1,300})@(?:tcp[46]?|unix)\(/dg,
    isSecret: isValue,
  },
  { kind: "url-password", pattern: /\bjdbc:oracle:\w{1,9}:\w{1,80}\/(\S{1,300})@/dg, isSecret: isValue },
  {
    kind: "url-password",
    pattern: /(?<![\w./:-])[\w.-]{1,80}:([^\s/]{8,300})@(?!sha256:)[\w.-]{1,200}:\d{2,5}\b/dg,
    isSecret: isJumble,
  },
  { kind: "assignment", pattern: /\bIDENTIFIED (?:WITH \w+ )?BY ["']([^"'\n]{1,200})/dgi, isSecret: isValue },
  {
    kind: "assignment",
    pattern: /=(?=[\w%.+/-]{16})(?<=\bcookie["']?:[^\n]{1,2000})([\w%.+/=-]{16,})/dgi,
    isSecret: isRandom,
  },
  {
    kind: "bearer-token",
    pattern:
      /(?:\bbearer\s{1,9}|\bauthorization["']?\s{0,9}[:=,]\s{0,9}["']?[a-z-]{2,20} )([\w.~+/=:-]{8,})/dgi,
    isSecret: (value) => isValue(value) && !isWords(value),
  },
  { kind: "jwt", pattern: /(?<![\w-])(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})/dg },
  {
    kind: "api-key",
    pattern:
      /(?<![\w-])(sk-(?:[A-Za-z0-9]{24,}|(?:proj|ant|svcacct|or)-[\w-]{24,})|pypi-AgE[\w-]{50,}|(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}|AIza[\w-]{35}|ya29\.[\w-]{30,}|hv[sb]\.[\w-]{24,}|do[por]_v1_[a-f\d]{64}|dckr_pat_[\w-]{20,}|AGE-SECRET-KEY-1[A-Z\d]{50,})/dg,
  },
];

export function findShapedSecrets(text: string): SecretSpan[] {
  return SHAPES.flatMap(({ kind, pattern, isSecret }) =>
    [...text.matchAll(pattern)].flatMap(({ 1: value = "", indices }) => {
      const [start = 0, end = 0] = indices?.[1] ?? [];
      return isSecret?.(value) === false ? [] : [{ kind, start, end }];
    }),
  );
}
