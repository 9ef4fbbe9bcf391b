import type { IncomingMessage, ServerResponse } from "node:http";
import { OPERATIONS, readAsset } from "../../app/dashboard/api.ts";
import type { Viewer } from "../../app/dashboard/viewer.ts";
import { readJson } from "../../app/lessons/submissions.ts";
import type { Machine } from "../../app/machine/machine.ts";
import { fieldsOf } from "../../model/collections.ts";
import { codeOf, messageOf } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";

const ASSETS = new Map<string, [name: Parameters<typeof readAsset>[1], type: string]>([
  ["", ["index.html", "text/html; charset=utf-8"]],
  ["page.js", ["page.js", "text/javascript; charset=utf-8"]],
  ["page.css", ["page.css", "text/css; charset=utf-8"]],
  ["icon.svg", ["icon.svg", "image/svg+xml"]],
]);

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "cache-control": "no-store",
};

const STATUS: Record<string, number> = {
  "invalid-input": 400,
  "not-found": 404,
  "too-large": 413,
  refused: 409,
  outdated: 409,
  "not-joined": 409,
};

/** Answers a request for `path`, which is what follows the dashboard's own address. It never throws. */
export async function answer(
  machine: Machine,
  viewer: Viewer,
  path: string,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  try {
    if (!isSameOrigin(request)) return refuse(response, 403, "The dashboard answers only its own page.");
    const [route = "", query] = path.split(/\?(.*)/s);
    const asset = ASSETS.get(route);
    const operation = OPERATIONS.get(`${request.method} ${route.replace(/^api\//, "")}`);
    if (asset && request.method === "GET")
      return send(response, 200, asset[1], await readAsset(machine, asset[0]));
    if (!operation) return refuse(response, 404, "There is no such route.");
    const input =
      request.method === "GET"
        ? Object.fromEntries(new URLSearchParams(query))
        : fieldsOf(await readJson(request, LIMITS.inputBytes));
    send(response, 200, "application/json", JSON.stringify(await operation(machine, input, viewer)));
  } catch (error) {
    refuse(response, STATUS[codeOf(error) ?? ""] ?? 503, messageOf(error), codeOf(error));
  }
}

export function refuse(response: ServerResponse, status: number, error: string, code?: string): void {
  send(response, status, "application/json", JSON.stringify({ error, code }));
}

const NOT_ADMITTED = `<!doctype html><meta charset="utf-8"><meta name="color-scheme" content="light dark">
<meta name="viewport" content="width=device-width"><title>WikiSkill</title><h1>WikiSkill</h1>
<p>This browser has not been let in yet. Run <code>wikiskill dashboard</code>, and open the whole address that it prints.
After that, this link will work here too.</p>
<p>A dashboard shows its own machine. If a teammate sent you this link, ask for the one under “Link for teammates”.</p>
<p lang="zh-CN">此浏览器尚未获准访问。请运行 <code>wikiskill dashboard</code>，并打开它输出的完整地址，之后即可使用此链接。
如果链接来自队友，请向对方索取“给队友的链接”。</p>`;

/** A person who followed a link gets a page, and the page's own script gets JSON. */
export function turnAway({ headers }: IncomingMessage, response: ServerResponse): void {
  if (headers.accept?.includes("text/html")) send(response, 403, "text/html; charset=utf-8", NOT_ADMITTED);
  else refuse(response, 403, "Open the whole address that `wikiskill dashboard` printed.", "not-admitted");
}

/** Checking the name too defeats DNS rebinding, where a foreign name is pointed at this machine. */
export function isFromLoopback({ headers, socket }: IncomingMessage): boolean {
  return (
    /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i.test(headers.host ?? "") &&
    /^(::1|(::ffff:)?127\.)/.test(socket.remoteAddress ?? "")
  );
}

/** Browsers name the origin of every write, so a write without one is refused too. */
function isSameOrigin({ method, headers }: IncomingMessage): boolean {
  const isForeignFetch =
    /-site$/.test(String(headers["sec-fetch-site"])) && headers["sec-fetch-dest"] !== "document";
  if (headers.origin === undefined) return method === "GET" && !isForeignFetch;
  return headers.origin.replace(/^https?:\/\//, "") === headers.host;
}

function send(response: ServerResponse, status: number, type: string, body: string | Uint8Array): void {
  response.writeHead(status, { ...HEADERS, "content-type": type }).end(body);
}
