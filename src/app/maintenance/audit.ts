import { type LoggedCommit, log } from "../../git/history.ts";
import { listFiles, lookUp } from "../../git/objects.ts";
import { readRefs, remoteRef } from "../../git/refs.ts";
import type { Repo } from "../../git/run.ts";
import { distinct, fieldsOf, groupBy } from "../../model/collections.ts";
import { type Entry, entryPath, idInPath } from "../../model/entries.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { PATHS, skillFolder } from "../../model/layout.ts";
import { type LedgerEntry, type Outcome, ofType } from "../../model/ledger.ts";
import { compareText, count } from "../../model/text.ts";
import { skillNameFor } from "../../rules/skills/compose.ts";
import { describeOutcome } from "../../rules/skills/history.ts";
import { REFS } from "../../store/records/branches.ts";
import type { Needs } from "../machine/machine.ts";
import { warningsOf } from "../machine/warnings.ts";

export interface AuditEvent {
  at: string;
  event: string;
  actor: string;
  text: string;
  commit?: string;
  patternId?: string;
  skill?: string;
  pull?: number;
}

/** A record file that changed after it was written, which no WikiSkill ever does. */
export interface Tampering {
  path: string;
  change: "edited" | "deleted";
  at?: string;
  actor?: string;
  commit?: string;
}

export interface Audit {
  ok: true;
  events: AuditEvent[];
  tampered: Tampering[];
  warnings: string[];
}

const RECORD_FOLDERS = [PATHS.raw, PATHS.ledger];

const DEEDS: Record<
  Exclude<Entry["type"], "outcome" | "usage" | "checkup">,
  [event: string, verb: string]
> = {
  lesson: ["recorded", "recorded"],
  again: ["recorded", "recorded again"],
  revise: ["revised", "revised"],
  retract: ["retracted", "retracted"],
  restore: ["restored", "restored"],
  merge: ["aliased", "made an alias of"],
  draft: ["drafted", "drafted"],
  publish: ["requested", "asked for a review of"],
  rollback: ["requested", "asked to roll back"],
  pin: ["pinned", "changed the pin of"],
  verdict: ["evaluated", "evaluated"],
  reset: ["discarded", "discarded the waiting drafts"],
};

/** Tells from git history who did what to a skill or a pattern, or to all of them. */
export async function audit(
  machine: Needs<"options" | "settings" | "knowledge" | "repo" | "state" | "store" | "progress">,
  subject?: string,
): Promise<Audit> {
  const { repo } = machine;
  await machine.store.committer.commit();
  const records = await machine.knowledge.records();
  const { entries: ledger } = await machine.knowledge.skillLedger();
  const skillsRef = remoteRef(machine.settings().skillsBranch);
  const [shared, local, skills] = await readRefs(repo, REFS.shared, REFS.local, skillsRef);
  machine.progress("Reading history");
  const commits = await log(repo, distinct([shared, local]), RECORD_FOLDERS);
  const concerns = await concernsOf(machine, ledger, subject);

  const events = [
    ...entryEvents(commits, [...records, ...ledger].filter(concerns)),
    ...(await skillEvents(repo, distinct([skills, local]), ofType(ledger, "outcome"))).filter(concerns),
  ].sort((a, b) => compareText(a.at, b.at));
  if (subject !== undefined && events.length === 0) {
    throw new WikiSkillError("not-found", `The history holds no skill or pattern ${subject}.`);
  }
  const purged = await machine.knowledge.purged();
  const tampered = (await tamperingIn(repo, commits, distinct([shared, local]))).filter(
    ({ path }) => !purged.has(idInPath(path)),
  );
  return { ok: true, events, tampered, warnings: await warningsOf(machine) };
}

/** A skill's story includes its patterns, and a pattern's includes its skills. */
async function concernsOf(
  machine: Needs<"knowledge">,
  ledger: readonly LedgerEntry[],
  subject?: string,
): Promise<(item: object) => boolean> {
  if (subject === undefined) return () => true;
  const name = subject.toLowerCase();
  const library = await machine.knowledge.library("all");
  const canonical = (id: string): string => library.canonical(id);
  const drafts = ofType(ledger, "draft").filter(
    ({ skill, patternId }) => skill === name || canonical(patternId ?? "") === canonical(name),
  );
  const patterns = new Set([name, ...drafts.flatMap(({ patternId }) => patternId ?? [])].map(canonical));
  const skills = new Set([name, skillNameFor(name), ...drafts.map(({ skill }) => skill)]);
  return (item) => {
    const { skill, patternId } = fieldsOf(item);
    if (typeof skill === "string") return skills.has(skill);
    return typeof patternId === "string" && patterns.has(canonical(patternId));
  };
}

/** One event for each commit and kind of entry, so that an import is one line. */
function entryEvents(
  commits: readonly LoggedCommit[],
  entries: readonly Exclude<Entry, { type: "usage" }>[],
): AuditEvent[] {
  const addedBy = new Map<string, LoggedCommit>();
  for (const commit of commits) {
    for (const { path, after } of commit.changes) if (after && !addedBy.has(path)) addedBy.set(path, commit);
  }
  const commitOf = (entry: Entry): LoggedCommit | undefined => addedBy.get(entryPath(entry));
  const batches = groupBy(
    entries,
    (entry) => (entry.type === "lesson" || entry.type === "again" ? commitOf(entry) : undefined) ?? entry,
  );

  return [...batches.values()].flatMap(([entry, ...others]): AuditEvent[] => {
    if (!entry || entry.type === "checkup") return [];
    const commit = commitOf(entry);
    if (entry.type === "outcome") return [outcomeEvent(entry, commit)];
    const [event, verb] = DEEDS[entry.type];
    const actor = commit?.author.name ?? entry.writer;
    const patterns = distinct(
      [entry, ...others].map((each) => ("patternId" in each ? each.patternId : undefined)),
    );
    const skill = "skill" in entry ? entry.skill : undefined;
    const isImport = entry.type === "lesson" && entry.host === "import";
    const lessonsIn = patterns.length > 1 ? count(patterns.length, "pattern") : patterns[0];
    const object =
      others.length > 0 ? `${count(others.length + 1, "lesson")} in ${lessonsIn}` : (skill ?? patterns[0]);
    const ownVerb = others.length > 0 ? "recorded" : verb;
    const deed = `${isImport ? "imported" : ownVerb} ${object ?? ""}`.trim();
    // An imported lesson carries its source's date; the commit says when it arrived.
    const at = isImport && commit ? commit.at : entry.at;
    return [
      {
        at,
        event,
        actor,
        text: `${actor} ${deed}`,
        commit: commit?.oid,
        patternId: patterns.length === 1 ? patterns[0] : undefined,
        skill,
      },
    ];
  });
}

function outcomeEvent(outcome: Outcome, addedBy: LoggedCommit | undefined): AuditEvent {
  const { at, skill, pull } = outcome;
  return {
    at,
    event: outcome.event === "opened" ? "proposed" : outcome.event,
    actor: outcome.by ?? "",
    text: `${skill}: ${describeOutcome(outcome)}`,
    skill,
    pull,
    commit: outcome.commit ?? addedBy?.oid,
  };
}

/** Commits under skills/ that no pull request in the ledger accounts for. */
export async function skillEvents(
  repo: Repo,
  tips: readonly string[],
  outcomes: readonly Outcome[],
): Promise<AuditEvent[]> {
  const touches = (await log(repo, ["--no-merges", ...tips], [PATHS.skills])).flatMap((commit) =>
    distinct(commit.changes.map(({ path }) => path.split("/")[1])).map((skill) => ({ commit, skill })),
  );
  const trees = await lookUp(
    repo,
    touches.map(({ commit, skill }) => `${commit.oid}:${skillFolder(skill)}`),
  );
  return touches.flatMap(({ commit, skill }, index) => {
    const tree = trees[index]?.oid;
    // A revert that names nobody is told again here, with its commit's author.
    const isTold = (outcome: Outcome): boolean =>
      (outcome.commit === commit.oid && (outcome.event !== "reverted" || outcome.by !== undefined)) ||
      (tree !== undefined && outcome.tree === tree && commit.message.includes(`Skill-Tree: ${tree}`));
    if (outcomes.some((outcome) => outcome.skill === skill && isTold(outcome))) return [];
    const actor = commit.author.name;
    const event = tree ? "changed" : "removed";
    const text = `${actor} ${event} ${skillFolder(skill)} in a commit that no recorded pull request accounts for`;
    return [{ at: commit.at, event, actor, text, commit: commit.oid, skill }];
  });
}

async function tamperingIn(
  repo: Repo,
  commits: readonly LoggedCommit[],
  tips: readonly string[],
): Promise<Tampering[]> {
  const present = new Map<string, string>();
  for (const tip of tips)
    for (const { path, oid } of await listFiles(repo, tip, RECORD_FOLDERS)) present.set(path, oid);
  const original = new Map<string, string>();
  const tampered: Tampering[] = [];
  for (const { changes, at, author, oid: commit, message } of commits) {
    for (const { path, before, after } of changes) {
      if (after && !original.has(path)) original.set(path, after.oid);
      // `share` takes a record off the local branch, and it lives on in the shared one.
      const isMoved = !after && message.startsWith("Move ") && present.get(path) === before?.oid;
      const isRestored = after?.oid === original.get(path);
      if (before && !isMoved && !isRestored)
        tampered.push({ path, change: after ? "edited" : "deleted", at, actor: author.name, commit });
    }
  }
  // A merge, or a rewritten remote, changes a file with no commit that shows it.
  const [vanished] = await readRefs(repo, REFS.vanished);
  for (const { path, oid } of await listFiles(repo, vanished, RECORD_FOLDERS)) original.set(path, oid);
  const told = new Set(tampered.map(({ path }) => path));
  for (const [path, oid] of original) {
    if (present.get(path) !== oid && !told.has(path))
      tampered.push({ path, change: present.has(path) ? "edited" : "deleted" });
  }
  return tampered;
}
