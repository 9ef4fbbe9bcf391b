// A stand-in for GitHub Enterprise Server on loopback: real git over HTTP(S), and the REST routes of routes.js.
import { spawn } from "node:child_process";
import http from "node:http";
import https from "node:https";
import { buffer } from "node:stream/consumers";
import { Refusal, Repository } from "./repository.js";
import { ROUTES } from "./routes.js";
import { USERS } from "./users.js";

export { USERS };

export const tokenOf = (name) => `token-of-${name}`;

/** Far below GitHub's 100, so that every test pages. */
const PAGE_SIZE = 2;

const routes = Object.entries(ROUTES).map(([name, handle]) => {
  const [method, template] = name.split(" ");
  const pattern = new RegExp(`^/api/v3${template.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`);
  return { name, method, pattern, handle, template };
});

function userOf({ headers: { authorization = "" } }) {
  const [scheme, credentials = ""] = authorization.split(" ");
  const token = /basic/i.test(scheme)
    ? Buffer.from(credentials, "base64").toString().split(":")[1]
    : credentials;
  return Object.entries(USERS).find(([name]) => tokenOf(name) === token)?.[1];
}

export class GitHub {
  /** `{ method, route, user, at }` for each API call. */
  calls = [];
  /** Breaches of GitHub's schemas, by either side. The test fails on any. */
  violations = [];
  #operation;
  #faults = [];
  #pushes = Promise.resolve();

  static async start(root, env, tls) {
    const github = new GitHub();
    // The description has 12 MB, and most test files never start a GitHub.
    github.#operation = (await import("./openapi.js")).operation;
    github.repo = new Repository(root, env);
    const serve = (request, response) => github.#serve(request, response);
    github.server = tls ? https.createServer(tls, serve) : http.createServer(serve);
    await new Promise((resolve) => github.server.listen(0, "127.0.0.1", resolve));
    github.origin = `${tls ? "https" : "http"}://127.0.0.1:${github.server.address().port}`;
    github.apiUrl = `${github.origin}/api/v3`;
    github.url = `${github.origin}/acme/experience.git`;
    return github;
  }

  stop() {
    this.server.closeAllConnections();
    return new Promise((resolve) => this.server.close(resolve));
  }

  /**
   * Disturbs requests whose "METHOD path" matches: `before` runs first, and `status` replaces the
   * reply, after the work was done if `late`. Returns a function that lifts the fault.
   */
  disturb(pattern, { times = Number.POSITIVE_INFINITY, ...effect }) {
    const fault = { pattern, times, ...effect };
    this.#faults.push(fault);
    return () => {
      fault.times = 0;
    };
  }

  async #serve(request, response) {
    const url = new URL(request.url, this.origin);
    const body = await buffer(request).catch(() => Buffer.alloc(0));
    const fault = this.#faults.find(
      ({ pattern, times }) => times > 0 && pattern.test(`${request.method} ${url.pathname}${url.search}`),
    );
    if (fault) fault.times--;
    let reply;
    try {
      await fault?.before?.();
      if (!fault?.status || fault.late) {
        reply = url.pathname.startsWith("/api/")
          ? this.#api(request, url, body)
          : await this.#git(request, url, body);
      }
    } catch (error) {
      if (!(error instanceof Refusal)) this.violations.push(error.stack);
      reply = error.reply ?? { status: 500, body: { message: error.message } };
    }
    const { status, headers, body: content = { message: "Server Error" } } = fault?.status ? fault : reply;
    const isJson = !Buffer.isBuffer(content);
    response.writeHead(status, {
      "x-github-request-id": "0",
      ...(isJson && { "content-type": "application/json" }),
      ...headers,
    });
    response.end(isJson ? JSON.stringify(content) : content);
  }

  #api(request, url, raw) {
    const route = routes.find(
      ({ method, pattern }) => method === request.method && pattern.test(url.pathname),
    );
    if (!route) throw new Error(`The stand-in has no route ${request.method} ${url.pathname}`);
    const user = userOf(request);
    const params = route.pattern.exec(url.pathname).groups ?? {};
    this.calls.push({ method: request.method, route: route.name, user: user?.login, at: Date.now() });
    if (request.headers.authorization && !user) throw new Refusal(401, "Bad credentials");
    if (
      params.owner &&
      (`${params.owner}/${params.repo}` !== "acme/experience" || (!user && this.repo.isPrivate))
    )
      throw new Refusal(404, "Not Found");
    if (request.method !== "GET" && (!user || user.isReadOnly))
      throw new Refusal(403, "Resource not accessible by personal access token");
    if (params.owner && request.headers["x-github-api-version"] !== "2022-11-28")
      throw new Error("The API version is not pinned");

    // The activity log pages by cursor, and everything else by number.
    const pageKey = route.name.endsWith("/activity") ? "after" : "page";
    const body = raw.length > 0 ? JSON.parse(raw) : undefined;
    const query = Object.fromEntries(url.searchParams);
    const spec = this.#operation(route.method, route.template);
    spec.checkRequest(url.searchParams, body);
    let value = route.handle({ repo: this.repo, user, params, query, body, origin: this.origin });
    const headers = {};
    if (Array.isArray(value)) {
      const [page, size] = [Number(query[pageKey] ?? 1), Math.min(PAGE_SIZE, query.per_page ?? PAGE_SIZE)];
      url.searchParams.set(pageKey, page + 1);
      if (value.length > page * size) headers.link = `<${url}>; rel="next"`;
      value = value.slice((page - 1) * size, page * size);
    }
    const status = /^POST .*\/(pulls|requested_reviewers)$/.test(route.name) ? 201 : 200;
    return {
      status,
      headers,
      body: spec.reply(status, value, { asGiven: route.name.includes("/rules/") }),
    };
  }

  async #git(request, url, body) {
    const user = userOf(request);
    const isPush = request.url.includes("git-receive-pack");
    if (!user && (isPush || this.repo.isPrivate))
      return { status: 401, headers: { "www-authenticate": 'Basic realm="GitHub"' } };
    if (isPush && user.isReadOnly) return { status: 403 };
    if (!isPush || request.method !== "POST") return this.#backend(request, url, body);
    // One push at a time, so that each change is logged under the right name.
    this.#pushes = this.#pushes.then(async () => {
      const before = this.repo.branches();
      const reply = await this.#backend(request, url, body);
      this.repo.notePush(before, user);
      return reply;
    });
    return this.#pushes;
  }

  async #backend({ method, headers }, url, body) {
    const env = {
      ...this.repo.env,
      GIT_PROJECT_ROOT: this.repo.root,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: headers["git-protocol"] ?? "",
      HTTP_CONTENT_ENCODING: headers["content-encoding"] ?? "",
      CONTENT_TYPE: headers["content-type"] ?? "",
      CONTENT_LENGTH: String(body.length),
      REQUEST_METHOD: method,
      PATH_INFO: url.pathname,
      QUERY_STRING: url.search.slice(1),
    };
    const backend = spawn("git", ["http-backend"], { env, stdio: ["pipe", "pipe", "ignore"] });
    backend.stdin.on("error", () => {}).end(body);
    const output = await buffer(backend.stdout);
    const split = output.indexOf("\r\n\r\n");
    const { Status = "200", ...cgiHeaders } = Object.fromEntries(
      output
        .toString("utf8", 0, split)
        .split("\r\n")
        .map((line) => line.split(": ")),
    );
    return { status: Number.parseInt(Status, 10), headers: cgiHeaders, body: output.subarray(split + 4) };
  }
}
