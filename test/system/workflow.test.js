import { join } from "node:path";
import { expect } from "vitest";
import { SKILL } from "../support/lessons.js";
import { PROJECT, run, succeed } from "../support/programs.js";
import { test } from "../support/test.js";

const CLEAN = { code: 0, stdout: "", stderr: "" };

test.for([[[]], [["--protected"]], [["--compile-every-hours", "4"]]])(
  "actionlint accepts the workflows of init %j",
  async ([flags], { world }) => {
    const { github, alice } = await world.team({ flags });
    await alice.git("clone", "--quiet", github.url, "checkout");
    expect(await run("actionlint", [], { cwd: join(alice.cwd, "checkout") })).toEqual(CLEAN);
  },
);

test("actionlint accepts this repository's own workflows", async () => {
  expect(await run("actionlint", [], { cwd: PROJECT })).toEqual(CLEAN);
});

test("under act, the generated workflow compiles the wiki and opens a pull request", async () => {
  const script = join(PROJECT, "test", "system", "act-in-namespace.js");
  const namespace = process.getuid() === 0 ? ["--net"] : ["--net", "--map-root-user"];
  const output = await succeed("unshare", [
    ...namespace,
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "sh",
    process.execPath,
    script,
  ]);
  expect(JSON.parse(output)).toMatchObject({
    act: { code: 0, stdout: expect.stringContaining("Compiled 23 records") },
    pulls: [`Publish skill ${SKILL}`],
    pages: 19,
  });
});
