// Clients refuse, or cut, a tool's reply of more than about 25,000 tokens.

const REPLY_BYTES = 45_000;
const LEAST_ROOM = 2000;

/**
 * Cuts a reply's longest text or list to fit, starting at `offset`, and says where the rest begins.
 * A call that changed something cannot be repeated for the rest, so its reply only says that it was cut.
 */
export function bounded(
  reply: Record<string, unknown>,
  offset: number,
  canRepeat: boolean,
): Record<string, unknown> {
  if (offset === 0 && bytesOf(reply) <= REPLY_BYTES) return reply;
  const [longest, ...others] = Object.keys(reply).sort((a, b) => bytesOf(reply[b]) - bytesOf(reply[a]));
  const whole = longest === undefined ? undefined : reply[longest];
  if (longest === undefined || !isCuttable(whole)) return reply;

  const rest = { ...reply, [longest]: undefined };
  const shortened = others.filter((key) => bytesOf(reply[key]) > REPLY_BYTES / 4);
  for (const key of shortened) {
    const value = reply[key];
    if (isCuttable(value)) rest[key] = beginningOf(value, REPLY_BYTES / 4);
  }
  const part = beginningOf(whole.slice(offset), Math.max(LEAST_ROOM, REPLY_BYTES - bytesOf(rest)));
  const end = offset + part.length;
  const page = { ...rest, [longest]: part };
  if (end >= whole.length) return page;

  const cut = `${longest} is cut at ${end} of ${whole.length}.`;
  return canRepeat
    ? { ...page, nextOffset: end, more: `${cut} Repeat the call with offset: ${end}.` }
    : { ...page, more: cut };
}

function isCuttable(value: unknown): value is string | unknown[] {
  return typeof value === "string" || Array.isArray(value);
}

/** Never empty, so that paging always moves on. */
function beginningOf(whole: string | unknown[], room: number): string | unknown[] {
  let part = whole.slice(0, room);
  while (part.length > 1 && bytesOf(part) > room) part = part.slice(0, Math.floor(part.length * 0.9));
  // Half a character is none.
  return typeof part === "string" ? part.replace(/(?<=.)\p{Cs}$/su, "") : part;
}

function bytesOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value) ?? "");
}
