// Run by workflow.test.js inside a network namespace: the stand-in has to live in there too.
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { tokenOf } from "../github/server.js";
import { passingTheGate } from "../support/lessons.js";
import { cleanEnv, run, writeFiles } from "../support/programs.js";
import { World } from "../support/world.js";

// act opens a socket towards a public address at every start, and no flag stops it.
if (Object.keys(networkInterfaces()).join() !== "lo") throw new Error("This must run with loopback only.");

const world = new World();
try {
  const { github, repo, alice } = await world.team({ lessons: passingTheGate() });
  const checkout = join(world.dir, "checkout");
  await alice.git("clone", "--quiet", github.url, checkout);
  const variables = {
    GITHUB_API_URL: github.apiUrl,
    GITHUB_SERVER_URL: github.origin,
    GITHUB_GRAPHQL_URL: `${github.origin}/graphql`,
    GITHUB_REPOSITORY: "acme/experience",
  };
  const flags =
    "push -P ubuntu-latest=-self-hosted --action-offline-mode --no-cache-server --container-daemon-socket - --artifact-server-addr 127.0.0.1";
  // The real actions/cache would have to be downloaded, so here it does nothing.
  const cache = writeFiles(join(world.dir, "cache-action"), {
    "action.yml":
      "name: cache\ninputs: { path: {}, key: {} }\nruns: { using: composite, steps: [{ run: 'true', shell: sh }] }\n",
  });
  const act = await run(
    "act",
    [
      ...flags.split(" "),
      ...["--local-repository", `actions/cache@v5=${cache}`],
      ...["--github-instance", new URL(github.origin).host, "-s", `GITHUB_TOKEN=${tokenOf("actions")}`],
      ...Object.entries(variables).flatMap(([name, value]) => ["--env", `${name}=${value}`]),
    ],
    {
      cwd: checkout,
      env: {
        ...cleanEnv(join(world.dir, "act")),
        ACT_DISABLE_VERSION_CHECK: "1",
        DOCKER_HOST: `unix://${world.dir}/none.sock`,
      },
    },
  );
  console.log(
    JSON.stringify({
      act,
      pulls: repo.pulls.map(({ title }) => title),
      pages: repo.files("knowledge/patterns").length,
    }),
  );
} finally {
  await world.end();
}
