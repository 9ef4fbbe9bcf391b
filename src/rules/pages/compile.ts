import * as z from "zod";
import type { Contents } from "../../model/entries.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { PATHS } from "../../model/layout.ts";
import { COMPILER, FORMAT, MANIFEST, UPGRADE_ADVICE } from "../../model/version.ts";
import { foldWiki } from "../wiki/fold.ts";
import { impactPages } from "./impact-page.ts";
import { indexPages } from "./index-pages.ts";
import { logPages, statsPages } from "./overview-pages.ts";
import type { Page } from "./paging.ts";
import { aliasPages, patternPages, retractedPages } from "./pattern-page.ts";

/** Every derived file, one at a time. The same contents give the same bytes. */
export function compileWiki(contents: Contents, currentManifest: string | undefined): Iterable<Page> {
  refuseNewer(contents, currentManifest);
  return pagesOf(contents);
}

function* pagesOf(contents: Contents): Generator<Page> {
  const wiki = foldWiki(contents.records, "all");
  yield [PATHS.manifest, MANIFEST];
  yield* indexPages(wiki);
  yield* logPages(contents.records);
  yield* statsPages(wiki, contents);
  yield* impactPages(contents);
  for (const pattern of wiki.patterns.values()) yield* patternPages(pattern);
  for (const [id, corrections] of wiki.retracted) yield* retractedPages(id, corrections);
  for (const [alias, target] of wiki.aliases) yield* aliasPages(alias, target);
}

function refuseNewer({ skipped }: Contents, currentManifest = ""): void {
  const newer = skipped.find((file) => file.newer === "format");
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
