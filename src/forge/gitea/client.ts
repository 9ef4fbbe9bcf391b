import * as z from "zod";
import { fieldsOf, stringOf } from "../../model/collections.ts";
import { messageOf, validate, WikiSkillError } from "../../model/errors.ts";
import { jsonOrNothing, oneLine } from "../../model/text.ts";
import { request } from "../../system/http.ts";
import type { ConnectOptions } from "../forge.ts";

export const PAGE_SIZE = 50;

export interface GiteaAddress {
  /** It ends in /api/v1. */
  apiUrl: string;
  owner: string;
  repo: string;
}

export class GiteaError extends WikiSkillError {
  /** Absent if there was no answer. */
  readonly status: number | undefined;
  /** Gitea has not yet worked out whether a pull request can be merged. It says so only in words. */
  readonly isEarly: boolean;

  constructor(status: number | undefined, detail: string) {
    super("github-failed", explain(status, oneLine(detail).slice(0, 300)));
    this.status = status;
    this.isEarly = status === 405 && /try again later/i.test(detail);
  }
}

function explain(status: number | undefined, detail: string): string {
  if (status === undefined) return `Gitea's API did not answer (${detail}).`;
  if (status === 401) return "Gitea refused the token (401). Make a new one under Settings > Applications.";
  const answer = `Gitea answered ${status} (${detail}).`;
  return status === 403 || status === 404
    ? `${answer} The token needs access to this repository, and the scopes read:repository and read:issue; to change anything, write:repository.`
    : answer;
}

/** Turns these answers into undefined. Any other fault still throws. */
export function unlessAnswered(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof GiteaError && statuses.includes(error.status ?? 0)) return undefined;
    throw error;
  };
}

export class GiteaClient {
  /** The repository's own path in the API. */
  readonly repo: string;
  readonly #apiUrl: string;
  readonly #options: ConnectOptions;

  constructor({ apiUrl, owner, repo }: GiteaAddress, options: ConnectOptions) {
    this.repo = `/repos/${owner}/${repo}`;
    this.#apiUrl = apiUrl;
    this.#options = options;
  }

  async get<Schema extends z.ZodType>(path: string, schema: Schema): Promise<z.output<Schema>> {
    return validate(schema, await this.send("GET", path), "Gitea's answer");
  }

  /**
   * A server may allow fewer to a page than were asked for, so only an empty page is the last.
   * That holds for lists that the database filters, as it does pull requests and the feed, but not for a timeline.
   */
  async all<Schema extends z.ZodType>(path: string, schema: Schema): Promise<z.output<Schema>[]> {
    const items: z.output<Schema>[] = [];
    for (let page = 1; ; page++) {
      const more = await this.get(
        `${path}${path.includes("?") ? "&" : "?"}limit=${PAGE_SIZE}&page=${page}`,
        z.array(schema).nullable(),
      );
      if (!more?.length) return items;
      items.push(...more);
    }
  }

  async send(method: string, path: string, body?: object): Promise<unknown> {
    const { token, timeoutSeconds, signal } = this.#options;
    const headers = { "content-type": "application/json", ...(token && { authorization: `token ${token}` }) };
    const reply = await request(
      this.#apiUrl + path,
      { method, headers, body: body && JSON.stringify(body), signal },
      timeoutSeconds * 1000,
    ).catch((error: unknown) => {
      throw new GiteaError(undefined, messageOf(fieldsOf(error).cause ?? error));
    });
    const answer = jsonOrNothing(await reply.text());
    if (!reply.ok) throw new GiteaError(reply.status, stringOf(fieldsOf(answer).message) || reply.statusText);
    return answer;
  }
}
