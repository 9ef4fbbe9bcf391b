import { expect } from "vitest";
import { passingTheGate, SKILL } from "../support/lessons.js";

/** From record to revert, on any forge. `team` has two joined machines, the repository's URL, and the forge's buttons. */
export async function tellTheStory({ alice, bob, url, runBot, merge, revert }, method) {
  const skillsOfBoth = async () => {
    for (const machine of [alice, bob]) await machine.json("sync");
    return [alice.skills(), bob.skills()];
  };
  await bob.record(passingTheGate());
  await bob.json("sync");
  // Two runs at once open one pull request between them.
  await Promise.all([runBot(), runBot()]);
  expect(await runBot()).toMatchObject({ changed: 0, pullRequests: [1] });
  expect((await alice.json("review", "--list")).proposals).toMatchObject([{ name: SKILL, pull: 1 }]);
  expect(await skillsOfBoth()).toEqual([[], []]);

  await merge(1, method);
  expect(await skillsOfBoth()).toEqual([[SKILL], [SKILL]]);
  await runBot();

  if (revert) await revert();
  else await bob.edit(url, (git) => git("rm", "-rq", `skills/${SKILL}`));
  expect(await skillsOfBoth()).toEqual([[], []]);
  expect((await runBot()).pullRequests).toEqual([]);
  await alice.json("sync");
  expect(await alice.text("audit", SKILL)).toMatch(
    /bot drafted[\s\S]*opened by bot[\s\S]*merged by alice[\s\S]*reverted by/,
  );
}
