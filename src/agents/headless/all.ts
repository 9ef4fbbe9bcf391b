import type { AgentName } from "../../model/agents.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import { gemini } from "./gemini.ts";
import type { Headless } from "./headless.ts";
import { opencode } from "./opencode.ts";

/** The agents that have been shown to hold to the reviewer's restrictions. DSH runs it in its own process. */
export const HEADLESS: Partial<Record<AgentName, Headless>> = { claude, codex, gemini, opencode, copilot };
