import * as z from "zod";
import { log } from "../../git/history.ts";
import { readRefs } from "../../git/refs.ts";
import { distinct } from "../../model/collections.ts";
import { patternId } from "../../model/fields.ts";
import { byTime } from "../../model/ids.ts";
import type { KnowledgeRecord } from "../../model/records.ts";
import { compareText } from "../../model/text.ts";
import type { Tally } from "../../model/usage.ts";
import { type SkillState, stateOf } from "../../rules/skills/history.ts";
import type { Pattern } from "../../rules/wiki/fold.ts";
import type { Card } from "../../store/catalog/catalog.ts";
import { REFS } from "../../store/records/branches.ts";
import { votesLookup } from "../lessons/votes.ts";
import type { Needs } from "../machine/machine.ts";
import { PAGE_SIZE, type Paged, paged, pageNumber } from "./paging.ts";

const MOST_HITS = 200;
const EXTRAS_SHOWN = 5;

export const patternsQuery = z.object({
  q: z.string().max(2000).default(""),
  kind: z.enum(["", "failure", "strategy"]).default(""),
  show: z.enum(["", "ready", "incomplete", "projectOnly"]).default(""),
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
}

export interface PatternDetail
  extends PatternRow,
    Pick<Pattern, "aliases" | "rootCause" | "when" | "errors" | "otherCauses" | "otherMethods" | "shown"> {
  records: Paged<KnowledgeRecord>;
  corrections: KnowledgeRecord[];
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
      needed: policy.gate.evidence,
      votes: votesFor(pattern),
    };
  };
}

export async function listPatterns(
  machine: Needs<"knowledge">,
  { q, kind, show, sort, page }: z.output<typeof patternsQuery>,
): Promise<Paged<PatternRow>> {
  const library = await machine.knowledge.library("all");
  const rowOf = await rowsFor(machine);
  const { policy } = await machine.knowledge.rules();
  const tests = {
    "": () => true,
    ready: ({ evidence }: Card) => evidence >= policy.gate.evidence,
    incomplete: ({ complete }: Card) => !complete,
    projectOnly: ({ scope }: Card) => scope !== undefined,
  };
  const isWanted = (card: Card): boolean => (!kind || card.kind === kind) && tests[show](card);
  // A word that is still being typed is no term yet, so titles and ids that merely hold the text count too.
  const typed = q.trim().toLowerCase();
  const named = library.ranked.filter(
    (card) => isWanted(card) && (!typed || `${card.id} ${card.title}`.toLowerCase().includes(typed)),
  );
  const cards = typed ? distinct([...library.searchCards(q, MOST_HITS, isWanted), ...named]) : named;
  if (sort === "recent") cards.sort((a, b) => compareText(b.lastAt, a.lastAt));
  return paged(cards, page, ({ id }) => rowOf(library.require(id)));
}

export async function patternDetail(
  machine: Needs<"knowledge">,
  { id, page }: z.output<typeof patternQuery>,
): Promise<PatternDetail> {
  const pattern = (await machine.knowledge.library("all")).require(id);
  const { aliases, rootCause, when, errors, otherCauses, otherMethods, shown, sightings, corrections } =
    pattern;
  const few = (texts: readonly string[]): string[] => texts.slice(0, EXTRAS_SHOWN);
  return {
    ...(await rowsFor(machine))(pattern),
    ...{
      aliases,
      rootCause,
      when,
      shown,
      errors: few(errors),
      otherCauses: few(otherCauses),
      otherMethods: few(otherMethods),
    },
    records: paged(sightings.toSorted(byTime).reverse(), page, (record) => record),
    corrections: corrections.slice(-PAGE_SIZE).reverse(),
  };
}

/** A request of its own, since it walks the whole history. */
export async function patternCommits(
  machine: Needs<"knowledge" | "repo">,
  { id }: z.output<typeof patternQuery>,
): Promise<Commit[]> {
  const { repo } = machine;
  const pattern = (await machine.knowledge.library("all")).require(id);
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
