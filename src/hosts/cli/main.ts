#!/usr/bin/env node
import { fileURLToPath } from "node:url";
import { runHook } from "../hooks/run-hook.ts";

const [command, ...words] = process.argv.slice(2).filter((word) => word !== "--json");
// A hook runs around every tool call, and must not exit 2 even on wrong usage. So it loads no argument parser.
const isHook = command === "hook" && !words.includes("--help") && !words.includes("-h");
if (isHook) await runHook(words, fileURLToPath(new URL("..", import.meta.url)));
else await import("./program.ts");
