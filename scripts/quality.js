// Measures search and recall: node scripts/quality.js ERRORS.jsonl [REPORTS.jsonl]. See docs/performance.md.
import { readFileSync } from "node:fs";
import { importSource } from "./import-source.js";

const [errorsFile, reportsFile] = process.argv.slice(2);
const { Catalog, Library } = await importSource(
  "src/store/catalog/library.ts",
  "src/store/catalog/catalog.ts",
);

const readLines = (file) =>
  readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const libraryOf = (lessons) =>
  new Library(
    Catalog.of(
      lessons.map((lesson, id) => ({
        type: "lesson",
        id: String(id),
        at: "2026-01-01",
        rootCause: "A report has no cause yet",
        general: "Read the report",
        ...lesson,
      })),
    ),
    "all",
  );
const report = (what, hits) => console.log(`${what}: ${hits.filter(Boolean).length} of ${hits.length}`);

const kinds = readLines(errorsFile);
const firstOf = ({ failures, ...lesson }) => ({ ...lesson, errorDescription: failures[0].output });
const errors = libraryOf(kinds.map(firstOf));
report(
  "Known failures recalled",
  kinds.flatMap(({ patternId, failures }) =>
    failures.slice(1).map(({ output }) => errors.recall(output)?.pattern.id === patternId),
  ),
);
report(
  "Unknown failures given a lesson",
  kinds.flatMap((kind) => {
    const others = libraryOf(kinds.filter((other) => other !== kind).map(firstOf));
    return kind.failures.map(({ output }) => others.recall(output));
  }),
);

if (reportsFile) {
  const reports = readLines(reportsFile);
  const search = libraryOf(
    reports.map(({ id, title, body }) => ({ patternId: id, title, errorDescription: body })),
  );
  report(
    "Duplicate reports found among the first five",
    reports
      .filter(({ duplicates }) => duplicates.length > 0)
      .map(({ id, title, body, duplicates }) =>
        search
          .search(`${title}\n${body}`, 6)
          .filter(({ pattern }) => pattern.id !== id)
          .slice(0, 5)
          .some(({ pattern }) => duplicates.includes(pattern.id)),
      ),
  );
}
