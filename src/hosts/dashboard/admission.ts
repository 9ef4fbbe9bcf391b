// Other users of this machine can reach loopback too, so the standalone dashboard asks for a token.

import { timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { digest } from "../../model/ids.ts";

const COOKIE_SECONDS = 400 * 24 * 3600;

export interface Admitted {
  /** What follows the dashboard's own address. */
  path: string;
  cookie?: string;
}

/**
 * The printed address starts with the token. The page then keeps it in the browser's storage, and sends it as a header,
 * so that no link holds it. A cookie goes to every port of a host, so the cookie opens only the page, and no data.
 */
export function admit({ url = "", headers }: IncomingMessage, token: string): Admitted | undefined {
  const pass = `wikiskill-${digest(`name ${token}`, 8)}=${digest(`page ${token}`, 32)}`;
  const prefix = `/${token}/`;
  if (areEqual(url.slice(0, prefix.length), prefix))
    return {
      path: url.slice(prefix.length),
      cookie: `${pass}; Path=/; Max-Age=${COOKIE_SECONDS}; HttpOnly; SameSite=Lax`,
    };

  const hasToken = areEqual(String(headers["x-wikiskill-token"]), token);
  const hasPass = headers.cookie?.split("; ").some((cookie) => areEqual(cookie, pass));
  const isPage = /^\/(page\.js|page\.css|icon\.svg)?$/.test(url);
  return hasToken || (hasPass && isPage) ? { path: url.slice(1) } : undefined;
}

function areEqual(given: string, expected: string): boolean {
  return timingSafeEqual(Buffer.from(digest(given, 64)), Buffer.from(digest(expected, 64)));
}
