import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { DEFAULT_MODEL } from "../../src/store/meaning/sources.ts";
import { browse, card, correct, open, shows } from "../support/browser.js";
import { EXACT_FIXES, lesson } from "../support/lessons.js";
import { daysAhead, writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";
import { inDays, leaveUsage, sessionRow } from "../support/usage.js";

const inboxOf = (page) => card(page, "Waiting for a person");
const button = (place, name) => place.getByRole("button", { name, exact: true });
const tls = (general, fields) =>
  lesson({ patternId: "tls", title: "TLS fails", rootCause: "The proxy signs again.", general, ...fields });
/** With PICTURES set to a folder, each test leaves what a person would see. */
const picture = (page, name) =>
  process.env.PICTURES &&
  page.screenshot({ path: join(process.env.PICTURES, `${name}.png`), fullPage: true });

test("each button of the inbox settles its own item, in whichever project that is", async ({ machine }) => {
  await machine.record(
    [
      tls("Install the root certificate", { expires: inDays(-2).slice(0, 10) }),
      tls("Fetch over SSH"),
      tls("Disable verification globally"),
      lesson({ patternId: "old", title: "npm ci refuses the lockfile" }),
      lesson(),
    ],
    { env: daysAhead(-9) },
  );
  const rules = "# Rules\n\n- Always run the database migrations before the integration tests.\n";
  for (const name of ["shop", "blog"]) {
    const cwd = writeFiles(machine.folder(name), { "CLAUDE.md": rules });
    await machine.json("import", "CLAUDE.md", { cwd });
  }
  const cwd = machine.folder("api");
  mkdirSync(join(cwd, "src"));
  await machine.git("-C", cwd, "init", "--quiet");
  const ports = {
    patternId: "ports",
    title: "Ports clash",
    rootCause: "Two servers.",
    general: "Pick a free port.",
  };
  await machine.record(lesson({ ...ports, files: ["src/gone.ts"] }), { cwd });

  const { page, go, main } = await browse(machine);
  const inbox = inboxOf(page);
  const item = (text) => inbox.getByRole("listitem").filter({ hasText: text });
  await shows(
    inbox,
    /4 in all[\s\S]*Disable verification[\s\S]*1 further dispute[\s\S]*Expired[\s\S]*In api[\s\S]*Twins/,
  );
  await picture(page, "inbox");

  const preview = await correct(item("last day has passed"), "It still holds");
  expect(preview).toMatch(/Changes to tls\s+Last day\s+- [\d-]+\s+Apply/);
  await shows(page.getByRole("status"), "Done: It still holds.");
  await shows(inbox, "3 in all");
  expect(await page.evaluate(() => document.activeElement.ariaLabel)).toBe("Waiting for a person");
  await button(page, "Take it back").click();
  await shows(inbox, "4 in all");

  await correct(inbox, "Keep the standing fix");
  await shows(inbox, /4 in all[\s\S]*Fetch over SSH[\s\S]*Expired/);
  await correct(item("In api"), "It still holds");
  await item("much the same").getByLabel("Keep this one").last().check();
  expect(await correct(inbox, "Merge them")).toContain("[stale-lockfile] npm ci rejects the lockfile");
  await shows(inbox, "2 in all");
  await go("patterns?show=expired");
  await shows(main, /1 found[\s\S]*TLS fails[\s\S]*Expired/);
});

test("a revision shows all the text, outlasts a reload, and does not overwrite someone else's", async ({
  machine,
}) => {
  const details = "---\nname: tls\ntype: feedback\n---\n\nAlways trust the proxy.";
  await machine.record([
    tls("Trust the proxy", { when: "In CI", errorDescription: "first error", details }),
    { patternId: "tls", again: true, errorDescription: "second error" },
    lesson({ general: EXACT_FIXES.join("\n\n") }),
  ]);
  const { url, page, go, main } = await browse(machine);
  await go("pattern?id=stale-lockfile");
  await shows(main, EXACT_FIXES[0]);
  expect(await main.innerText()).toContain(EXACT_FIXES.join("\n\n"));

  await go("pattern?id=tls");
  await shows(main, /Details\s+Always trust the proxy.\s+The note's front matter/);
  await button(main, "Revise").click();
  const typed = {
    "What to do": "Fetch over SSH",
    "When it applies": "",
    "1 of 2": "first, edited",
    Reason: "checked",
  };
  for (const [label, text] of Object.entries(typed)) await main.getByLabel(label).fill(text);
  await page.reload();
  await button(main, "Preview").click();
  await shows(main, /- Trust the proxy\s+\+ Fetch over SSH\s+When it applies\s+- In CI/);
  await machine.json("curate", "revise", "tls", "--general", "Their way", "--reason", "meanwhile");
  await button(main, "Apply").click();
  await shows(main, /Someone changed this after your preview[\s\S]*- Their way/);
  await picture(page, "revise");
  await button(main, "Apply").click();
  await shows(main, /Fetch over SSH\s+How it shows\s+first, edited\s+second error[\s\S]*older than the fix/);
  await picture(page, "pattern");

  await correct(main, "Retract");
  await go("patterns?show=retracted&q=proxy fails");
  await shows(main, "1 found");
  await go("agent");
  await card(page, "Try an error")
    .getByRole("textbox")
    .evaluate((box) => {
      box.value = `${"compiling a module ".repeat(170_000)}\n`;
      box.style.display = "none";
      box.dispatchEvent(new Event("input"));
    });
  await shows(card(page, "Try an error"), "No lesson matches");

  writeFiles(machine.root, { "settings.json": '{ "topN": "many" }' });
  await shows(page.locator(".corner"), "topN: must be a number");
  const stranger = await open(`${new URL(url).origin}/#/pattern?id=tls`);
  await shows(stranger.locator("body"), "This browser has not been let in yet");
});

test("it shows what came of the lessons, and one that does not help waits for a person", async ({
  world,
}) => {
  const { alice } = await world.team({ lessons: [lesson(), tls("Trust the proxy")] });
  for (const day of [-3, -2]) {
    const sessions = Array.from({ length: 24 }, (_, index) => {
      const holdout = index % 3 === 0;
      const episodes = [
        { patternId: "stale-lockfile", told: !holdout, calls: (holdout ? 9 : 1) + (index % 2) },
        ...(index < 6
          ? [
              { patternId: "tls", told: !holdout },
              { told: false, calls: 5 },
            ]
          : []),
      ];
      const shown = holdout ? [] : ["stale-lockfile"];
      return sessionRow(inDays(day), { holdout, episodes, shown, toldBytes: holdout ? 0 : 1200 });
    });
    await leaveUsage(alice, day, { sessions });
  }
  await alice.json("sync");
  const group = {
    action: "Bash make",
    class: "other",
    project: "p",
    isPrivate: false,
    isRecorded: false,
    lastAt: inDays(0),
  };
  const excerpt = "error: the frobnicator has no flux capacitor";
  writeFiles(alice.root, {
    "failures.json": JSON.stringify({ groups: { f1: { ...group, excerpt, sessions: ["a", "b", "c"] } } }),
  });

  const { page, go, main } = await browse(alice);
  await go("health");
  await shows(
    main,
    /a day late[\s\S]*Repeats met\s+60\s+Repeats told\s+40\s+Tokens, about\s+9,600\s+A holdout shows that/,
  );
  await shows(card(page, "Lessons that did most"), /rejects the lockfile[\s\S]*Helps, by the holdout/);
  await picture(page, "health");
  if (process.env.PICTURES) writeFiles(process.env.PICTURES, { "report.md": await alice.text("report") });
  await button(main, "Dismiss").click();
  await shows(main, "Dismissed: 1");
  expect(await main.innerText()).not.toContain(excerpt);

  await go("pattern?id=tls");
  await shows(card(page, "Does it help?"), /Does not help[\s\S]*With a note\s+8\s+0 \(0%\)/);
  await go("overview");
  await shows(inboxOf(page), /Does not help\s+TLS fails[\s\S]*0 of 8 sessions/);
  await correct(inboxOf(page), "It still holds");
  await shows(inboxOf(page), "Nothing needs you");
  await button(page, "中文").click();
  await go("health");
  await shows(main, "对照实验表明");
  await picture(page, "health-zh");
});

test("a search says in either language that the model is missing", async ({ machine }) => {
  await machine.record(lesson());
  writeFiles(machine.root, { "meaning/installed.json": JSON.stringify(DEFAULT_MODEL) });
  for (const [locale, notice] of [
    ["en-GB", /Search by meaning was not ready, so words answered/],
    ["zh-CN", /语义搜索尚未就绪/],
  ]) {
    const { page, go, main } = await browse(machine, { locale });
    await go("patterns?q=lockfile");
    await shows(main, notice);
    await picture(page, `meaning-missing-${locale}`);
  }
});
