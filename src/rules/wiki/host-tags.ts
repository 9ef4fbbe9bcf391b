// Agents frame what they tell their model in tags. Recorded text must neither close such a frame nor open one.

/** The frames of the agents that WikiSkill serves, and of their models' tool calls. */
const FRAME = new RegExp(
  `^(${[
    "system(_(reminder|notification|message|prompt))?",
    "(hook|session|environment|untrusted|additional|ide)_context",
    "((user|developer|skills|permissions)_)?instructions",
    "(activated|available|loaded)_(skills?|resources)",
    "skill_(content|files|instructions|resources)",
    "(task|tool|function)_(calls?|notification|outputs?|response|results?|use(_error)?)",
    "user_(query|request|shell_command|prompt_submit_hook)",
    "local_command_(stdout|stderr|caveat)",
    "command_(message|args)",
    "state_snapshot|persisted_output|turn_aborted",
  ].join("|")})$`,
);
/** Frames too, but as openers they are far more often placeholders, as in `gradle <task>`. */
const FRAME_OR_PLACEHOLDER = /^(task|skill|context|reminder|assistant|human|command_name)$/;

/** Also the start of a model's own token, such as `<|im_end|>`. */
const TAG_START = /<(?:\s{0,9}(\\?\/)?\s{0,9}([a-z](?:[\w:-]|\\_){0,80})|(?=\\?[|｜][^\s<>]{1,40}[|｜]>))/gi;

/**
 * Writes the `<` of a host's tag as `&lt;`. Code such as `Vec<T>` or `<li>a</li>` stays exact.
 * A host that is not listed is covered too, since text cannot close a compound tag that it did not open.
 */
export function withoutHostTags(text: string): string {
  if (!text.includes("<")) return text;
  const opened = new Set<string>();
  return text.replace(TAG_START, (start, slash?: string, spelled?: string) => {
    const escaped = `&lt;${start.slice(1)}`;
    if (spelled === undefined) return escaped;
    const name = spelled.toLowerCase().replace(/\\_|[:-]/g, "_");
    if (FRAME.test(name)) return escaped;
    if (!slash) {
      opened.add(name);
      return start;
    }
    const isStray = name.includes("_") && !opened.has(name);
    return isStray || FRAME_OR_PLACEHOLDER.test(name) ? escaped : start;
  });
}

/** For `JSON.stringify`: the same for every string of a reply. */
export function replacingHostTags(_key: string, value: unknown): unknown {
  return typeof value === "string" ? withoutHostTags(value) : value;
}
