import { expect, test } from "vitest";
import { Redactor } from "../../src/rules/sharing/redact.ts";
import { seeded } from "../support/random.js";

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

const ALPHABETS = {
  "every symbol": Array.from({ length: 94 }, (_, n) => String.fromCharCode(33 + n)).join(""),
  "common symbols": "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789!@#$%^&*()[]{}<>_-+=.",
  "no capitals": "abcdefghijklmnopqrstuvwxyz0123456789!@#$%^&*(-_=+)",
};

test.each(
  Object.keys(ALPHABETS).flatMap((alphabet) =>
    ["DB_PASSWORD=%", 'DB_PASSWORD="%"', "DB_PASSWORD='%'"].map((form) => [alphabet, form]),
  ),
)("of 2,000 random passwords with %s, at most 20 leave a character in %j", async (alphabet, form) => {
  const random = seeded(1);
  const filled = (value) => form.replace("%", () => value);
  const lines = Array.from({ length: 2000 }, () =>
    filled(Array.from({ length: 16 }, () => random.pick(ALPHABETS[alphabet])).join("")),
  );
  const redacted = (await new Redactor("/home/alice").fields({ lines })).lines;
  const survivors = redacted.filter((line) => !/^DB_PASSWORD=["'`]?\[REDACTED:[\w-]+\]["'`]?$/.test(line));
  expect(survivors.length, survivors.join("\n")).toBeLessThanOrEqual(20);
});

const PLACES = [
  "DB_PASSWORD=§ npm start",
  "Run `API_TOKEN=§ make` first.",
  "Set `DB_PASSWORD=§`.",
  '{"password":"§","user":"app"}',
  "Server=db;Pwd=§;Database=app",
  "The password is § on staging.",
  "- **Password:** `§`",
  "**API key**: `§`",
  "**Token:** `§`",
  "echo § | docker login -u me --password-stdin",
  "printf '%s' '§' | gh auth login --with-token",
  'echo "§" | sudo -S make install',
  "sudo -S make install <<< '§'",
  "sqlcmd -S db -U sa -P §",
  "gh secret set DEPLOY_KEY --body §",
  "kubectl create secret generic db --from-literal=dsn=§",
  "keytool -list -storepass §",
  "twine upload -u me -p §",
  "a-tool-of-ours --user me -p §",
  "mysql -h db \\\n  -p§ app",
  "curl -u me:§ https://example.invalid",
  "ldapsearch -x -D cn=admin -w §",
  "openssl pkcs12 -export -passout pass:§",
  "unzip -P § bundle.zip",
  "htpasswd -b .htpasswd me §",
  "smbclient //nas/share -U me%§",
  "ConvertTo-SecureString '§' -AsPlainText",
  "dial root:§@tcp(db:3306)/app",
  "jdbc:oracle:thin:app/§@db:1521/app",
  "postgres://app:§@db/app",
  "app:§@db.internal:5432",
];

test.each(PLACES)("the value goes, and nothing else, from %j", async (place) => {
  const filled = (value) => place.replace("§", () => value);
  for (const value of ["Kq7vX2mP9zLw4Rt8", "k9Xq[2mPz7Lw", "my_S3cr3tPw9Zq", "$k9Xq(2mP#z7Lw"]) {
    const redactor = new Redactor("/home/alice");
    const text = await redactor.text(filled(value));
    expect(text).toBe(filled(`[REDACTED:${redactor.kinds}]`));
    expect(await redactor.text(text)).toBe(text);
  }
});

test.each([
  'echo "$TOKEN" | docker login -u me --password-stdin',
  "echo done | tee log; sudo -S true",
  "echo root | grep -f - /etc/passwd",
  "docker run -u 1000 -p 8080:8080 app",
  "psql -U app -p 5432",
  "cc -I/tmp/mongodb/src -I/usr/include/mysql/x -pthread",
  "sudo -u app mkdir -p build/x86_64",
  "mysql -u root -p app",
  "sqlcmd -U sa -P <password>",
  "ssh-keygen -N '' -f key",
  'gh secret set KEY --body "$(cat key.txt)"',
  'DB_PASSWORD=os.environ["DB_PASSWORD"]',
  "password = base64.b64decode(args[0])",
  "DB_PASSWORD=$S3_PW_2",
  "**Token:** `GITHUB_TOKEN`",
  "The API key is stored in the vault.",
])("no value stands in %j", async (text) => {
  expect(await new Redactor("/home/alice").text(text)).toBe(text);
});

test.each([
  ["unpack --password=mypassphrase", true],
  ["API_KEY=xyz789", true],
  ["export API_KEY=sk-test-abc123", true],
  [`GITHUB_TOKEN=ghp_${"x".repeat(36)}`, true],
  ["postgres://user:secret123@localhost/app", true],
  ["DB_PASSWORD=letmein", false],
  ["DB_PASSWORD=my_S3cr3tPw9Zq", false],
  [`API_KEY=test_${noise(20)}`, false],
])("in a skill, whether %j is only an example: %s", async (line, isExample) => {
  const redactor = new Redactor("/home/alice");
  expect((await redactor.objections(line)).length === 0).toBe(isExample);
  expect((await redactor.skillText(line)) === line).toBe(isExample);
});
