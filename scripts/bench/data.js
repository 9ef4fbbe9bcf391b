// Seeded, invented lessons of about 1 KB, five to a pattern, whose words are as unevenly frequent as a language's.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { seeded } from "../../test/support/random.js";

const VOCABULARY = 30_000;
const SYLLABLES = [..."bdfgklmnprstvz"].flatMap((consonant) =>
  [..."aeiou"].map((vowel) => consonant + vowel),
);
export const RECORDS_PER_PATTERN = 5;

function wordAt(rank) {
  const { length } = SYLLABLES;
  return SYLLABLES[rank % length] + (rank < length ? "k" : wordAt(Math.floor(rank / length)));
}

function writer(seed) {
  const random = seeded(seed);
  // Zipf's law, without the 30 commonest words, which a search drops.
  const word = () => wordAt(Math.floor(30 * (VOCABULARY / 30) ** random()));
  return (words) => Array.from({ length: words }, word).join(" ");
}

export function lessonAt(index) {
  const pattern = Math.floor(index / RECORDS_PER_PATTERN);
  const [common, own] = [writer(pattern * 2), writer(index * 2 + 1)];
  return {
    patternId: `pattern-${pattern}`,
    kind: "failure",
    title: common(7),
    errorDescription: `Error: ${common(10)} in /srv/app/${own(1)}.js:${index % 997}`,
    rootCause: `${common(10)} ${own(20)}`,
    general: `${common(10)} ${own(20)}`,
    when: common(8),
    evidence: own(20),
  };
}

/** Like `lessonAt`, but each record has the text of a real bug report, from a JSONL file of titles and bodies. */
export function reportLessons(path) {
  const lines = readFileSync(path, "utf8").trim().split("\n");
  const reports = lines.map((line) => JSON.parse(line));
  return (index) => {
    const pattern = Math.floor(index / RECORDS_PER_PATTERN);
    const { title, body } = reports[pattern % reports.length];
    return {
      patternId: `pattern-${pattern}`,
      kind: "failure",
      title: title.slice(0, 200),
      errorDescription: body || title,
      rootCause: "The report describes the cause.",
      general: "Apply the fix that the report links to.",
    };
  };
}

/** A build log in the lessons' own words, so that nothing in it can be skipped as foreign. The error is in its middle. */
export function logAround(error, bytes) {
  const words = writer(bytes);
  const lines = [];
  for (let size = 0; size < bytes; size += lines.at(-1).length + 1)
    lines.push(`[${lines.length}] ${words(6)} /srv/build/${words(1)}.o ${words(2)}`);
  lines.splice(lines.length / 2, 0, error);
  return lines.join("\n");
}

/** A `git fast-import` stream that adds `size` records to a branch, one commit each, spread over a year. */
export function history(size, firstId = 0, lessons = lessonAt, branch = "main") {
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const commits = Array.from({ length: size }, (_, index) => {
    const time = Date.UTC(2025, 0, 1) + Math.floor((index / size) * 365 * 86_400) * 1000;
    const at = new Date(time).toISOString();
    const day = at.slice(0, 10);
    const id = `${day.replaceAll("-", "")}-${createHash("sha1")
      .update(String(firstId + index))
      .digest("hex")
      .slice(0, 20)}`;
    // A pattern's records come from all over the year.
    const lesson = lessons((index * 7919) % size);
    const record = {
      type: "lesson",
      format: 1,
      id,
      at,
      writer: `writer-${index % 12}`,
      host: "dsh",
      session: id,
      ...lesson,
    };
    return (
      `commit refs/heads/${branch}\ncommitter bench <bench@example.invalid> ${time / 1000} +0000\n` +
      data(`Record ${lesson.patternId}\n\nRecord: ${id}\nPattern: ${lesson.patternId}\n`) +
      (index === 0 ? `from refs/heads/${branch}^0\n` : "") +
      `M 100644 inline knowledge/raw/${day.replaceAll("-", "/")}/${id}.json\n${data(`${JSON.stringify(record, null, 2)}\n`)}`
    );
  });
  return commits.join("");
}
