import { join } from "node:path";
import { expect } from "vitest";
import { call, Dsh, publishedRepository } from "../dsh/dsh.js";
import { test } from "../dsh/test.js";
import { lesson } from "../support/lessons.js";
import { PROJECT, succeed } from "../support/programs.js";

test.for(["npm pack", "a git URL"])(
  "installed from %s, the global CLI and the plugin both work",
  async (source, { world, machine, model }) => {
    // No registry is needed: the package has no dependencies, and nothing to build.
    const options = {
      cwd: machine.cwd,
      env: {
        ...machine.env,
        npm_config_registry: model.url,
        npm_config_update_notifier: "false",
        npm_config_audit: "false",
      },
    };
    const spec =
      source === "npm pack"
        ? join(machine.cwd, (await succeed("npm", ["pack", PROJECT, "--silent"], options)).trim())
        : await publishedRepository(machine).then(({ dir, commit }) => `git+file://${dir}#${commit}`);
    await succeed("npm", ["install", "--global", "--prefix", machine.folder("global"), spec], options);
    const wikiskill = (...args) => succeed(join(machine.home, "global", "bin", "wikiskill"), args, options);

    const github = await world.startGitHub();
    await wikiskill("init", "--remote", github.url);
    expect(github.repo.files(".github/actions/wikiskill")).toContain(
      ".github/actions/wikiskill/dist/index.mjs",
    );
    await (await new Dsh(machine, model).add(spec)).task("Hello", [call("record", lesson())]);
    expect(await wikiskill("search", "lockfile")).toContain("stale-lockfile");
  },
);
