import { expect } from "vitest";
import { openMachine } from "../../src/app/machine/machine.ts";
import { AgentSession, newFamily } from "../../src/app/sessions/agent-session.ts";
import { newSessionState } from "../../src/model/session.ts";
import { lesson } from "../support/lessons.js";
import { PROJECT } from "../support/programs.js";
import { test } from "../support/test.js";

const ERROR =
  "npm error `npm ci` can only install packages when your package.json and package-lock.json are in sync.";

test("a session that is saved and loaded around each event answers like one that stays in memory", async ({
  machine: alice,
}) => {
  await alice.record(lesson({ errorDescription: ERROR }));
  const machine = openMachine({ env: alice.env, packageDir: PROJECT });
  const background = [];
  const host = {
    machine,
    settings: machine.settings(),
    log: { write() {} },
    notices: [],
    ready: Promise.resolve(),
    finish: (work) => work,
    attempt(_, work) {
      background.push(work());
      return background.at(-1);
    },
  };
  const start = (...saved) =>
    new AgentSession(
      host,
      () => ({ host: "test", cwd: alice.cwd, session: "one" }),
      { recall: true, nudge: true },
      ...saved,
    );
  const events = [
    (session) => session.briefing(),
    (session) => session.onRequest("No, that is wrong"),
    (session) => session.onToolCall({ action: "npm", failure: ERROR }),
    (session) => session.onToolCall({ action: "npm", failure: ERROR }),
    (session) => session.onToolCall({ action: "make", failure: "" }),
    (session) => session.onToolCall({ action: "make" }),
  ];

  const lasting = start();
  let file = JSON.stringify({ family: newFamily(), state: newSessionState() });
  const answers = [];
  for (const event of events) {
    const { family, state } = JSON.parse(file);
    const brief = start(family, state);
    answers.push(await event(brief));
    expect(answers.at(-1)).toBe(await event(lasting));
    file = JSON.stringify({ family: brief.family, state: brief.state });
  }
  await Promise.all(background);
  expect(answers.map(Boolean)).toEqual([true, false, true, false, false, true]);
  expect(JSON.parse(file)).toMatchObject({
    state: lasting.state,
    family: { tally: { failures: { "stale-lockfile": 2 } } },
  });
});
