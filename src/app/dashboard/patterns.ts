import * as z from "zod";
import { log } from "../../git/history.ts";
import { readRefs } from "../../git/refs.ts";
import { distinct, sum } from "../../model/collections.ts";
import { patternId } from "../../model/fields.ts";
import { byTime } from "../../model/ids.ts";
import { patternPagePath } from "../../model/layout.ts";
import { ofType } from "../../model/ledger.ts";
import type { Message } from "../../model/message.ts";
import { message } from "../../model/message.ts";
import type { Correction, KnowledgeRecord } from "../../model/records.ts";
import { compareText } from "../../model/text.ts";
import type { Tally } from "../../model/usage.ts";
import { standingAmong } from "../../rules/corrections/undo.ts";
import { hasExpired } from "../../rules/learn/freshness.ts";
import { LESSON_DAYS, type LessonFigures } from "../../rules/report/lesson-figures.ts";
import { type SkillState, stateOf } from "../../rules/skills/history.ts";
import type { Pattern } from "../../rules/wiki/fold.ts";
import type { Card } from "../../store/catalog/catalog.ts";
import type { Library } from "../../store/catalog/library.ts";
import { REFS } from "../../store/records/branches.ts";
import { today } from "../../system/clock.ts";
import { siteOf } from "../approval/connection.ts";
import { votesLookup } from "../lessons/votes.ts";
import type { Machine, Needs } from "../machine/machine.ts";
import { neighboursOf, shortfallOf } from "../meaning/ask.ts";
import { lessonUsage } from "../report/lesson-usage.ts";
import { concernsEverywhere, concernsOf, type InboxItem } from "./inbox.ts";
import { PAGE_SIZE, type Paged, paged, pageNumber } from "./paging.ts";
import { asItWas, retractedMatching } from "./retracted.ts";
import type { Viewer } from "./viewer.ts";

const EXTRAS_SHOWN = 20;

export const patternsQuery = z.object({
  q: z.string().max(2000).default(""),
  kind: z.enum(["", "failure", "strategy"]).default(""),
  show: z
    .enum(["", "ready", "incomplete", "projectOnly", "disputed", "expired", "local", "retracted"])
    .default(""),
  sort: z.enum(["", "recent"]).default(""),
  page: pageNumber,
});

export const patternQuery = z.object({ id: patternId, page: pageNumber });

export interface PatternRow
  extends Pick<
    Pattern,
    "id" | "title" | "kind" | "general" | "evidence" | "complete" | "transfer" | "lastAt"
  > {
  /** The evidence that the gate asks for. */
  needed: number;
  votes: Tally;
  skill?: { name: string; state: SkillState };
  isRetracted?: boolean;
  isExpired: boolean;
  /** Some of its records stay on this machine. */
  isLocal?: boolean;
  why?: Message;
}

export interface PatternTable extends Paged<PatternRow> {
  /** Why a search may have missed some. */
  notice?: Message;
}

export interface PatternDetail
  extends PatternRow,
    Pick<
      Pattern,
      | "aliases"
      | "rootCause"
      | "when"
      | "errors"
      | "otherCauses"
      | "otherMethods"
      | "shown"
      | "details"
      | "olderDetails"
      | "files"
      | "commands"
      | "expires"
    > {
  records: Paged<KnowledgeRecord>;
  corrections: Correction[];
  /** Those of them that can be undone, and the patterns that can be taken out of it again. */
  undoable: string[];
  mergedIn: string[];
  /** How many errors, causes, methods, details and corrections are left out. */
  omitted: number;
  concerns: InboxItem[];
  /** What came of it in the last `days`. */
  figures: LessonFigures;
  days: number;
  canShare: boolean;
  /** Where a teammate can read it. */
  link?: string;
}

export interface Commit {
  oid: string;
  at: string;
  author: string;
  subject: string;
}

export async function rowsFor(machine: Needs<"knowledge">): Promise<(pattern: Pattern) => PatternRow> {
  const skillLedger = await machine.knowledge.skillLedger();
  const votesFor = await votesLookup(machine);
  const { policy } = await machine.knowledge.rules();
  const { catalog } = await machine.knowledge.read();
  return (pattern) => {
    const { id, aliases, title, kind, general, evidence, complete, transfer, lastAt } = pattern;
    const name = skillLedger.drafts.findLast((draft) =>
      [id, ...aliases].includes(draft.patternId ?? ""),
    )?.skill;
    const skill = name === undefined ? undefined : { name, state: stateOf(skillLedger, name) };
    return {
      id,
      title,
      kind,
      general,
      evidence,
      complete,
      transfer,
      lastAt,
      skill,
      isExpired: hasExpired(pattern, today()),
      needed: policy.gate.evidence,
      votes: votesFor(pattern),
      isLocal: [id, ...aliases].some((each) => catalog.recordsOf(each).localIds.length > 0),
    };
  };
}

export async function patternTable(
  machine: Machine,
  viewer: Viewer,
  { q, kind, show, sort, page }: z.output<typeof patternsQuery>,
): Promise<PatternTable> {
  const library = await machine.knowledge.library("all");
  const rowOf = await rowsFor(machine);
  const { policy } = await machine.knowledge.rules();
  const disputes = show === "disputed" ? await concernsEverywhere(machine, viewer) : [];
  const disputed = new Set(
    disputes
      .filter(({ kind }) => kind === "disputed")
      .flatMap(({ patternId, twins }) => [patternId, ...twins]),
  );
  const tests = {
    "": () => true,
    ready: ({ evidence }: Card) => evidence >= policy.gate.evidence,
    incomplete: ({ complete }: Card) => !complete,
    projectOnly: ({ scope }: Card) => scope !== undefined,
    disputed: ({ id }: Card) => disputed.has(id),
    expired: (card: Card) => hasExpired(card, today()),
    local: ({ id }: Card) =>
      library.catalog.statistics.totals.local > 0 && library.catalog.recordsOf(id).localIds.length > 0,
    retracted: () => false,
  };
  const isWanted = (card: Card): boolean => (!kind || card.kind === kind) && tests[show](card);
  // A word that is still being typed is no term yet, so titles and ids that merely hold the text count too.
  const typed = q.trim().toLowerCase();
  const named = library.ranked.filter(
    (card) => isWanted(card) && (!typed || `${card.id} ${card.title}`.toLowerCase().includes(typed)),
  );
  const neighbours = await neighboursOf(machine, q);
  const matches = typed ? library.searchCards(q, library.ranked.length, isWanted, neighbours) : undefined;
  const cards = distinct([...(matches?.keys() ?? []), ...named]);
  if (sort === "recent") cards.sort((a, b) => compareText(b.lastAt, a.lastAt));
  const exact = cards.findIndex(({ id }) => id === typed);
  if (exact > 0) cards.unshift(...cards.splice(exact, 1));

  const isAskedFor = show === "retracted" || (show === "" && typed !== "");
  const retracted = (isAskedFor ? retractedMatching(library, q) : []).filter(
    (pattern) => !kind || pattern.kind === kind,
  );
  const rows = paged<Card | Pattern, PatternRow>([...cards, ...retracted], page, (found) =>
    "sightings" in found
      ? { ...rowOf(found), isRetracted: true }
      : {
          ...rowOf(library.require(found.id)),
          why: typed ? whyOf(library, q, found, matches?.get(found)?.isNear) : undefined,
        },
  );
  return { ...rows, notice: typed ? shortfallOf(machine, neighbours) : undefined };
}

function whyOf(library: Library, query: string, card: Card, isNear = false): Message {
  if (card.id === query.trim().toLowerCase()) return message("matched-id", "Matched its id");
  const words = library.wordsMatching(query, card).join(", ");
  if (isNear) {
    return words
      ? message("matched-meaning-and-words", `Matched its meaning, and ${words}`, words)
      : message("matched-meaning", "Matched its meaning");
  }
  return words
    ? message("matched-words", `Matched ${words}`, words)
    : message("matched-name", "Matched a part of its words, title or id");
}

async function requireAny(
  machine: Needs<"knowledge">,
  id: string,
): Promise<{ library: Library; pattern: Pattern; isRetracted: boolean }> {
  const library = await machine.knowledge.library("all");
  const retracted = library.isRetracted(id) ? asItWas(library, id) : undefined;
  return { library, pattern: retracted ?? library.require(id), isRetracted: retracted !== undefined };
}

export async function patternDetail(
  machine: Machine,
  viewer: Viewer,
  { id, page }: z.output<typeof patternQuery>,
): Promise<PatternDetail> {
  const { library, pattern, isRetracted } = await requireAny(machine, id);
  const {
    aliases,
    rootCause,
    when,
    errors,
    otherCauses,
    otherMethods,
    details,
    olderDetails,
    files,
    commands,
    expires,
    shown,
    sightings,
    corrections,
  } = pattern;
  const row = (await rowsFor(machine))(pattern);
  const listed = corrections.filter((made) => made.type !== "revise" || !made.restates);
  const standing = standingAmong(listed);
  const settings = machine.settings();
  const branch = (await machine.knowledge.rules()).policy.knowledgeBranch ?? settings.skillsBranch;
  const few = (texts: readonly string[]): string[] => texts.slice(0, EXTRAS_SHOWN);
  return {
    ...row,
    isRetracted,
    aliases,
    rootCause,
    when,
    shown,
    files,
    commands,
    expires,
    olderDetails: few(olderDetails),
    errors: few(errors),
    otherCauses: few(otherCauses),
    otherMethods: few(otherMethods),
    details: few(details),
    records: paged(sightings.toSorted(byTime).reverse(), page, (record) => record),
    undoable: standing.slice(-EXTRAS_SHOWN).map((made) => made.id),
    mergedIn: distinct(ofType(standing, "merge").map((merge) => merge.patternId)),
    corrections: listed.slice(-EXTRAS_SHOWN).reverse(),
    omitted: sum([errors, otherCauses, otherMethods, details, listed], ({ length }) =>
      Math.max(0, length - EXTRAS_SHOWN),
    ),
    concerns: isRetracted ? [] : await concernsOf(machine, viewer, pattern.id),
    figures: (await lessonUsage(machine, library)).of(pattern),
    days: LESSON_DAYS,
    canShare: row.isLocal === true && !isRetracted && settings.remote !== undefined && !settings.readOnly,
    link: library.isShared(pattern.id)
      ? siteOf(settings)?.fileUrl(branch, patternPagePath(pattern.id))
      : undefined,
  };
}

/** A request of its own, since it walks the whole history. */
export async function patternCommits(
  machine: Needs<"knowledge" | "repo">,
  { id }: z.output<typeof patternQuery>,
): Promise<Commit[]> {
  const { repo } = machine;
  const { pattern } = await requireAny(machine, id);
  const trailers = [pattern.id, ...pattern.aliases].map(
    (each) => `--grep=^Pattern: ${each.replaceAll(".", "\\.")}$`,
  );
  const commits = await log(repo, [
    `-${PAGE_SIZE}`,
    ...trailers,
    ...distinct(await readRefs(repo, REFS.shared, REFS.local)),
  ]);
  return commits.reverse().map(({ oid, at, author, message }) => ({
    oid,
    at,
    author: author.name,
    subject: message.split("\n", 1)[0] ?? "",
  }));
}
