// What a session needs to know of a shell command. A wrong guess costs a pointer or a nudge, so it is not parsed in full.

const READER =
  /(?:^|[;&|(]\s*)(?:cat|head|tail|less|bat|nl|sed -n \S+|Get-Content|type) ([^;&|<>\n]{1,400})/g;

/** The program that a command runs, after any `cd` and variables. */
export function programOf(command: unknown): string | undefined {
  return typeof command === "string"
    ? /^\s*(?:cd\s[^&;]+(?:&&|;)\s*)?(?:\w+=\S*\s+)*(\S+)/.exec(command)?.[1]
    : undefined;
}

/** Some agents have no tool for reading, and open files with `cat` or `sed`. */
export function filesReadBy(command: unknown): string[] {
  if (typeof command !== "string") return [];
  const words = [...command.slice(0, 4000).matchAll(READER)].flatMap(
    ([, operands = ""]) => operands.match(/"[^"]+"|'[^']+'|\S+/g) ?? [],
  );
  return words.map((word) => word.replace(/^["']|["']$/g, "")).filter((word) => !/^[-+$]|^\d+$/.test(word));
}
