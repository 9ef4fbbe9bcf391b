import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { Gitea } from "../gitea/server.js";
import { ERROR, LESSON } from "../setup/speakers.js";
import { CLI, writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";
import { Agent } from "./agent.js";
import { ScriptedModel } from "./scripted-model.js";

let gitea;
beforeAll(async () => {
  gitea = await Gitea.start();
});
afterAll(() => gitea.stop());

test.for(["claude", "copilot"])(
  "%s on a fresh machine is briefed in its first turn, and has pushed its record when it ends",
  async (name, { world }) => {
    const model = await ScriptedModel.start();
    onTestFinished(() => model.stop());
    const { url, api } = await gitea.repository();
    const alice = gitea.signIn(world.machine("alice"), "alice");
    await alice.json("init", "--remote", url);
    await alice.git("init", "--quiet");
    await alice.git("remote", "add", "origin", `${gitea.origin}/acme/shop.git`);
    writeFiles(alice.cwd, { "migrate.sh": `echo "${ERROR}" >&2; exit 3` });
    await alice.json("setup", "--project");

    // It has the project's files, the program on PATH, two variables, and git credentials that are of no use here.
    const cloud = world.machine("cloud", { token: false });
    cpSync(alice.cwd, cloud.cwd, { recursive: true });
    mkdirSync(join(cloud.home, "bin"));
    symlinkSync(CLI, join(cloud.home, "bin", "wikiskill"));
    Object.assign(cloud.env, {
      PATH: [join(cloud.home, "bin"), cloud.env.PATH].join(delimiter),
      WIKISKILL_REMOTE: url,
      WIKISKILL_TOKEN: gitea.tokens.bob,
    });
    await cloud.json("setup", "--cloud");
    const agent = new Agent(name, cloud, model);
    // Claude Code ignores the permissions of a folder that nobody has trusted, so a job allows the tools itself.
    writeFiles(cloud.home, {
      ".claude/settings.json": '{ "permissions": { "allow": ["Bash", "mcp__wikiskill"] } }',
    });
    // Its own limits are what is tested.
    delete cloud.env.WIKISKILL_HOOK_MS;

    // The machine may be a snapshot, taken before this lesson.
    await alice.record(LESSON);
    await alice.json("sync");
    const learned = {
      ...LESSON,
      patternId: "cloud-clock",
      title: "The runner's clock is in UTC",
      errorDescription: "wrong day",
    };
    const requests = await agent.task("Migrate", [
      agent.shell("sh migrate.sh"),
      agent.call("record", learned),
    ]);
    const { tree } = await api("alice", "GET", "/git/trees/main?recursive=true");

    expect(requests[0].match(/(?<!\\")WikiSkill notes from earlier agent sessions/g)).toHaveLength(1);
    expect(requests[0]).toContain("[migration-lease]");
    expect(requests[1].match(/an earlier lesson matches/g)).toHaveLength(1);
    expect(
      tree.filter(({ path, type }) => type === "blob" && path.startsWith("knowledge/raw/")),
    ).toHaveLength(2);
    expect(await cloud.everythingStored()).not.toContain(gitea.tokens.bob);
  },
);
