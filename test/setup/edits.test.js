import fc from "fast-check";
import { parse as parseJson } from "jsonc-parser";
import { parse as parseToml, stringify as toToml } from "smol-toml";
import { describe, expect, test } from "vitest";
import { AGENT } from "../../src/agents/all.ts";
import { withOurs, withoutOurs } from "../../src/rules/setup/edits.ts";

const AROUND = { isOnPath: false, isForeign: (script) => script.startsWith("/other-tool/") };
const PROFILE = { env: {}, userHome: "/home/dev" };
const launcherAt = (folder) => ({
  line: `/${folder}/node '/${folder}/my tools/dist/cli.js'`,
  node: `/${folder}/node`,
  script: `/${folder}/my tools/dist/cli.js`,
});
const filesOf = (name, folder = "here") => AGENT[name].files(launcherAt(folder), PROFILE);
const SETTINGS = Object.keys(AGENT).flatMap((name) =>
  filesOf(name).flatMap(({ kind, file }, index) => (kind === "file" ? [] : [[file, name, index]])),
);

/** By other parsers than those that made the edit. */
function read(kind, text) {
  if (kind === "toml") return structuredClone(parseToml(text.replace(/^\uFEFF/, "")));
  const errors = [];
  const value = parseJson(text.replace(/^\uFEFF/, "").trim() || "{}", errors, { allowTrailingComma: true });
  expect(errors).toEqual([]);
  return value;
}

const isOurs = (entry) => /my tools|"mcp_tool"/.test(JSON.stringify(entry));
const handlersIn = (list = []) => list.flatMap((item) => item.hooks ?? [item]);
const lineKeyOf = (handler) => ["command", "bash"].find((key) => handler?.[key]);

/** What a user, an agent or another machine may do. Each may leave a `mark`, which must survive. */
const HOOK_EDITS = {
  "adds a hook": (list, mark) =>
    list.unshift({ hooks: [{ type: "command", command: `echo theirs-${mark}` }] }),
  "adds another tool's": (list, mark) =>
    list.push({ command: `node /other-tool/dist/cli.js hook claude theirs-${mark}` }),
  "joins our group": (list, mark) =>
    list.find(isOurs)?.hooks?.push({ type: "command", command: `theirs-${mark}` }),
  "adds a key": (list, mark) => {
    for (const handler of handlersIn(list).filter(isOurs)) handler[`inside-${mark}`] = 1;
  },
  "wraps our command": (list, mark) => {
    for (const handler of handlersIn(list).filter(isOurs)) {
      const key = lineKeyOf(handler);
      if (key) handler[key] = `A=inside-${mark} ${handler[key]} 2>>log || true`;
    }
  },
  doubles: (list) =>
    list.push(
      ...handlersIn(list)
        .filter(isOurs)
        .map((handler) => ({ hooks: [{ ...handler }] })),
    ),
  deletes: (list) => list.every((item) => !JSON.stringify(item).match(/theirs|inside/)) && list.splice(0),
};
const SERVER_EDITS = {
  "adds a server": (servers, mark) =>
    Object.assign(servers, { [`theirs-${mark}`]: { command: "x", args: ["mcp"] } }),
  "adds a variable": ({ wikiskill }, mark) =>
    wikiskill && Object.assign(wikiskill, { env: { ...wikiskill.env, [`inside-${mark}`]: "1" } }),
  "adds a flag of Node's": ({ wikiskill }, mark) => wikiskill?.args.unshift(`--inside-${mark}`),
  "shortens a list": ({ wikiskill }) => wikiskill?.env_vars?.splice(1, 3),
  renames(servers) {
    if (servers.wikiskill) servers.memory = servers.wikiskill;
    delete servers.wikiskill;
  },
};

const inline = (value) =>
  value.constructor === Object
    ? `{ ${Object.entries(value)
        .map(([key, inner]) => `"${key}" = ${inline(inner)}`)
        .join(", ")} }`
    : JSON.stringify(value);
const dotted = (value, path) =>
  value.constructor === Object
    ? Object.entries(value).flatMap(([key, inner]) => dotted(inner, [...path, key]))
    : [`${path.join(" . ")} = ${JSON.stringify(value)} # why`];
const LAYOUTS = {
  json: [
    (value) => JSON.stringify(value),
    (value) => `\uFEFF${JSON.stringify(value, null, "\t").replaceAll("\n", "\r\n")}`,
    (value) => JSON.stringify(value, null, 2).replace(/([\]}"\d])\n/g, "$1, // why\n"),
  ],
  toml: [
    toToml,
    (value) => `\uFEFF${toToml(value).replaceAll('", "', '", # why\n  "').replaceAll("\n", "\r\n")}`,
    (value) =>
      toToml(value)
        .replace(/^(\w+ =)/gm, "\n  # why\n  $1")
        .replace(/\.wikiskill/g, ".'wikiskill'"),
    (value) => dotted(value, []).join("\n"),
    (value) => `[mcp_servers]\n${dotted(value.mcp_servers, []).join("\n")}\n[last]\n`,
    (value) =>
      `[mcp_servers]\n${Object.entries(value.mcp_servers)
        .map(([name, entry]) => `${name} = ${inline(entry)}\n`)
        .join("")}`,
    (value) => `mcp_servers = ${inline(value.mcp_servers)}`,
  ],
};

test.for(SETTINGS)(
  "whatever is done to %s, setup leaves one working entry, and removal none",
  ([, name, index]) => {
    const wanted = filesOf(name)[index];
    const { kind, hooks = [], server } = wanted;
    const edit = fc.tuple(fc.constantFrom(...Object.keys({ ...HOOK_EDITS, ...SERVER_EDITS })), fc.nat(1));
    fc.assert(
      fc.property(
        fc.array(edit, { maxLength: 6 }),
        fc.constantFrom(...LAYOUTS[kind]),
        fc.boolean(),
        (edits, layout, hasReceipt) => {
          const first = withOurs("", filesOf(name, "gone")[index], AROUND);
          const settings = read(kind, first.text);
          for (const [mark, [what, which]] of edits.entries()) {
            if (hooks.length > 0) HOOK_EDITS[what]?.(settings.hooks[hooks.at(-which).event], mark);
            if (server) SERVER_EDITS[what]?.(settings[server.under], mark);
          }
          const text = layout(settings);
          const trace = hasReceipt ? first.trace : undefined;
          const marksIn = (within, marks) => new Set(within.match(marks));

          const mended = withOurs(text, wanted, AROUND, trace);
          const now = read(kind, mended.text);
          for (const { event } of hooks)
            expect(handlersIn(now.hooks[event]).filter(isOurs)).toHaveLength(
              hooks.filter((hook) => hook.event === event).length,
            );
          if (server) {
            const { command, args, env_vars = [] } = now[server.under].wikiskill;
            expect(Object.values(now[server.under]).filter(isOurs)).toHaveLength(1);
            expect([command, ...args.filter((arg) => !arg.includes("inside"))]).toEqual([
              server.entry.command,
              ...server.entry.args,
            ]);
            expect(new Set(env_vars)).toEqual(new Set(server.entry.env_vars));
          }
          expect(mended.text).not.toContain("/gone/");
          expect(marksIn(mended.text, /(theirs|inside)-\d/g)).toEqual(marksIn(text, /(theirs|inside)-\d/g));
          expect(withOurs(mended.text, wanted, AROUND, mended.trace)).toMatchObject({
            text: mended.text,
            wasIncomplete: false,
          });

          for (const before of [text, mended.text]) {
            const left = JSON.stringify(read(kind, withoutOurs(before, wanted, AROUND, trace).text));
            expect(left).not.toMatch(/wikiskill|my tools|inside/i);
            expect(marksIn(left, /theirs-\d/g)).toEqual(marksIn(text, /theirs-\d/g));
          }
        },
      ),
      { seed: 26, numRuns: 60 },
    );
  },
);

test("any JSON file keeps its values, and gets its bytes back", () => {
  const [wanted] = filesOf("claude");
  const gap = fc.constantFrom("", " ", "\n", "\r\n  ", " // note\n", " /* a, b */ ", "\n\n\t");
  const container = (open, close, children) =>
    fc
      .tuple(
        fc.subarray(children.map((_, index) => index)),
        fc.tuple(...children),
        gap,
        gap,
        gap,
        fc.boolean(),
      )
      .map(([kept, texts, first, between, last, hasComma]) => {
        const inside = kept.map((index) => texts[index]).join(`,${between}`);
        return `${open}${first}${inside}${inside && hasComma ? "," : ""}${last}${close}`;
      });
  const property = (key, value) => value.map((text) => `"${key}": ${text}`);
  const list = container("[", "]", [fc.constant('"ls"'), fc.constant("{}")]);
  const file = container("{", "}", [
    property("hooks", container("{", "}", [property("Stop", list), property("Other", list)])),
    property("url", fc.constant('"https://example.invalid"')),
    property("permissions", container("{", "}", [property("allow", list)])),
  ]);
  fc.assert(
    fc.property(fc.oneof(file, fc.constantFrom("", "\n")), (original) => {
      const { text, trace } = withOurs(original, wanted, AROUND);
      expect(read("json", text).hooks.Stop.at(-1).hooks).toHaveLength(1);
      expect(withOurs(text, wanted, AROUND, trace).text).toBe(text);
      expect(withoutOurs(text, wanted, AROUND, trace).text).toBe(original);
    }),
    { seed: 16, numRuns: 150 },
  );
});

test.for([
  "",
  'model = "m"',
  '\uFEFFmodel = "m" # mine\r\n\r\n[mcp_servers.docs]\r\ncommand = "docs"\r\n',
  'note = """\n[mcp_servers.wikiskill]\n"""\n\n# last words\n',
  'mcp_servers = { docs = { command = "docs" } }\n',
  'mcp_servers.docs.command = "docs"\n[[profiles]]\nbig = 9223372036854775807\n',
])("the TOML file %j gets its bytes back", (original) => {
  const wanted = filesOf("codex")[1];
  const { text } = withOurs(original, wanted, AROUND);
  const { mcp_servers } = parseToml(text.replace(/^\uFEFF/, ""), { integersAsBigInt: "asNeeded" });
  expect(mcp_servers.wikiskill.args).toEqual(wanted.server.entry.args);
  expect(withoutOurs(text, wanted, AROUND).text).toBe(original);
});

describe("what is ours", () => {
  const [claude] = filesOf("claude");
  const stopHook = (command, around = AROUND) => {
    const text = JSON.stringify({ hooks: { SessionStart: [{ hooks: [{ type: "command", command }] }] } });
    return handlersIn(read("json", withOurs(text, claude, around).text).hooks.SessionStart).map(
      (hook) => hook.command,
    );
  };
  const OURS = `${launcherAt("here").line} hook claude`;

  test.for([
    'node "C:/Users/Dev/AppData/Roaming/npm/node_modules/dsh-wikiskill/dist/cli.js" hook claude',
    '"C:\\Program Files\\nodejs\\node.exe" "C:\\tools\\dist\\cli.js" hook claude',
    "~/clone/dist/cli.js hook claude",
    "/usr/local/bin/wikiskill hook codex",
    "wikiskill hook claude",
  ])("%s is mended", (command) => expect(stopHook(command)).toEqual([OURS]));

  test("a hook that runs the program by a name that works is left so", () => {
    expect(stopHook("wikiskill hook claude", { ...AROUND, isOnPath: true })).toEqual([
      "wikiskill hook claude",
    ]);
  });

  test.for(["node /other-tool/dist/cli.js hook claude", "wikiskill sync", "echo 'wikiskill hook claude'"])(
    "%s is the user's",
    (command) => expect(stopHook(command)).toEqual([command, OURS]),
  );

  test("what an earlier removal left of Codex's server is mended, or removed", () => {
    const wanted = filesOf("codex")[1];
    const remnant = '[mcp_servers.wikiskill.env]\nA = "1"\n';
    expect(read("toml", withOurs(remnant, wanted, AROUND).text).mcp_servers.wikiskill).toEqual({
      ...wanted.server.entry,
      env: { A: "1" },
    });
    expect(withoutOurs(remnant, wanted, AROUND).text).toBe("");
  });

  test("Gemini CLI's deprecated permissions are taken out", () => {
    const [wanted] = filesOf("gemini");
    const earlier = {
      ...read("json", withOurs("", wanted, AROUND).text),
      tools: { allowed: ["mcp_wikiskill_wikiskill_hint"] },
    };
    expect(read("json", withOurs(JSON.stringify(earlier), wanted, AROUND).text).tools).toBeUndefined();
  });

  test("OpenCode's plugin from another machine is replaced, and the user's lines stay", () => {
    const [wanted] = filesOf("opencode");
    const formatted = `import { pluginWith } from 'file:///gone/dist/opencode.js'\nexport const WikiSkill = pluginWith(\n  '/gone/node',\n  [],\n)\nconsole.log("mine");\n`;
    expect(withOurs(formatted, wanted, AROUND).text).toBe(`${wanted.text}console.log("mine");\n`);
    expect(withoutOurs(formatted, wanted, AROUND).text).toBe('console.log("mine");\n');
  });
});
