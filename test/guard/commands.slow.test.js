import { expect } from "vitest";
import { test } from "../support/test.js";

test("guard check answers, and leaves no trace", async ({ machine }) => {
  expect(await machine.attempt("guard", "check", "rm -rf no-such-folder")).toMatchObject({
    exit: 1,
    allowed: false,
    reason: expect.stringContaining("wikiskill_guard"),
  });
  expect(await machine.attempt("guard", "check", "docker", "run", "--rm", "-it", "x")).toMatchObject({
    exit: 0,
    allowed: true,
  });
  expect((await machine.json("audit", "--guard")).events).toEqual([]);
});

test("of the processes that race for a claim, exactly one wins", async ({ machine }) => {
  for (let round = 0; round < 4; round++) {
    const racers = [`src${round}`, `src${round}/api`, `./src${round}/api/`, `src${round}/api/../api/a.ts`];
    const replies = await Promise.all(
      racers.map((path, index) => machine.attempt("guard", "claim", path, "--owner", `agent-${index}`)),
    );
    expect(replies.filter(({ ok }) => ok)).toHaveLength(1);
  }
  const { revision, claims } = await machine.json("guard", "board");
  expect([revision, claims.length]).toEqual([4, 4]);
  expect((await machine.attempt("guard", "claim", "docs", "--revision", "3")).error).toContain("revision 4");
  expect((await machine.attempt("guard", "release", claims[0].path, "--owner", "stranger")).error).toContain(
    "no claim",
  );
  expect(
    (await machine.json("guard", "release", claims[0].path, "--owner", claims[0].owner, "--revision", "4"))
      .claims,
  ).toHaveLength(3);
});
