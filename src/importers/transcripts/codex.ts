import { fieldsOf, itemsOf, stringOf } from "../../model/collections.ts";
import type { ToolCall } from "../../model/session-events.ts";
import { jsonOrNothing } from "../../model/text.ts";
import { namedCall } from "../../rules/session/calls.ts";
import type { PastStep, Result, TranscriptReader } from "./steps.ts";
import { CALLS_AWAITED } from "./steps.ts";

type Row = Record<string, unknown>;

const CLUES =
  /"(session_meta|turn_context|item_completed|exec_command_end|\w+_call(_output)?|instructions)"|<cwd>/;
const SHELLS = /^(shell|shell_command|exec_command|container\.exec)$/;

/** The command that a row completes, if it does. */
export function codexCommandIn(row: unknown): { id: unknown; call: ToolCall } | undefined {
  const item = completedIn(row);
  return item.type === "CommandExecution" ? { id: item.id, call: executionOf(item) } : undefined;
}

/**
 * Today, a call is one completed item. Before that it was a request and its reply, with an event between them in
 * some versions. The earliest had no `payload` around its rows, and named its folder only to the model.
 */
export function codexReader(): TranscriptReader {
  const origin: Pick<PastStep, "session" | "cwd" | "provider" | "model"> = {};
  const awaited = new Map<unknown, Omit<ToolCall, keyof Result>>();
  let hasItems = false;
  let repliesUnread = 0;
  let stepsGiven = 0;

  function callIn(row: Row, body: Row): ToolCall | undefined {
    const item = completedIn(row);
    hasItems ||= item.type !== undefined;
    if (item.type === "FileChange") return editOf(Object.keys(fieldsOf(item.changes)));
    if (hasItems) return codexCommandIn(row)?.call;

    const request = requestIn(body);
    if (request && awaited.size < CALLS_AWAITED) awaited.set(body.call_id, request);
    if (body.type === "exec_command_end") {
      const asked = awaited.get(body.call_id);
      awaited.delete(body.call_id);
      return executionOf({ command: asked?.command, ...body });
    }
    const answered = String(body.type).endsWith("_call_output") ? awaited.get(body.call_id) : undefined;
    if (!answered) return undefined;
    awaited.delete(body.call_id);
    const result = resultIn(stringOf(body.output) ?? "");
    if (!result) repliesUnread++;
    return result && { ...answered, ...result };
  }

  return {
    wants: (line) => CLUES.test(line),
    knewLayout: () => origin.session !== undefined && (stepsGiven > 0 || repliesUnread === 0),
    read(row) {
      const body = fieldsOf(row.payload ?? row);
      if (row.type === "session_meta" || row.type === undefined)
        origin.session ??= stringOf(body.session_id ?? body.id);
      if (row.type === "session_meta" || row.type === "turn_context") {
        origin.cwd = stringOf(body.cwd) ?? origin.cwd;
        origin.provider = stringOf(body.model_provider) ?? origin.provider;
        origin.model = stringOf(body.model) ?? origin.model;
      }
      if (body.type === "message")
        origin.cwd ??= /<cwd>(.+?)<\/cwd>/.exec(stringOf(fieldsOf(itemsOf(body.content)[0]).text) ?? "")?.[1];

      const call = callIn(row, body);
      if (!call) return [];
      stepsGiven++;
      return [
        { ...origin, call, id: stringOf(body.call_id ?? completedIn(row).id), at: stringOf(row.timestamp) },
      ];
    },
  };
}

function completedIn(row: unknown): Row {
  const { type, item } = fieldsOf(fieldsOf(row).payload);
  return type === "item_completed" ? fieldsOf(item) : {};
}

function executionOf({ command, exit_code: code, aggregated_output: output }: Row): ToolCall {
  return { tool: "Bash", command: scriptOf(command), ...resultOf(code, stringOf(output) ?? "") };
}

function editOf(files: string[]): ToolCall {
  return { tool: "apply_patch", files, isEdit: true, outcome: "succeeded", output: "" };
}

function requestIn({
  type,
  name,
  arguments: text,
  input,
  action,
}: Row): Omit<ToolCall, keyof Result> | undefined {
  const args = fieldsOf(action ?? jsonOrNothing(stringOf(text) ?? ""));
  const [program, patch] = itemsOf(args.command);
  if (name === "apply_patch" || program === "apply_patch")
    return namedCall("apply_patch", { command: input ?? args.input ?? patch });
  const isShell = type === "local_shell_call" || (type === "function_call" && SHELLS.test(String(name)));
  return isShell ? { tool: "Bash", command: scriptOf(args.cmd ?? args.command) } : undefined;
}

/** A list is a shell, its option and the script, or else a program and its arguments. */
function scriptOf(command: unknown): string {
  const words = itemsOf(command).map(String);
  const isForShell = words.some(
    (word, index) => index === words.length - 2 && /^[-/](\w*c|command)$/i.test(word),
  );
  return stringOf(command) ?? (isForShell ? words.slice(-1) : words).join(" ");
}

/** A reply is JSON, or a few lines of its own before the output. */
function resultIn(reply: string): Result | undefined {
  const { output, metadata } = fieldsOf(jsonOrNothing(reply));
  if (typeof output === "string") return resultOf(fieldsOf(metadata).exit_code, output);
  const [heading] = /^(?:.*\n){1,6}?Output:\n?/.exec(reply) ?? [];
  if (heading === undefined) return undefined;
  const code = /(?:Exit code:|exited with code) (-?\d+)/.exec(heading)?.[1];
  return resultOf(code && Number(code), reply.slice(heading.length));
}

function resultOf(code: unknown, output: string): Result {
  if (typeof code !== "number") return { outcome: "started", output };
  return code === 0
    ? { outcome: "succeeded", output }
    : { outcome: "failed", output: output || `exit code ${code}` };
}
