import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { tokenOf } from "../github/server.js";
import { CLI, cleanEnv, run, succeed, writeFiles } from "./programs.js";

/** Somebody's computer: a home folder, a git identity, credentials, and the built CLI. */
export class Machine {
  constructor(home, name, { user = name, token = user, cli = CLI } = {}) {
    this.cli = cli;
    this.home = home;
    this.root = join(home, ".dsh", "wikiskill");
    this.skillDir = join(home, ".dsh", "skills");
    this.cwd = this.folder("project");
    this.env = { ...cleanEnv(home), ...(token && { WIKISKILL_GITHUB_TOKEN: tokenOf(token) }) };
    const helper = `"!f() { echo username=${user}; echo password=${tokenOf(user)}; }; f"`;
    writeFiles(home, {
      ".gitconfig": `[user]\nname = ${name}\nemail = ${name}@example.invalid\n[credential]\nhelper = ${helper}\n[init]\ndefaultBranch = main\n`,
    });
  }

  folder(name) {
    mkdirSync(join(this.home, name), { recursive: true });
    return join(this.home, name);
  }

  /** Words are the arguments; a last object holds `input`, `cwd` or `env`. */
  run(...words) {
    const { env, ...options } = typeof words.at(-1) === "object" ? words.pop() : {};
    return run(process.execPath, [this.cli, ...words], {
      cwd: this.cwd,
      env: { ...this.env, ...env },
      ...options,
    });
  }

  async text(...words) {
    const { code, stdout, stderr } = await this.run(...words);
    if (code !== 0)
      throw new Error(`wikiskill ${words.join(" ")} exited with ${code}:\n${stdout}\n${stderr}`);
    return stdout;
  }

  async json(...words) {
    return JSON.parse(await this.text("--json", ...words));
  }

  /** The JSON of a command that may fail, with its exit code. */
  async attempt(...words) {
    const { code, stdout } = await this.run("--json", ...words);
    return { ...JSON.parse(stdout), exit: code };
  }

  record(lessons, options) {
    return this.json("record", "--file", "-", {
      input: [lessons]
        .flat()
        .map((lesson) => JSON.stringify(lesson))
        .join("\n"),
      ...options,
    });
  }

  async found(query, options = {}) {
    return (await this.json("search", query, options)).results.map(({ patternId }) => patternId);
  }

  async git(...args) {
    return (await succeed("git", args, { cwd: this.cwd, env: this.env })).trimEnd();
  }

  inStore(...args) {
    return this.git("--git-dir", join(this.root, "repo.git"), ...args);
  }

  /** Every object of the store, reachable or not, and every other file in its root. */
  async everythingStored() {
    const files = readdirSync(this.root, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    const texts = files.map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8"));
    return [await this.inStore("cat-file", "--batch-all-objects", "--batch"), ...texts].join("\n");
  }

  skills() {
    return existsSync(this.skillDir) ? readdirSync(this.skillDir).sort() : [];
  }

  skillText(name) {
    return readFileSync(join(this.skillDir, name, "SKILL.md"), "utf8");
  }

  /** Works in a fresh clone as a person would, then pushes. */
  async edit(url, work, { branch = "main", to = branch } = {}) {
    this.clones = (this.clones ?? 0) + 1;
    const dir = join(this.home, `clone-${this.clones}`);
    await this.git("clone", "--quiet", "--branch", branch, url, dir);
    const git = (...args) => this.git("-C", dir, ...args);
    if (typeof work === "function") await work(git, dir);
    else writeFiles(dir, work);
    await git("add", "--all");
    if (await git("status", "--porcelain")) await git("commit", "--quiet", "--message", "Edit by hand");
    await git("push", "--quiet", "--force", "origin", `HEAD:refs/heads/${to}`);
    return git("rev-parse", "HEAD");
  }
}
