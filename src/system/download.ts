import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { messageOf } from "../model/errors.ts";
import { openRequest } from "./http.ts";

export interface Transfer {
  signal?: AbortSignal;
  /** `total` is 0 if the server does not say. */
  onProgress(bytes: number, total: number): void;
}

export async function download(url: string, path: string, { signal, onProgress }: Transfer): Promise<void> {
  const { ok, status, headers, body } = await openRequest(url, { signal });
  if (!ok || !body) {
    await body?.cancel();
    throw new Error(`the server answered ${status}`);
  }
  const total = Number(headers.get("content-length"));
  const counted = async function* (): AsyncGenerator<Uint8Array> {
    let bytes = 0;
    for await (const chunk of body) {
      bytes += chunk.length;
      onProgress(bytes, total);
      yield chunk;
    }
  };
  await pipeline(counted, createWriteStream(path));
}

/** `fetch` says only that it failed, and keeps the reason in the cause. */
export function whyUnreachable(error: unknown): string {
  return error instanceof Error && error.cause ? whyUnreachable(error.cause) : messageOf(error);
}
