// Gitea is held to the same contract in test/system/gitea.test.js.
import { join } from "node:path";
import { addressOf } from "../../src/forge/github/address.ts";
import { gitHubSite } from "../../src/forge/github/site.ts";
import { LocalForge } from "../../src/forge/local/local-forge.ts";
import { localPulls } from "../../src/model/pulls.ts";
import { StateFile } from "../../src/system/state-file.ts";
import { tokenOf } from "../github/server.js";
import { describeForge } from "./forge-contract.js";

const FORGES = {
  async GitHub(world) {
    const { url, apiUrl } = await world.startGitHub();
    const options = { base: "main", token: tokenOf("alice"), timeoutSeconds: 30, patienceSeconds: 0 };
    return { url, forge: await gitHubSite(addressOf(url, apiUrl)).connect(options) };
  },
  async local(world, { env }) {
    const dir = await world.bareRemote();
    const file = new StateFile(join(world.dir, "pulls.json"), localPulls);
    return {
      url: dir,
      forge: new LocalForge({ dir, env }, "refs/heads/main", file, {
        name: "alice",
        email: "alice@example.invalid",
      }),
    };
  },
};

for (const [name, open] of Object.entries(FORGES)) describeForge(name, open);
