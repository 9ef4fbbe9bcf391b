import { join } from "node:path";

import { beforeAll, describe, expect, onTestFinished } from "vitest";
import { Dsh } from "../dsh/dsh.js";
import { test } from "../dsh/test.js";
import { browse, card, correct, open, serve, shows } from "../support/browser.js";
import { ask, startServer } from "../support/dashboard.js";
import { failureKinds, lesson } from "../support/lessons.js";
import { livedInTeam, PUBLISHED, prepareLivedInTeam } from "../support/lived-in.js";
import { PROJECT, writeFiles } from "../support/programs.js";

const VIEWS = [
  "overview",
  "patterns",
  "pattern?id=node-missing-module",
  "skills",
  `skill?name=${PUBLISHED}`,
  "agent",
  "health",
  "activity",
  "settings",
];

describe("two weeks in", () => {
  beforeAll(prepareLivedInTeam);

  test("each view shows what a team has learned, in both languages and themes, wide and narrow", async ({
    world,
  }) => {
    const { alice, repo } = await livedInTeam(world);
    const { url } = await serve(alice);
    const page = await open(url);
    const main = page.locator("main");
    await shows(card(page, "Most recurrent"), /Published[\s\S]*\d of 5 sessions/);
    expect(await card(page, "The last 14 days").getByRole("img").getAttribute("aria-label")).toMatch(
      /(Lessons \d+.*){14}/,
    );

    const pull = repo.pulls.find(({ state }) => state === "open");
    await card(page, "Waiting for a person").getByText(pull.title.split(" ").at(-1)).click();
    await shows(card(page, "Proposal"), /SKILL\.md\s+name: wikiskill-/);
    expect(
      await card(page, "Proposal").getByRole("link", { name: "Pull request" }).getAttribute("href"),
    ).toMatch(new RegExp(`/acme/experience/pull/${pull.number}$`));
    await page.goto(`${url}#/skill?name=${PUBLISHED}`);
    await shows(
      main,
      /Evaluation\s+Accepted[\s\S]*Impact\s+Better[\s\S]*First recorded[\s\S]*Proposed[\s\S]*Merged/,
    );
    await page.getByRole("link", { name: "node-missing-module", exact: true }).click();
    await shows(
      main,
      /Corrections[\s\S]*before an install[\s\S]*Records[\s\S]*Latest commits[\s\S]*Correct node-missing-module/,
    );

    await page.getByRole("link", { name: "Agent's view" }).click();
    await shows(main, /8 notes, [\d,]+ of 6,000 bytes/);
    await card(page, "Try an error").getByRole("textbox").fill(failureKinds()[4].failures[3].output);
    await shows(card(page, "Try an error"), `[${failureKinds()[4].patternId}]`);
    await page.getByRole("link", { name: "Activity" }).click();
    await shows(main, /Claimed paths[\s\S]*src.api[\s\S]*Pulled 0, pushed[\s\S]*Technical details/);

    for (const [name, width, text] of [
      ["light", 1280, "Overview"],
      ["dark-narrow-zh", 380, "概览"],
    ]) {
      if (width < 1000)
        for (const button of ["Dark", "中文"]) await page.getByRole("button", { name: button }).click();
      await page.setViewportSize({ width, height: 860 });
      for (const view of VIEWS) {
        await page.goto(`${url}#/${view}`);
        await page.reload({ waitUntil: "networkidle" });
        await shows(page.locator("nav"), text);
        const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
        expect([view, overflow, await page.getByRole("alert").count()]).toEqual([view, 0, 0]);
        if (process.env.SCREENSHOTS)
          await page.screenshot({
            path: join(process.env.SCREENSHOTS, `${view.split("?")[0]}-${name}.png`),
            fullPage: true,
          });
      }
    }
    expect(await page.evaluate(() => getComputedStyle(document.body).colorScheme)).toBe("dark");
  });
});

test("by keyboard alone: search as you type, markup that stays text, and a setting", async ({ machine }) => {
  const markup = '<img src=x onerror="throw new Error(1)"> **bold** <script>throw 1</script>';
  await machine.record([
    lesson(),
    lesson({ patternId: "markup", title: markup, general: markup, rootCause: "校验用户身份" }),
  ]);
  const { url } = await serve(machine);
  const page = await open(url);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await shows(page.locator("main"), "Nothing needs you");
  await press("Tab", "Tab", "Tab", "Tab", "Enter");
  await shows(page.locator("main"), "2 found");
  await press("Tab");
  await page.keyboard.type("身份");
  await shows(page.locator("main"), "1 found");
  await press("Tab", "Tab", "Tab", "Tab", "Enter");
  await shows(page.locator("h1"), markup.replace("**bold**", "bold"));
  expect(await page.locator("main :is(img, script)").count()).toBe(0);

  await page.goto(`${url}#/settings`);
  await page.getByLabel("Model").pressSequentially("two words\n");
  await shows(page.getByRole("status"), "is not the name of a model");
  await page.getByLabel("Model").fill("deepseek-v4-pro");
  await press("Shift+Tab", "Shift+Tab", "Space", "Enter");
  await shows(page.getByRole("status"), "Saved");
  expect((await machine.json("config")).settings).toMatchObject({
    reviewEnabled: true,
    reviewAgentModel: "deepseek-v4-pro",
  });
});

test("empty, loading and unavailable each say what to do", async ({ machine }) => {
  const { url, stop } = await serve(machine);
  const page = await open(url);
  const main = page.locator("main");
  await shows(main, "wikiskill import");
  await page.route("**/api/skills*", () => {});
  await page.goto(`${url}#/skills`);
  await shows(main, "can take a minute");
  writeFiles(machine.root, { "repo.git/refs/heads/local": "garbage" });
  await page.goto(`${url}#/patterns`);
  await shows(page.getByRole("alert"), "wikiskill doctor");
  await stop();
  await page.getByRole("button", { name: "Try again" }).click();
  await shows(page.getByRole("alert"), "Start it again");
});

test("inside the real dsh web: the panel and its routes", async ({ world, model }) => {
  const github = await world.startGitHub();
  const machine = world.machine("mallory", { user: "nobody" });
  await machine.record(lesson());
  const dsh = (await new Dsh(machine, model).add(PROJECT, "web")).configure(
    { topN: 3, injectSection: false, recall: false, remote: github.url },
    "web",
  );
  const { url, stop } = await startServer(
    dsh.program,
    ["web", "--no-open", "--host", "127.0.0.1", "--port", "0"],
    { cwd: machine.cwd, env: dsh.env },
  );
  onTestFinished(stop);
  const statusWith = async (headers) => (await ask(url, "wikiskill/api/overview", { headers })).status;
  expect([
    await statusWith({}),
    await statusWith({ host: "example.invalid" }),
    await statusWith({ origin: "http://example.invalid" }),
  ]).toEqual([200, 403, 403]);

  const page = await open(url);
  await page.getByRole("button", { name: "Continue" }).click();
  await page.getByText("Settings", { exact: true }).click();
  await page.getByText("WikiSkill", { exact: true }).click();
  const panel = page.frameLocator('iframe[title="WikiSkill"]');
  await shows(panel.locator("main"), "npm ci rejects the lockfile");
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, "dsh.png") });
  await panel.getByRole("link", { name: "Settings" }).click();
  await shows(panel.locator("main"), "Set by the DSH profile");
  await panel.getByRole("link", { name: "Agent's view" }).click();
  await shows(panel.locator("main"), /project \(1\)[\s\S]*injectSection off/);
  await card(panel, "Try a request").getByRole("textbox").fill("Fix the lockfile that npm ci rejects");
  await shows(card(panel, "Try a request"), "recall off");
  await panel.getByRole("link", { name: "Activity" }).click();
  await shows(panel.locator("main"), /Sync\s+Failed\s+\S/);
  await panel.getByRole("link", { name: "Is it working?" }).click();
  await shows(panel.locator("main"), /DSH\s+Connected/);
  await panel.getByRole("link", { name: "Overview" }).click();
  await shows(card(panel, "Waiting for a person"), "The last sync failed");
  await panel.getByRole("link", { name: "npm ci rejects the lockfile" }).click();
  await correct(panel, "Revise", { "What to do": "Run **npm install**." });
  await shows(panel.locator(".markdown strong"), "npm install");
});

test("a lesson is read as Markdown, which loads and hides nothing", async ({ machine }) => {
  const details = [
    "## Steps\n\n1. First\n2. Second",
    "```py\nif a < b:\n    retry()\n```",
    "| a | b |\n|---|---|\n| 1 | 2 |",
    "![pixel](http://example.invalid/p.png) [run](javascript:alert(1)) [docs](https://example.invalid/docs)",
    "<!-- hidden --> <style>main{display:none}</style>",
  ].join("\n\n");
  await machine.record(lesson({ details }));
  const { page, go, main } = await browse(machine);
  await go("pattern?id=stale-lockfile");
  await shows(main, /!\[pixel\]\(http[\s\S]*<!-- hidden --> <style>/);
  expect(await page.locator(".markdown :is(h4, li, pre, td)").allInnerTexts()).toEqual([
    "Steps",
    "First",
    "Second",
    "if a < b:\n    retry()\n",
    "1",
    "2",
  ]);
  expect(await page.locator(".markdown [href]").allInnerTexts()).toEqual(["docs"]);
  await go("patterns?q=lockfiles");
  await shows(main, "Matched lockfiles");
});

test("a count is the whole count, and Next, Back and reload keep the reader's place", async ({ machine }) => {
  await machine.record(
    Array.from({ length: 260 }, (_, index) =>
      lesson({
        patternId: `p-${index}`,
        title: `Note ${index}`,
        general: "End the sessions.",
        kind: index % 4 ? "failure" : "strategy",
      }),
    ),
  );
  const { page, go, main } = await browse(machine, { viewport: { width: 1280, height: 600 } });
  for (const [kind, total] of [
    ["failure", 195],
    ["strategy", 65],
    ["", 260],
  ]) {
    await go(`patterns?q=session&kind=${kind}`);
    await shows(main, `${total} found`);
  }
  await page.getByRole("link", { name: "Next" }).click();
  await shows(main, "Page 2 of 13");
  const rows = page.locator(".rows a");
  expect((await rows.first().boundingBox()).y).toBeGreaterThan(0);
  await page.keyboard.press("Tab");
  expect(await page.locator(":focus").innerText()).toBe(await rows.first().innerText());

  await rows.nth(15).scrollIntoViewIfNeeded();
  const top = await page.evaluate(() => scrollY);
  const title = await rows.nth(15).innerText();
  await rows.nth(15).click();
  await expect.poll(() => page.title()).toBe(`${title} · WikiSkill`);
  for (const step of [() => page.goBack(), () => page.reload()]) {
    await step();
    await shows(page.locator("a:focus"), title);
    expect(await page.evaluate(() => scrollY)).toBe(top);
  }

  await go("agent");
  await card(page, "Try an error").getByRole("textbox").fill("a pasted error");
  await page.reload();
  expect(await card(page, "Try an error").getByRole("textbox").inputValue()).toBe("a pasted error");
});

test("a bookmark holds no token and outlives a restart, and an open page says when it is out of date", async ({
  machine,
}) => {
  await machine.record(lesson());
  const { url, stop, page, main } = await browse(machine);
  await page.getByRole("link", { name: "npm ci rejects the lockfile" }).click();
  const bookmark = page.url();
  expect(bookmark).toBe(`${new URL(url).origin}/#/pattern?id=stale-lockfile`);
  await shows(main, "Latest commits");
  await stop();
  await shows(main, "may be out of date");
  await serve(machine);
  await page.reload();
  await shows(main, "through the package manager");
  expect((await fetch(bookmark)).status).toBe(403);
  // A cookie reaches every port of the host, so it must open no data.
  expect((await page.request.get(new URL("/api/overview", url).href)).status()).toBe(403);

  await machine.json("curate", "revise", "stale-lockfile", "--general", "Use pnpm.", "--reason", "We moved.");
  await page.getByRole("button", { name: "Refresh" }).click();
  await shows(main, "Use pnpm.");
  expect(await main.innerText()).not.toContain("has changed");
});

test("a date without a time is the same day west of UTC", async ({ machine }) => {
  writeFiles(machine.cwd, {
    "notes/old.md": "---\ndate: 2024-03-05\n---\n# Old\n\n## Solution\n\nRestart the worker first.\n",
  });
  await machine.json("import", "notes");
  const { go, main } = await browse(machine, { timezoneId: "America/Los_Angeles" });
  await go("patterns");
  await shows(main, "Mar 5, 2024");
});
