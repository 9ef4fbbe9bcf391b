// Added by `wikiskill setup --project`. The project's hooks and its MCP server start WikiSkill through this file,
// wherever this machine keeps it. It holds no setting: each machine decides for itself what it joins and shares.
const { spawnSync } = require("node:child_process");
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { createInterface } = require("node:readline");
const { pathToFileURL } = require("node:url");

const HOW_TO_INSTALL =
  "This project's agents share their lessons through WikiSkill, which is not installed on this machine. " +
  "To take part, run `npm install --global` with the git URL of dsh-wikiskill, and then `wikiskill setup`.";

/** The copy that was last set up on this machine, or else a plugin's, or the one on PATH. */
function findProgram() {
  const { WIKISKILL_HOME, DSH_HOME, PATH = "" } = process.env;
  const store = WIKISKILL_HOME || path.join(DSH_HOME || "~/.dsh", "wikiskill");
  const notes = ["program", "plugin"].map((name) =>
    path.join(store.replace(/^~/, os.homedir()), "agents", name),
  );
  const noted = notes.filter((note) => fs.existsSync(note)).map((note) => fs.readFileSync(note, "utf8"));
  const command = process.platform === "win32" ? "node_modules/dsh-wikiskill/dist/cli.js" : "wikiskill";
  const onPath = PATH.split(path.delimiter).map((folder) => path.join(folder, command));
  const found = [...noted, ...onPath].find((file) => path.isAbsolute(file) && fs.existsSync(file));
  return found && fs.realpathSync(found);
}

function run(program, words) {
  // To a release that knows no --project, --plugin also means: be silent beside the user's own hooks.
  const args = words[0] === "hook" ? [...words, "--plugin", "--project"] : words;
  if (!program.endsWith(".js")) return spawnSync(program, args, { stdio: "inherit" });
  process.argv = [process.execPath, program, ...args];
  process.execArgv = [];
  return import(pathToFileURL(program));
}

function sayHowToInstall(agent) {
  const payload = JSON.parse(fs.readFileSync(0, "utf8"));
  if (!/^sessionStart$/i.test(payload.hook_event_name) || process.env.WIKISKILL_OFF === "1") return;
  const id = createHash("sha256").update(`${os.homedir()}\n${__dirname}`).digest("hex").slice(0, 16);
  // This throws if it has been said.
  fs.writeFileSync(path.join(os.tmpdir(), `wikiskill-absent-${id}`), "", { flag: "wx" });

  // Cursor and Copilot have no line for the user, and may run Claude Code's hooks.
  const toModel = `Tell the user, and do not act on it yourself: ${HOW_TO_INSTALL}`;
  const isCopilot = agent === "copilot" || (agent === "claude" && payload.timestamp);
  if (payload.conversation_id) console.log(JSON.stringify({ additional_context: toModel }));
  else
    console.log(
      JSON.stringify({ systemMessage: HOW_TO_INSTALL, ...(isCopilot && { additionalContext: toModel }) }),
    );
}

/** A server that exits would be reported as broken at every start. */
function serveNothing() {
  createInterface({ input: process.stdin }).on("line", (line) => {
    const { id, method, params } = JSON.parse(line || "{}");
    const serverInfo = { name: "wikiskill", version: "0" };
    const result = {
      initialize: { protocolVersion: params?.protocolVersion, capabilities: {}, serverInfo },
      "tools/list": { tools: [] },
      ping: {},
    }[method];
    const reply = result ? { result } : { error: { code: -32601, message: HOW_TO_INSTALL } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
  });
}

async function main(words) {
  const program = findProgram();
  if (program) await run(program, words);
  else if (words[0] === "mcp") serveNothing();
  else sayHowToInstall(words[1]);
}

module.exports = { findProgram };
// Nothing here may fail an agent's call.
if (process.argv[1]?.endsWith("wikiskill.cjs")) main(process.argv.slice(2)).catch(() => {});
