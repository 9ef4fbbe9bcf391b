import { expect, onTestFinished } from "vitest";
import { ask, startDashboard } from "../support/dashboard.js";
import { lesson } from "../support/lessons.js";
import { test } from "../support/test.js";

async function started(machine) {
  const { url, stop } = await startDashboard(machine);
  onTestFinished(stop);
  return { url, origin: new URL(url).origin };
}

test("the routes need the token, this host and this origin, and lead nowhere else", async ({ machine }) => {
  const { url, origin } = await started(machine);
  const save = (body, headers = { origin }) => ask(url, "api/settings", { body, headers });
  const replies = {
    page: await ask(url, ""),
    saved: await save({ topN: 3 }),
    noToken: await ask(origin, "api/overview"),
    wrongToken: await ask(`${origin}/${"0".repeat(32)}/`, "api/overview"),
    foreignHost: await ask(url, "api/overview", { headers: { host: "example.invalid" } }),
    foreignOrigin: await ask(url, "api/overview", { headers: { origin: "http://example.invalid" } }),
    foreignScript: await ask(url, "page.js", {
      headers: { "sec-fetch-site": "cross-site", "sec-fetch-dest": "script" },
    }),
    writeWithNoOrigin: await save({ topN: 4 }, {}),
    climb: await ask(url, "../../package.json"),
    climbById: await ask(url, "api/pattern?id=../settings.json"),
    outOfRange: await save({ topN: 99 }),
    notJson: await save("{"),
  };
  expect(Object.values(replies).map(({ status }) => status)).toEqual([
    200, 200, 403, 403, 403, 403, 403, 403, 404, 400, 400, 400,
  ]);
  for (const key of [
    "remote",
    "apiUrl",
    "skillDirs",
    "playbookPath",
    "evaluateCommand",
    "trustProtectedBranch",
    "guardEnabled",
  ])
    expect((await save({ [key]: (await machine.json("config")).settings[key] ?? "x" })).text).toContain(
      "Unrecognized key",
    );
  expect((await machine.json("config", "get", "topN")).value).toBe(3);
});

test("lists come in pages, and the briefing is the very one that an agent gets", async ({ machine }) => {
  await machine.record(
    Array.from({ length: 45 }, (_, index) =>
      lesson({ patternId: `p-${index}`, kind: index < 5 ? "strategy" : "failure" }),
    ),
  );
  const { url } = await started(machine);
  const get = async (route) => JSON.parse((await ask(url, `api/${route}`)).text);
  expect(await get("patterns?page=3")).toMatchObject({ total: 45, pages: 3, items: { length: 5 } });
  expect((await get("patterns?q=lockf&kind=strategy")).total).toBe(5);
  expect((await get("briefing")).text).toBe((await machine.json("brief")).text);
});
