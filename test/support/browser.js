import { chromium } from "playwright-core";
import { expect, onTestFinished, vi } from "vitest";
import { startDashboard } from "./dashboard.js";

/** A page that may load nothing from anywhere but `url`, and on which no script may fail. */
export async function open(url, options) {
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

export async function serve(machine) {
  const server = await startDashboard(machine);
  onTestFinished(server.stop);
  return server;
}

export const shows = (locator, text) =>
  vi.waitFor(async () => expect(await locator.innerText()).toMatch(text), { timeout: 30_000 });

export const card = (page, name) => page.getByRole("region", { name, exact: true });

/** A machine's dashboard in a browser. `go` loads a view afresh. */
export async function browse(machine, options) {
  const { url, stop } = await serve(machine);
  const page = await open(url, options);
  const go = async (view) => {
    await page.goto(`${new URL(url).origin}/#/${view}`);
    await page.reload();
  };
  return { url, stop, page, go, main: page.locator("main") };
}

/** Makes a correction as a person does, and returns its preview. */
export async function correct(place, button, fields = {}) {
  await place.getByRole("button", { name: button, exact: true }).first().click();
  const form = place.getByRole("form", { name: button });
  for (const [label, text] of Object.entries({ ...fields, Reason: "It was checked." }))
    await form.getByLabel(label).fill(text);
  await form.getByRole("button", { name: "Preview" }).click();
  await shows(form, "Apply");
  const preview = await form.innerText();
  await form.getByRole("button", { name: "Apply" }).click();
  await form.waitFor({ state: "detached" });
  return preview;
}
