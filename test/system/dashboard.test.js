import { join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished, vi } from "vitest";
import { Dsh } from "../dsh/dsh.js";
import { test } from "../dsh/test.js";
import { ask, startDashboard, startServer } from "../support/dashboard.js";
import { failureKinds, lesson } from "../support/lessons.js";
import { livedInTeam, PUBLISHED } from "../support/lived-in.js";
import { PROJECT, writeFiles } from "../support/programs.js";

const VIEWS = [
  "overview",
  "patterns",
  "pattern?id=node-missing-module",
  "skills",
  `skill?name=${PUBLISHED}`,
  "agent",
  "activity",
  "settings",
];

/** A page that may load nothing from anywhere but `url`, and on which no script may fail. */
async function open(url, options) {
  const args = ["--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
    args,
  });
  const page = await browser.newPage({ locale: "en-GB", viewport: { width: 1280, height: 860 }, ...options });
  const faults = [];
  page.on(
    "request",
    (request) =>
      /^(data|blob):/.test(request.url()) ||
      request.url().startsWith(new URL(url).origin) ||
      faults.push(request.url()),
  );
  page.on("pageerror", (error) => faults.push(error.message));
  page.on(
    "console",
    (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()),
  );
  page.setDefaultTimeout(60_000);
  onTestFinished(async () => {
    await browser.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

async function serve(machine) {
  const server = await startDashboard(machine);
  onTestFinished(server.stop);
  return server;
}

const shows = (locator, text) =>
  vi.waitFor(async () => expect(await locator.innerText()).toMatch(text), { timeout: 30_000 });

test("each view shows what a team has learned, in both languages and themes, wide and narrow", async ({
  world,
}) => {
  const { alice, repo } = await livedInTeam(world);
  const { url } = await serve(alice);
  const page = await open(url);
  const [main, card] = [page.locator("main"), (name) => page.getByRole("region", { name, exact: true })];
  await shows(card("Most recurrent"), /Published[\s\S]*\d of 5 sessions/);
  expect(await card("The last 14 days").getByRole("img").getAttribute("aria-label")).toMatch(
    /(Lessons \d+.*){14}/,
  );

  const pull = repo.pulls.find(({ state }) => state === "open");
  await card("Waiting for a person").getByText(pull.title.split(" ").at(-1)).click();
  await shows(card("Proposal"), /SKILL\.md[\s\S]*\+name: wikiskill-/);
  expect(await card("Proposal").getByRole("link").getAttribute("href")).toMatch(
    new RegExp(`/acme/experience/pull/${pull.number}$`),
  );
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
  await page.getByRole("textbox").fill(failureKinds()[4].failures[3].output);
  await shows(card("Try recall"), `[${failureKinds()[4].patternId}]`);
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
  await shows(page.locator("h1"), markup);
  expect(await page.locator("main :is(img, script, strong)").count()).toBe(0);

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

test("inside the real dsh web: the panel and its routes", async ({ machine, model }) => {
  await machine.record(lesson());
  const dsh = (await new Dsh(machine, model).add(PROJECT, "web")).configure({ topN: 3 }, "web");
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
});
