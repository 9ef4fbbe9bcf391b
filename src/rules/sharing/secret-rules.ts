import { lintSource } from "@secretlint/core";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretSpan } from "./secret-values.ts";

// With filter-comments, text could switch the scan off. The other two take a whole URL where
// our own rule takes only its password.
const LEFT_OUT = /filter-comments|basicauth|database-connection-string/;

const config = {
  rules: rules
    .filter(({ meta }) => !LEFT_OUT.test(meta.id))
    .map((rule) => ({ id: rule.meta.id, rule, options: { enableIDScanRule: true } })),
};

/** The credentials that secretlint recognises by their shape, in order and never overlapping. */
export async function findKnownSecrets(content: string): Promise<SecretSpan[]> {
  const { messages } = await lintSource({
    source: { content, filePath: "lesson.txt", ext: ".txt", contentType: "text" },
    options: { config, noPhysicFilePath: true },
  });
  const spans: SecretSpan[] = [];
  for (const { ruleId, range } of messages.toSorted((a, b) => a.range[0] - b.range[0])) {
    const [start] = range;
    // Some rules report a range that stops inside the secret, so take the rest of the word too.
    const end = range[1] + (/^[\w+/=-]*/.exec(content.slice(range[1]))?.[0].length ?? 0);
    const previous = spans.at(-1);
    if (previous && start < previous.end) previous.end = Math.max(previous.end, end);
    else spans.push({ kind: ruleId.replace("@secretlint/secretlint-rule-", ""), start, end });
  }
  return spans;
}
