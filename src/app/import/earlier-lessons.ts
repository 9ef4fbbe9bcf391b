import type { EarlierLesson } from "../../importers/notes/earlier-imports.ts";
import { ofType } from "../../model/ledger.ts";
import type { Catalog } from "../../store/catalog/catalog.ts";

/** The lessons that earlier imports made from notes, oldest first, without their long text. */
export function earlierLessonsIn(catalog: Catalog): EarlierLesson[] {
  const { retracted } = catalog.retractionsAndMerges;
  const earlierLessons: EarlierLesson[] = [];
  for (const { entries, localIds } of catalog.allRecords()) {
    const superseded = new Set(
      ofType(entries, "retract").flatMap((retract) => (retract.superseded ? retract.records : [])),
    );
    const stateOf = (id: string): EarlierLesson["state"] => {
      if (superseded.has(id)) return "replaced";
      return retracted.has(id) ? "retracted" : "in-force";
    };
    for (const {
      id,
      at,
      patternId,
      title,
      general,
      source,
      project,
      writer,
      host,
      note,
      details,
      transfer,
    } of ofType(entries, "lesson")) {
      const isOldNote = host === "import" && details !== undefined && /\.(md|markdown)$/i.test(source ?? "");
      if (source === undefined || !(note || isOldNote)) continue;
      const identity = note ?? { fingerprint: id.slice(id.indexOf("-") + 1) };
      earlierLessons.push({
        id,
        at,
        patternId,
        title,
        general,
        source,
        project,
        writer,
        ...identity,
        isLocal: localIds.includes(id),
        isRule: note !== undefined && details === undefined,
        isProjectOnly: transfer === "project-only",
        state: stateOf(id),
      });
    }
  }
  return earlierLessons;
}
