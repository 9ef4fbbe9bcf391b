import * as z from "zod";
import type { Contents } from "../model/entries.ts";
import { WikiSkillError } from "../model/errors.ts";
import { PATHS } from "../model/layout.ts";
import { COMPILER, FORMAT, MANIFEST, UPGRADE_ADVICE } from "../model/version.ts";
import { impactPages } from "../skills/impact-page.ts";
import { foldWiki } from "./fold.ts";
import { indexPages, logPages, statsPages } from "./overview-pages.ts";
import { aliasPages, patternPages, retractedPages } from "./pattern-page.ts";

/** Every derived file, by path. The same contents give the same bytes. */
export function compileWiki(contents: Contents, currentManifest: string | undefined): Map<string, string> {
  refuseNewer(contents, currentManifest);
  const { records } = contents;
  const wiki = foldWiki(records, "all");
  return new Map([
    [PATHS.manifest, MANIFEST],
    ...indexPages(wiki),
    ...logPages(records),
    ...statsPages(wiki, contents),
    ...impactPages(contents),
    ...[...wiki.patterns.values()].flatMap(patternPages),
    ...[...wiki.retracted].flatMap(([id, corrections]) => retractedPages(id, corrections)),
    ...[...wiki.aliases].flatMap(([alias, target]) => aliasPages(alias, target)),
  ]);
}

function refuseNewer({ skipped }: Contents, currentManifest = ""): void {
  const newer = skipped.find((file) => file.newerFormat);
  if (newer) throw new WikiSkillError("needs-upgrade", `${newer.path} ${newer.reason}. ${UPGRADE_ADVICE}`);
  const { format, compiler } = readManifest(currentManifest);
  if (format > FORMAT || compiler > COMPILER) {
    throw new WikiSkillError(
      "needs-upgrade",
      `A newer WikiSkill compiled this wiki (format ${format}, compiler ${compiler}). ${UPGRADE_ADVICE}`,
    );
  }
}

const versions = z.object({ format: z.number().catch(0), compiler: z.number().catch(0) });

/** A damaged manifest is one more derived file to write again. */
function readManifest(text: string): z.output<typeof versions> {
  try {
    return versions.parse(JSON.parse(text));
  } catch {
    return versions.parse({});
  }
}
