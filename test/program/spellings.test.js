import { expect, test } from "vitest";
import { addressOf } from "../../src/forge/github/address.ts";
import { parseDate } from "../../src/model/dates.ts";
import { repositoryName, withoutCredentials } from "../../src/model/remote.ts";

test.each([
  "2026-03-17",
  "2026/3/17",
  "2026.03.17",
  "20260317",
  "17.03.2026",
  "3/17/2026",
  "March 17, 2026",
  "17th Mar 2026",
  "2026年3月17日",
  "2026-03-17 8:00 +08:00",
])("the date %s", (spelling) => expect(parseDate(spelling)).toBe("2026-03-17T00:00:00.000Z"));

test.each([
  ["03/04/2026", /day or month first/],
  ["2026-02-30", /cannot be read/],
  ["last week", /cannot be read/],
])("the date %s is refused", (spelling, message) => expect(() => parseDate(spelling)).toThrow(message));

test.each([
  "git@github.com:acme/experience.git",
  "ssh://git@ssh.github.com:443/acme/experience.git",
  "https://alice:secret@GitHub.com/acme/experience/",
])("the remote %s", (url) => {
  expect(addressOf(url)).toEqual({
    apiUrl: "https://api.github.com",
    host: "github.com",
    owner: "acme",
    repo: "experience",
  });
  expect(repositoryName(url)).toBe("github.com/acme/experience");
  expect(withoutCredentials(url)).not.toContain("secret");
});

test("another host is GitHub only if its API is known", () => {
  expect(
    ["git@git.example:acme/x.git", "C:\\repos\\acme\\x", "/srv/acme/x.git"].map((url) => addressOf(url)),
  ).toEqual([undefined, undefined, undefined]);
  expect(addressOf("git@git.example:acme/x.git", "https://git.example/api/v3/")).toMatchObject({
    apiUrl: "https://git.example/api/v3",
    repo: "x",
  });
});
