import { fieldsOf, stringOf } from "../../model/collections.ts";
import { namedCall } from "../../rules/session/calls.ts";
import type { PastStep, Result, TranscriptReader } from "./steps.ts";
import { CALLS_AWAITED } from "./steps.ts";

/** The CLI's last line, or VS Code's. */
const EXIT = /(?:<[^<>\n]*(?:completed|exited) with exit code (-?\d+)>|Command exited with code (-?\d+))\s*$/;
const HOOKS_ADDITION = /\n\nTool "[^"\n]*" \w+\. Additional guidance from \w+ hooks:\n/;

/** Undefined if the text does not say how its command ended. */
export function copilotResultIn(text: string): Result | undefined {
  const [ending, inCli, inVsCode] = EXIT.exec(text.slice(-200)) ?? [];
  if (ending === undefined) return undefined;
  const output = text.slice(0, -ending.length).trimEnd();
  const code = Number(inCli ?? inVsCode);
  return code === 0
    ? { outcome: "succeeded", output }
    : { outcome: "failed", output: output || `exit code ${code}` };
}

/** A call's start and its end are separate events. */
export function copilotReader(): TranscriptReader {
  const awaited = new Map<unknown, ReturnType<typeof namedCall>>();
  let origin: Pick<PastStep, "session" | "cwd"> | undefined;
  return {
    wants: (line) => /"(session\.start|tool\.execution_(start|complete))"/.test(line),
    knewLayout: () => origin !== undefined,
    read({ type, data: given, timestamp }) {
      const data = fieldsOf(given);
      if (type === "session.start")
        origin = { session: stringOf(data.sessionId), cwd: stringOf(fieldsOf(data.context).cwd) };
      if (type === "tool.execution_start" && awaited.size < CALLS_AWAITED)
        awaited.set(data.toolCallId, namedCall(String(data.toolName), data.arguments));
      const call = type === "tool.execution_complete" ? awaited.get(data.toolCallId) : undefined;
      if (!call) return [];

      awaited.delete(data.toolCallId);
      const result = resultOf(data, call.command !== undefined);
      const step = {
        ...origin,
        id: stringOf(data.toolCallId),
        at: stringOf(timestamp),
        model: stringOf(data.model),
      };
      return result ? [{ ...step, call: { ...call, ...result } }] : [];
    },
  };
}

/** Undefined for a call that never ran, since the user or a hook refused it. */
function resultOf({ success, error, result }: Record<string, unknown>, isShell: boolean): Result | undefined {
  const { code, message } = fieldsOf(error);
  if (success === false)
    return code === "denied" || code === "rejected"
      ? undefined
      : { outcome: "failed", output: stringOf(message) ?? "" };
  if (!isShell) return { outcome: "succeeded", output: "" };
  const [output = ""] = (stringOf(fieldsOf(result).content) ?? "").split(HOOKS_ADDITION);
  return copilotResultIn(output) ?? { outcome: "started", output };
}
