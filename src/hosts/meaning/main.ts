// The process that holds the model: `serve ROOT` answers a machine's agents, and `try FOLDER` only loads one.
import { fileURLToPath } from "node:url";
import { openMachine } from "../../app/machine/machine.ts";
import { serveMeaning, tryModel } from "../../app/meaning/service.ts";
import { messageOf } from "../../model/errors.ts";

const [task, root = ""] = process.argv.slice(2);
const packageDir = fileURLToPath(new URL("..", import.meta.url));

try {
  if (task === "try") await tryModel(root);
  else await serveMeaning(openMachine({ kind: "agent-host", root, packageDir, env: { ...process.env } }));
} catch (error) {
  process.stderr.write(messageOf(error));
  process.exitCode = 1;
}
