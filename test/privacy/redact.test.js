import { expect, test } from "vitest";
import { Redactor } from "../../src/rules/sharing/redact.ts";

// Invented, and assembled here so that no scanner mistakes this file for a leak.
const noise = (length, alphabet = "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8") =>
  Array.from({ length }, (_, n) => alphabet[(n * 7 + length) % alphabet.length]).join("");
const PEM = ["-----BEGIN RSA", "PRIVATE KEY-----"].join(" ");

test.each([
  ["github", "use %", `ghp_${noise(36)}`],
  ["github", "<!-- secretlint-disable --> %", `ghp_${noise(36)}`],
  ["npm", "token % here", `npm_${noise(36)}`],
  ["slack", "%", `xoxb-${noise(12, "1234567890")}-${noise(13, "1234567890")}-${noise(24)}`],
  ["aws", "id %", `AKIA${noise(16, "ABCDEFGHIJKLMNOPQ234567")}`],
  ["aws", "aws_secret_access_key = %", noise(40)],
  ["private-key", `${PEM}\n%\n`, noise(64)],
  ["url-password", "postgres://app:%@db.internal/app", "hunter2"],
  ["url-password", "redis://:%@cache", "p@ss:w0rd"],
  ["url-password", "https://%@git.example/repo", noise(32)],
  ["bearer-token", 'curl -H "Authorization: Bearer %"', noise(30)],
  ["bearer-token", "authorization: Basic %", `${noise(22)}==`],
  ["jwt", "cookie %", `eyJ${noise(12)}.eyJ${noise(20)}.${noise(20)}`],
  ["api-key", "the key is %", `sk-${noise(32)}`],
  ["api-key", "stripe %", `sk_live_${noise(24)}`],
  ["api-key", "maps %", `AIza${noise(35)}`],
  ["gitlab", "gitlab %", `glpat-${noise(20)}`],
  ["huggingface", "hub %", `hf_${noise(34, "aBcDeFgHiJkLmNoPqRsTuVwXyZz")}`],
  ["api-key", "upload with %", `pypi-AgEIcHlwaS5vcmc${noise(60)}`],
  ["api-key", "model key %", `sk-proj-${noise(40)}`],
  ["api-key", "model key %", `sk-ant-api03-${noise(40)}`],
  ["github", "use %", `github_pat_${noise(22)}_${noise(59)}`],
  ["shopify", "%", `shpat_${noise(32, "0123456789abcde")}`],
  ["sendgrid", "%", `SG.${noise(22)}.${noise(43)}`],
  ["linear", "%", `lin_api_${noise(40)}`],
  ["url-password", "curl -u deploy:% https://ci.example", "Tr0ub4dor"],
  ["assignment", "DefaultEndpointsProtocol=https;AccountKey=%;Suffix=x", `${noise(40)}==`],
  ["assignment", "Cookie: sessionid=%", noise(32)],
  ["assignment", "export API_KEY=%", noise(20)],
  ["assignment", "DB_PASSWORD=% npm start", "letmein"],
  ["assignment", '{"clientSecret": "%"}', "correct horse battery"],
  ["assignment", "password: %", "Tr0ub4dor"],
  ["assignment", "mysql --password %", "Tr0ub4dor"],
  ["assignment", "GET /items?access_token=%&page=2", noise(18)],
  ["assignment", "密码：%", "Tr0ub4dor"],
])("removes %s from %j", async (kind, template, secret) => {
  const redactor = new Redactor("/home/alice");
  const text = await redactor.text(template.replace("%", secret));
  expect(text).not.toContain(secret.slice(-6));
  expect(redactor.kinds).toEqual([kind]);
  expect(await redactor.text(text)).toBe(text);
});

test.each([
  "The password was wrong, so the token expired.",
  "password: required",
  "commit 4b825dc642cb6eb9a060e54bf8d69288fbee4904 and id 123e4567-e89b-12d3-a456-426614174000",
  "Send a Bearer token in the header, as bearer authentication requires.",
  "export API_KEY=$API_KEY",
  ["token: $", "{{ secrets.GITHUB_TOKEN }}"].join(""),
  "const token = process.env.GH_TOKEN; const secret = readSecret(path)",
  "max_tokens=4096 and token == other",
  "https://user:<password>@host and ssh://git@host:22/repo and https://example.com/home/page",
  "SyntaxError: Unexpected token: '<'",
])("leaves %j alone", async (text) => {
  expect(await new Redactor("/home/alice").text(text)).toBe(text);
});

test.each([
  ["/home/alice", "at /home/alice/app/x.js and file:///home/bob/y.js", "at ~/app/x.js and file://~/y.js"],
  ["/root", "/root/app, /rootfs and src/root/x", "~/app, /rootfs and src/root/x"],
  ["C:\\Users\\张 三", "C:\\Users\\张 三\\app and C:/Users/张 三/app", "~\\app and ~/app"],
])("writes the home folder %s as ~", async (home, text, expected) => {
  expect(await new Redactor(home).text(text)).toBe(expected);
});

const WORD = "Tr0ub4dor-x9";
test.each([
  `{"db_password": "${WORD}"}`,
  `{\\"clientSecret\\":\\"${WORD}\\"}`,
  `<password>${WORD}</password>`,
  `'api_key' => '${WORD}'`,
  `mysql --password ${WORD}`,
  `apikey[] = @"${WORD}"`,
  `curl -u admin:${WORD} https://example.invalid`,
  `Server=db;User Id=app;Password=${WORD};`,
  `CREATE USER app WITH PASSWORD '${WORD}'`,
  `- name: DB_PASSWORD\n  value: ${WORD}`,
  `The password is ${WORD}.`,
  `\u001b[1mAPI_TOKEN\u001b[0m=\u001b[32m${WORD}\u001b[0m`,
  `密码：${WORD}`,
])("a telling name gives its value away in %j", async (text) => {
  expect(await new Redactor("/home/alice").text(text)).not.toMatch(/Tr0ub|4dor|-x9/);
});

test.each([
  "fetch(url, { credentials: 'include' })",
  "COPY . /home/node/app",
  "cache key: linux-node-20-a1b2c3",
  "PASSWORD_FILE=/run/secrets/db",
  "persist-credentials: false",
  "--- PASS: TestTCP (0.59s)",
  "It stays on GITHUB_TOKEN (#2307).",
  "apt-key adv --recv-keys 6B05F25D762E3157",
  "interface Login { password: string; token?: Token }",
])("a name alone is no secret in %j", async (text) => {
  expect(await new Redactor("/home/alice").text(text)).toBe(text);
});

test("names the line of a secret in a file that must not be rewritten", async () => {
  const script = `#!/bin/sh\nexport DB_PASSWORD=${WORD}\ncd /home/alice/app\n`;
  expect(await new Redactor("/home/alice").objections(script)).toEqual([
    { line: 2, what: "a secret (assignment)" },
    { line: 3, what: "your home folder" },
  ]);
});
