// What every implementation of Forge must do.
import { join } from "node:path";
import { describe, expect } from "vitest";
import { addressOf } from "../../src/forge/github/address.ts";
import { gitHubSite } from "../../src/forge/github/site.ts";
import { LocalForge } from "../../src/forge/local/local-forge.ts";
import { localPulls } from "../../src/model/pulls.ts";
import { StateFile } from "../../src/system/state-file.ts";
import { tokenOf } from "../github/server.js";
import { test } from "../support/test.js";

/** Each gives a forge that acts as alice, and the repository behind it. */
const FORGES = {
  async GitHub(world) {
    const { url, apiUrl, repo } = await world.startGitHub();
    const options = { base: "main", token: tokenOf("alice"), timeoutSeconds: 30, patienceSeconds: 0 };
    return { url, dir: repo.dir, forge: await gitHubSite(addressOf(url, apiUrl)).connect(options) };
  },
  async local(world, { env }) {
    const dir = await world.bareRemote();
    const file = new StateFile(join(world.dir, "pulls.json"), localPulls);
    return {
      url: dir,
      dir,
      forge: new LocalForge({ dir, env }, "refs/heads/main", file, {
        name: "alice",
        email: "alice@example.invalid",
      }),
    };
  },
};

const TEXT = { title: "Add a note", body: "Why." };

describe.for(Object.keys(FORGES))("%s", (name) => {
  async function withOpenPull(world, machine) {
    const { url, dir, forge } = await FORGES[name](world, machine);
    await machine.git("init", "--quiet");
    await machine.git("commit", "--quiet", "--allow-empty", "--message", "Start");
    await machine.git("push", "--quiet", url, "main");
    const propose = (text) => machine.edit(url, { "note.md": text }, { to: "change" });
    const head = await propose("first");
    return { forge, dir, head, propose, pull: await forge.open("change", TEXT) };
  }

  test("a branch has one open pull request, which can be reworded and closed", async ({ world, machine }) => {
    const { forge, head, pull } = await withOpenPull(world, machine);
    expect(pull).toMatchObject({ ...TEXT, number: 1, state: "open", branch: "change", head });
    expect(await forge.open("change", TEXT)).toMatchObject({ number: 1 });
    await forge.edit(pull, { title: "Better", body: "Clearer." });
    const [edited] = await forge.list();
    await forge.close(edited, "No longer needed.");
    await forge.open("change", TEXT);
    expect(await forge.list()).toMatchObject([
      { number: 2, state: "open" },
      {
        number: 1,
        state: "closed",
        title: "Better",
        body: "No longer needed.",
        closedAt: expect.any(String),
      },
    ]);
  });

  test("a merge takes only the head that was seen, and names its person", async ({ world, machine }) => {
    const { forge, dir, propose, pull } = await withOpenPull(world, machine);
    const head = await propose("second");
    await expect(forge.merge(pull)).rejects.toMatchObject({ code: "refused" });
    await forge.merge((await forge.list())[0]);
    const [merged] = await forge.list();
    const inRepo = (...args) => machine.git("--git-dir", dir, ...args);
    expect(merged).toMatchObject({ state: "merged", head, mergeCommit: await inRepo("rev-parse", "main") });
    expect(await inRepo("show", "main:note.md")).toBe("second");
    expect(await forge.mergeOf(merged)).toMatchObject({
      by: { login: "alice", isPerson: true },
      pushed: false,
    });
  });
});
