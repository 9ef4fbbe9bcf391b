// What `opencode plugin` loads. It runs the Node on PATH.
import { definitionWith } from "./plugin.ts";

export default definitionWith("node", ["--plugin"]);
