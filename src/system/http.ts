import { EnvHttpProxyAgent, type RequestInit as UndiciInit, fetch as undiciFetch } from "undici";

let dispatcher: EnvHttpProxyAgent | undefined;

/** `fetch` that honours HTTPS_PROXY and NO_PROXY, as git does, and gives up after a time. The reply has been read whole. */
export async function request(
  url: string,
  init: Omit<UndiciInit, "dispatcher">,
  timeoutMs: number,
): Promise<Response> {
  // Unlike AbortSignal.timeout, this timer keeps the process alive. A dropped socket may leave nothing else that does.
  const timeout = new AbortController();
  const timer = setTimeout(
    () => timeout.abort(new Error(`it was silent for ${timeoutMs / 1000} s`)),
    timeoutMs,
  );
  const signal = init.signal ? AbortSignal.any([timeout.signal, init.signal]) : timeout.signal;
  try {
    const reply = await openRequest(url, { ...init, signal });
    const body = await reply.arrayBuffer();
    const whole = new Response(body.byteLength > 0 ? body : null, {
      status: reply.status,
      statusText: reply.statusText,
      headers: [...reply.headers],
    });
    return Object.defineProperty(whole, "url", { value: reply.url });
  } finally {
    clearTimeout(timer);
  }
}

/** The same, for a reply that is too large to hold. It gives up only after minutes of silence. */
export function openRequest(
  url: string,
  init: Omit<UndiciInit, "dispatcher">,
): ReturnType<typeof undiciFetch> {
  dispatcher ??= proxyAgent();
  return undiciFetch(url, { ...init, dispatcher });
}

/** undici 6 warns that this class is experimental, and has no switch for that. undici 7 would need Node 20.18. */
function proxyAgent(): EnvHttpProxyAgent {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return new EnvHttpProxyAgent();
  } finally {
    process.emitWarning = emitWarning;
  }
}
