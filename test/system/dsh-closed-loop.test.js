import { join } from "node:path";
import { expect } from "vitest";
import { bash, call } from "../dsh/dsh.js";
import { test } from "../dsh/test.js";
import { CLOSED_LOOP, newlyToldIn } from "../support/closed-loop.js";
import { writeFiles } from "../support/programs.js";

const { files, lessons, steps } = CLOSED_LOOP;
const script = steps.map(([command]) => bash(command));
const toldIn = ({ requests }) => newlyToldIn(requests.map(({ all }) => all));

test("DSH is told of a piped failure and a command, and is asked to record unless recording is off", async ({
  dsh,
  machine,
}) => {
  writeFiles(machine.cwd, files);
  await machine.record(lessons);
  expect(toldIn(await dsh.task("Go on", script))).toEqual(steps.map(([, told]) => told));
  await machine.json("config", "project", "off");
  expect(toldIn(await dsh.task("Go on", script))).toEqual([
    "note",
    undefined,
    "warning",
    undefined,
    undefined,
  ]);
});

test("an ignored ask comes back once at the turn's end", async ({ dsh }) => {
  const { requests } = await dsh.configure({ askAtTurnEnd: true }).task("No, we pin that to v4");
  expect(requests.map(({ news }) => [news.includes("corrected you"), news.includes("one reminder")])).toEqual(
    [
      [true, false],
      [true, true],
    ],
  );
});

test("after DSH has compacted a session, the briefing is today's and a note comes again", async ({
  dsh,
  machine,
  model,
}) => {
  writeFiles(machine.cwd, files);
  await machine.record(lessons);
  writeFiles(join(machine.home, ".dsh", "profiles", "headless"), {
    "cordis.patch.yml": JSON.stringify([{ id: "compaction-basic", config: { retainTokens: 1 } }]),
  });
  const retract = call("curate", { action: "retract", patternId: "stale-copy", reason: "It was never so" });
  const migrate = bash("sh migrate.sh");
  // The model's own count of tokens is what makes DSH compact.
  const replies = [migrate, retract, bash("seq 400"), { ...bash("true"), tokens: 5_000_000 }, migrate];
  const next = ({ news }) => (news.includes("consolidated summary") ? { text: "So far." } : replies.shift());
  const { requests } = await dsh.task("Go on", Array(10).fill(next));

  const last = requests.at(-1);
  expect(model.requests[1].news).toContain("[migration-lease]");
  expect([last.all.includes("<compacted-summary>"), last.news.includes("[migration-lease]")]).toEqual([
    true,
    true,
  ]);
  expect([requests[0], last].map(({ system }) => system.includes("[stale-copy]"))).toEqual([true, false]);
});
