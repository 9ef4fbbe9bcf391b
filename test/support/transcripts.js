import { join } from "node:path";

export const jsonLines = (rows) => rows.map((row) => JSON.stringify(row)).join("\r\n");

/**
 * A file for `writeFiles`, from the home folder. A step is `{command, exit, output}` or `{changed}`.
 * With `copyOf`, its calls have the ids of that session's, as those of a resumed session do.
 */
export function claudeTranscript({ id, cwd, steps, day = 0, copyOf = id }) {
  const timestamp = new Date(Date.UTC(2026, 0, 1 + day)).toISOString();
  const row = (part) => ({ sessionId: id, cwd, timestamp, message: { content: [part] } });
  const rows = steps.flatMap(({ command, changed, exit = 0, output = "" }, index) => {
    const call = `toolu_${copyOf}_${index}`;
    const use = changed
      ? { name: "Edit", input: { file_path: join(cwd, changed) } }
      : { name: "Bash", input: { command } };
    const content = exit ? `Exit code ${exit}\n${output}` : output;
    return [
      row({ type: "tool_use", id: call, ...use }),
      row({ type: "tool_result", tool_use_id: call, is_error: exit !== 0, content }),
    ];
  });
  return { [`.claude/projects/p/${id}.jsonl`]: jsonLines(rows) };
}
