// The columns of the table in ways-in.slow.test.js: every kind of place that a text can come from.
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { writeFiles } from "../support/programs.js";

/**
 * Lays out a person's home, and returns its sources. Each has:
 * - `kind`: `folder` (the writer stands in `cwd`), `session` (it has also worked in the folder that `visit` hands over),
 *   `file` (the text lies where `put` writes it), or `ignored` and `note` (the same, for a file that is personal)
 * - `sharing`: `shared` for a control, which must reach the team; `local`; or `off`, of which nothing may be stored
 */
export async function layOutSources(machine) {
  const at = (path) => join(machine.home, path);
  for (const name of ["src/open", "src/client", "src/secret"]) {
    writeFiles(at(name), { ".gitignore": "ignored/\n" });
    await machine.git("-C", at(name), "init", "--quiet");
    await machine.git("-C", at(name), "commit", "--quiet", "--allow-empty", "--message", "Start");
  }
  await machine.json("config", "project", "local", { cwd: at("src/client") });
  await machine.json("config", "project", "off", { cwd: at("src/secret") });
  const branchOut = async (name) => {
    await machine.git("-C", at("src/client"), "worktree", "add", "--quiet", "--detach", at(name));
    return at(name);
  };
  const link = (target, path) => symlinkSync(machine.folder(target), at(path), "junction");
  link("src/client/linked", "src/open/link-to-client");
  link("dotfiles/codex", ".codex");
  machine.env.CLAUDE_CONFIG_DIR = at("claude-at-work");

  const cwd = at("src/open");
  const folder = (sharing, path) => ({ kind: "folder", sharing, cwd: path });
  const session = (sharing, visit) => ({ kind: "session", sharing, cwd, visit });
  const deletedAfter = (make) => async (mark, work) => {
    const path = await make(`gone-${mark}`);
    await work(path);
    rmSync(path, { recursive: true });
  };
  /** `top` is a folder from which a search finds the file. */
  const file = (kind, sharing, place, { top = place, change = (name, text) => [name, text] } = {}) => ({
    kind,
    sharing,
    cwd,
    top: at(top),
    put(...given) {
      const [name, text] = change(...given);
      mkdirSync(at(place), { recursive: true });
      return join(writeFiles(at(place), { [name]: text }), name);
    },
  });

  return {
    "a shared project": folder("shared", cwd),
    "a local project": folder("local", at("src/client")),
    "a work tree of a local project": folder("local", await branchOut("branch")),
    "a project that is off": folder("off", at("src/secret")),

    "after a deleted scratch folder": session(
      "shared",
      deletedAfter((name) => machine.folder(name)),
    ),
    "after a local project": session("local", (_, work) => work(at("src/client"))),
    "after a deleted work tree of a local project": session("local", deletedAfter(branchOut)),
    "after a project that is off": session("off", (_, work) => work(at("src/secret"))),

    "a file of a shared project": file("file", "shared", "src/open/docs", { top: "src" }),
    "a file of a local project": file("file", "local", "src/client/docs", { top: "src" }),
    "a file behind a link to a local project": file("file", "local", "src/open/link-to-client"),
    "a file of a project that is off": file("file", "off", "src/secret/docs", { top: "src" }),

    "a file that git ignores": file("ignored", "local", "src/open/ignored", { top: "src" }),
    "a note that says type: User": file("note", "local", "src/open/docs", {
      top: "src",
      change: (name, text) => [name, `---\ntype: User\n---\n${text}`],
    }),
    "a .local.md": file("note", "local", "src/open/docs", {
      top: "src",
      change: (name, text) => [`${basename(name, ".md")}.local.md`, text],
    }),
    "an agent's home that is a link": file("note", "local", ".codex"),
    "where that link leads": file("note", "local", "dotfiles/codex", { top: "dotfiles" }),
    CLAUDE_CONFIG_DIR: file("note", "local", "claude-at-work"),
  };
}
