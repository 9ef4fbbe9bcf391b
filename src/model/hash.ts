/** 53 bits from two FNV-1a lanes: too many for two terms of one wiki to share. It is quick, and keeps no secret. */
export function hashOf(term: string): number {
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let at = 0; at < term.length; at++) {
    low = Math.imul(low ^ term.charCodeAt(at), 0x01000193);
    high = Math.imul(high ^ term.charCodeAt(at), 0x85ebca6b) ^ (high >>> 15);
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}
