import { spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { vi } from "vitest";
import { succeed, writeFiles } from "../support/programs.js";

const NOBODY = 65534;
const PASSWORD = "only-for-tests";
export const eventually = (check) => vi.waitFor(check, { timeout: 90_000, interval: 500 });

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  server.close();
  return port;
}

/** A real Gitea on loopback. Alice owns each repository, and bob and the bot may write to it. */
export class Gitea {
  tokens = {};
  #repositories = 0;

  static async start() {
    const gitea = new Gitea();
    const dir = mkdtempSync(join(tmpdir(), "wikiskill-gitea-"));
    const port = await freePort();
    Object.assign(gitea, {
      dir,
      origin: `http://127.0.0.1:${port}`,
      apiUrl: `http://127.0.0.1:${port}/api/v1`,
    });
    const settings = {
      server: {
        HTTP_ADDR: "127.0.0.1",
        HTTP_PORT: port,
        ROOT_URL: gitea.origin,
        DISABLE_SSH: true,
        OFFLINE_MODE: true,
      },
      database: { DB_TYPE: "sqlite3", SQLITE_JOURNAL_MODE: "WAL", SQLITE_TIMEOUT: 60_000 },
      security: { INSTALL_LOCK: true },
      cron: { ENABLED: false },
      "cron.update_checker": { ENABLED: false },
      actions: { DEFAULT_ACTIONS_URL: "self" },
      log: { LEVEL: "Error" },
    };
    const sections = Object.entries(settings).map(
      ([name, keys]) =>
        `[${name}]\n${Object.entries(keys)
          .map((pair) => pair.join(" = "))
          .join("\n")}\n`,
    );
    const config = join(dir, "app.ini");
    writeFileSync(config, sections.join(""));

    // Gitea refuses to run as root.
    const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
    if (user.uid) for (const path of [dir, config]) chownSync(path, NOBODY, NOBODY);
    const options = { ...user, cwd: dir, env: { PATH: process.env.PATH, HOME: dir } };
    const common = ["--work-path", dir, "--config", config];
    await succeed("gitea", [...common, "migrate"], options);
    for (const name of ["alice", "bob", "bot"]) {
      const account = [
        "--username",
        name,
        "--email",
        `${name}@example.invalid`,
        "--password",
        PASSWORD,
        "--must-change-password=false",
      ];
      const said = await succeed(
        "gitea",
        [...common, "admin", "user", "create", ...account, "--access-token"],
        options,
      );
      [gitea.tokens[name]] = /\b[0-9a-f]{40}\b/.exec(said);
    }
    gitea.process = spawn("gitea", [...common, "web"], { ...options, stdio: "ignore" });
    await eventually(() => gitea.api("alice", "GET", "/user"));
    return gitea;
  }

  async stop() {
    this.process.kill();
    await once(this.process, "exit");
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }

  async api(user, method, path, body) {
    const headers = { authorization: `token ${this.tokens[user]}`, "content-type": "application/json" };
    const reply = await fetch(this.apiUrl + path, { method, headers, body: body && JSON.stringify(body) });
    const text = await reply.text();
    if (!reply.ok)
      throw Object.assign(new Error(`${method} ${path}: ${reply.status} ${text}`), { status: reply.status });
    return text && JSON.parse(text);
  }

  async repository(fields) {
    const name = `experience-${++this.#repositories}`;
    await this.api("alice", "POST", "/user/repos", {
      name,
      private: true,
      default_branch: "main",
      ...fields,
    });
    const api = (user, method, path = "", body = undefined) =>
      this.api(user, method, `/repos/alice/${name}${path}`, body);
    for (const user of ["bob", "bot"])
      await api("alice", "PUT", `/collaborators/${user}`, { permission: "write" });
    /** Gitea works out in the background whether a pull request can be merged. */
    const merge = async (user, pull, fields = {}) => {
      await eventually(() =>
        api(user, "POST", `/pulls/${pull}/merge`, { Do: "merge", ...fields }).catch((error) => {
          if (/try again later/.test(error.message)) throw error;
        }),
      );
      return (await api(user, "GET", `/pulls/${pull}`)).merged;
    };
    return { url: `${this.origin}/alice/${name}.git`, api, merge };
  }

  /** Gives a machine this user's token, for git and for the API. */
  signIn(machine, user) {
    machine.env.WIKISKILL_TOKEN = this.tokens[user];
    const helper = `"!f() { echo username=${user}; echo password=${this.tokens[user]}; }; f"`;
    writeFiles(machine.home, {
      ".gitconfig": `[user]\nname = ${user}\nemail = ${user}@example.invalid\n[credential]\nhelper = ${helper}\n[init]\ndefaultBranch = main\n`,
    });
    return machine;
  }

  /** A page as alice sees it. */
  async open(url) {
    const login = await fetch(`${this.origin}/user/login`, {
      method: "POST",
      body: new URLSearchParams({ user_name: "alice", password: PASSWORD }),
      redirect: "manual",
    });
    const cookie = login.headers
      .getSetCookie()
      .map((set) => set.split(";")[0])
      .reverse()
      .join("; ");
    return fetch(url, { headers: { cookie }, redirect: "manual" });
  }

  /** Signs a browser in as alice. */
  async signInBrowser(context) {
    await context.request.post(`${this.origin}/user/login`, {
      form: { user_name: "alice", password: PASSWORD },
    });
  }
}
