// What every implementation of Forge must do.
import { describe, expect, vi } from "vitest";
import { test } from "../support/test.js";

const TEXT = { title: "Add a note", body: "Why." };

/** `open` gives a forge that acts as alice, and the URL of its repository. */
export function describeForge(name, open) {
  describe(name, () => {
    async function withOpenPull(world, machine) {
      const { url, forge } = await open(world, machine);
      await machine.git("init", "--quiet");
      await machine.git("commit", "--quiet", "--allow-empty", "--message", "Start");
      await machine.git("push", "--quiet", url, "main");
      const propose = (text) => machine.edit(url, { "note.md": text }, { to: "change" });
      const head = await propose("first");
      // Gitea takes a moment to notice that a repository is no longer empty.
      const pull = await vi.waitFor(() => forge.open("change", TEXT), { timeout: 30_000, interval: 500 });
      return { forge, url, head, propose, pull };
    }

    test("a branch has one open pull request, which can be reworded and closed", async ({
      world,
      machine,
    }) => {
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
      const { forge, url, propose, pull } = await withOpenPull(world, machine);
      const head = await propose("second");
      await vi.waitFor(async () => expect((await forge.list())[0].head).toBe(head), {
        timeout: 60_000,
        interval: 500,
      });
      await expect(forge.merge(pull)).rejects.toMatchObject({ code: "refused" });
      await forge.merge((await forge.list())[0]);
      const [merged] = await forge.list();
      await machine.git("fetch", "--quiet", url, "main");
      expect(merged).toMatchObject({
        state: "merged",
        head,
        mergeCommit: await machine.git("rev-parse", "FETCH_HEAD"),
      });
      expect(await machine.git("show", "FETCH_HEAD:note.md")).toBe("second");
      expect(await forge.mergeOf(merged)).toMatchObject({
        by: { login: "alice", isPerson: true },
        pushed: false,
      });
    });
  });
}
