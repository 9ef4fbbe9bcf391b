import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const shared = {
  // Most tests start real programs, and the Action waits between its writes as GitHub asks.
  testTimeout: 240_000,
  hookTimeout: 240_000,
  alias: { "@secretlint/profiler": fileURLToPath(new URL("scripts/no-profiler.js", import.meta.url)) },
  server: { deps: { inline: [/@secretlint\/core/] } },
};

export default defineConfig({
  test: {
    maxWorkers: 3,
    globalSetup: ["test/support/bundle.js", "test/support/folder-of-run.js"],
    forceRerunTriggers: ["**/src/**"],
    projects: [
      // Needs Node and git, and nothing else.
      {
        test: {
          ...shared,
          name: "portable",
          include: ["test/**/*.test.js"],
          exclude: ["test/system/**", "test/agents/**", "test/**/*.slow.test.js"],
          maxConcurrency: 3,
        },
      },
      // The same needs, for scenarios with several machines and the Action.
      { test: { ...shared, name: "slow", include: ["test/**/*.slow.test.js"], maxConcurrency: 3 } },
      // The four other agents. test/agents/isolated.sh starts it with no network.
      { test: { ...shared, name: "agents", include: ["test/agents/*.test.js"], testTimeout: 600_000 } },
      // Needs Linux and the programs that .ci/run installs. A missing one fails the test.
      { test: { ...shared, name: "system", include: ["test/system/*.test.js"] } },
    ],
  },
});
