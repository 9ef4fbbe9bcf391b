import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { countOf, recall, rowsIn } from "./store.js";

export async function buildLogs({ folder, world, explain }) {
  const logs = rowsIn(join(folder, "build-logs.jsonl.gz"));
  const firstOfKind = new Map(logs.toReversed().map((log) => [log.kind, log]));
  const firsts = [...firstOfKind.values()];

  async function answers(recorded, asked) {
    const lessons = recorded.map(({ kind, error }) => ({ patternId: kind, errorDescription: error }));
    const outputs = asked.map(({ log }) => log);
    return (await recall(world, lessons, outputs)).map((kind, index) => {
      const { build, error, log, kind: own } = asked[index];
      const isRight = kind === own || (kind !== undefined && standsIn(log, firstOfKind.get(kind).error));
      return { build, error, kind, isRight };
    });
  }
  const tell = (what, { build, error, kind }) =>
    explain(
      what,
      build,
      JSON.stringify([error, firstOfKind.get(kind)?.error].map((text) => text?.slice(0, 170))),
    );

  const later = logs.filter((log) => !firsts.includes(log));
  const repeats = await answers(firsts, later);
  for (const repeat of repeats.filter(({ isRight }) => !isRight))
    tell(repeat.kind ? "wrong" : "missed", repeat);

  // Each half of the languages meets the other half's lessons.
  const languages = [...new Set(logs.map(({ language }) => language))];
  const [even, odd] = [0, 1].map((half) =>
    firsts.filter(({ language }) => languages.indexOf(language) % 2 === half),
  );
  const strangers = [...(await answers(even, odd)), ...(await answers(odd, even))];
  const isWrong = ({ kind, isRight }) => kind !== undefined && !isRight;
  for (const alarm of strangers.filter(isWrong)) tell("false alarm", alarm);

  return {
    repeats: repeats.length,
    right: countOf(repeats, ({ isRight }) => isRight),
    wrong: countOf(repeats, isWrong),
    strangers: strangers.length,
    falseAlarms: countOf(strangers, isWrong),
  };
}

/** Whether four fifths of an error stand in a log, or a first line of six words or more. */
function standsIn(log, error) {
  const text = withoutNumbers(log);
  const lines = error.split("\n").map(withoutNumbers);
  const found = lines.filter((line) => text.includes(line));
  const hasTellingStart = found[0] === lines[0] && /(\b[a-z]{2,}\b.*){6}/i.test(lines[0]);
  return found.join("").length >= 0.8 * lines.join("").length || hasTellingStart;
}

function withoutNumbers(text) {
  return stripVTControlCharacters(text)
    .replace(/\b(?=[0-9a-f]*\d)[0-9a-f]{7,}\b|\d+/g, "0")
    .replace(/\s+/g, " ")
    .trim();
}
