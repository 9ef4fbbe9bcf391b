import { resolve } from "node:path";
import { withExpiry } from "../../model/dates.ts";
import { isEntry, toEntry } from "../../model/entries.ts";
import { invalidInput, messageOf, WikiSkillError } from "../../model/errors.ts";
import { otherNames } from "../../model/project.ts";
import {
  type KnowledgeRecord,
  type Lesson,
  parseRecordInput,
  type RecordInput,
} from "../../model/records.ts";
import { count } from "../../model/text.ts";
import { SIMILAR_SCORE } from "../../model/thresholds.ts";
import { adviceOn, adviceOnBatch } from "../../rules/learn/advice.ts";
import { disputeNote, quoted } from "../../rules/learn/concerns.ts";
import { relationOfMethods } from "../../rules/learn/methods.ts";
import type { Placement } from "../../rules/sharing/placement.ts";
import { placementNote } from "../../rules/sharing/placement.ts";
import type { Redactor } from "../../rules/sharing/redact.ts";
import type { Pattern } from "../../rules/wiki/fold.ts";
import type { Scope } from "../../rules/wiki/visibility.ts";
import { scopeFor } from "../../rules/wiki/visibility.ts";
import { Catalog } from "../../store/catalog/catalog.ts";
import { Library } from "../../store/catalog/library.ts";
import { Checkout } from "../../store/records/checkout.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";
import type { Write } from "../machine/sharing.ts";
import { originOf } from "../machine/sharing.ts";
import { translationsOf } from "../meaning/translations.ts";
import { invitationToDraft } from "./invitation.ts";
import { withProjectFiles } from "./project-files.ts";
import { type SearchResult, toSearchResult } from "./read.ts";
import { Staleness } from "./staleness.ts";

const SIMILAR_SHOWN = 3;
const BORN_STALE =
  "None of its files is in this project, so it counts as stale. Revise them, with paths from the project's root.";

/** A lesson as it was given, and where: "line 3", say. */
export interface Submission {
  value: unknown;
  origin?: string;
}

/** For a batch, the keys after `ids` speak of its last record. */
export interface Recorded {
  ok: true;
  ids: string[];
  id: string;
  patternId: string;
  occurrences: number;
  evidence: number;
  similar: SearchResult[];
  /** The kinds of secret that were removed. */
  redacted: string[];
  /** It goes to the team. */
  shared: boolean;
  wikiRoot: string;
  note: string;
  warning?: string;
}

/** Where records go: the machine's store, or a checkout. */
interface Notebook {
  library(scope: Scope): Promise<Library>;
  write(writes: readonly Write[]): Promise<void>;
}

/** Records every submission or none. With `dir`, they become plain files of that checkout. */
export async function record(
  machine: Needs<"options" | "identity" | "sharing" | "knowledge" | "state" | "store" | "progress">,
  caller: Caller,
  submissions: readonly Submission[],
  dir?: string,
): Promise<Recorded> {
  const inputs = submissions.map(({ value, origin }) => ({ input: parseRecordInput(value, origin), origin }));
  const notebook = dir === undefined ? notebookOf(machine) : notebookIn(await Checkout.open(dir));
  // The store remembers a checkout from its first record on.
  if (dir === undefined) await machine.store.create();
  const redactor = machine.identity.redactor();
  const writes: Write[] = [];
  const records: KnowledgeRecord[] = [];
  let placement: Placement = { branch: "shared" };
  let scope: Scope = "portable";
  let lastFolder = caller.cwd;
  const taught = { all: new Set<string>(), shared: new Set<string>() };

  for (const { input, origin } of inputs) {
    const folder =
      input.workspaceId && !caller.knowsWorkspace ? resolve(caller.cwd, input.workspaceId) : caller.cwd;
    const next = await toRecord(machine, caller, input, folder, redactor);
    const { patternId } = next;
    lastFolder = folder;
    scope = scopeFor(await machine.identity.project(folder));

    if (next.type === "again" && !taught.all.has(patternId))
      requireKnown(await notebook.library(scope), patternId, origin);
    const repeatsStored = next.type === "again" && !dir && !taught.shared.has(patternId);
    const buildsOnLocal = repeatsStored && !(await machine.knowledge.library("all")).isShared(patternId);
    const from = { ...originOf(caller, folder), buildsOnLocal };
    taught.all.add(patternId);
    placement = await machine.sharing.requirePlacement(from);
    if (placement.branch === "shared") taught.shared.add(patternId);
    writes.push({ entry: next, origin: from });
    if (records.push(next) % 200 === 0)
      machine.progress(`Checked ${records.length} of ${inputs.length} records`);
  }

  const last = records.at(-1);
  if (!last) throw invalidInput("There is nothing to record: the input is empty.");
  await notebook.write(writes);

  const { kinds } = redactor;
  const removed =
    kinds.length > 0 &&
    `Removed before storing: ${kinds.join(", ")}. Replace any that was a real credential.`;
  // The records are safe now, so a store that cannot be read must not turn this into a failure.
  const { trouble, ...described } = await notebook.library(scope).then(
    async (library) => ({ ...(await describe(machine, library, last)), trouble: undefined }),
    (error: unknown) => ({
      occurrences: 1,
      evidence: 1,
      similar: [],
      note: "Recorded.",
      trouble: messageOf(error),
    }),
  );
  const invitation =
    dir === undefined &&
    !trouble &&
    (await invitationToDraft(machine, caller, last.patternId, scope).catch(() => undefined));
  const isStale =
    last.type === "lesson" && !trouble && (await isBornStale(machine, lastFolder, last).catch(() => false));
  return {
    ok: true,
    ids: records.map(({ id }) => id),
    id: last.id,
    patternId: last.patternId,
    ...described,
    note: [
      described.note,
      ...adviceOn(last),
      isStale && BORN_STALE,
      dir === undefined && placementNote(placement),
      invitation,
    ]
      .filter(Boolean)
      .join(" "),
    shared: dir === undefined && placement.branch === "shared",
    redacted: kinds,
    wikiRoot: dir ?? machine.state.root,
    warning: [removed, trouble, ...adviceOnBatch(records)].filter(Boolean).join(" ") || undefined,
  };
}

export async function toRecord(
  machine: Needs<"identity">,
  caller: Caller,
  input: RecordInput,
  folder: string,
  redactor: Redactor,
): Promise<KnowledgeRecord> {
  const project = await machine.identity.project(folder);
  const { workspaceId: _, ...given } = withExpiry(withProjectFiles(input, folder, project), Date.now());
  const { sessionId, ...text } = await redactor.fields(given);
  if (text.patternId !== input.patternId) {
    throw invalidInput("patternId: looks like a secret. Name the mistake instead, such as stale-lockfile.");
  }
  const provenance = {
    ...(await machine.identity.envelope()),
    host: caller.host,
    model: caller.model,
    session: caller.session ?? sessionId ?? caller.defaultSession,
    project: project.id,
    wikiInjected: caller.wasBriefed ?? false,
    lessonShown: caller.shown?.has(input.patternId),
  };
  return text.again
    ? { type: "again", ...provenance, ...otherNames(project), ...text }
    : { type: "lesson", ...provenance, ...text, transfer: text.transfer ?? "conditional" };
}

async function isBornStale(
  machine: Needs<"options" | "identity" | "knowledge" | "state">,
  folder: string,
  { patternId, files = [] }: Lesson,
): Promise<boolean> {
  const pattern = files.length > 0 && (await machine.knowledge.library("all")).find(patternId);
  return pattern ? new Staleness(machine, await machine.identity.project(folder)).has(pattern) : false;
}

function requireKnown(library: Library, patternId: string, origin?: string): void {
  try {
    library.require(patternId);
  } catch (error) {
    const advice =
      "`again` adds evidence to a known pattern; a new one needs kind, title, rootCause and general.";
    throw new WikiSkillError("not-found", `${origin ? `${origin}: ` : ""}${messageOf(error)} ${advice}`);
  }
}

async function describe(
  machine: Needs<"options" | "state">,
  library: Library,
  added: KnowledgeRecord,
): Promise<Pick<Recorded, "occurrences" | "evidence" | "similar" | "note">> {
  const pattern = library.find(added.patternId);
  const { evidence = 0, sightings = [] } = pattern ?? {};
  const isNew = added.type === "lesson" && pattern !== undefined && sightings.length === 1;
  const similar = isNew ? await similarTo(machine, library, added, pattern) : [];
  const opposed = similar.find(
    ({ general }) => general && pattern?.general && relationOfMethods(general, pattern.general) === "opposed",
  );
  const dispute = opposed
    ? `But ${opposed.patternId} advises otherwise: ${quoted(opposed.general)}. If it is the same problem, revise or retract the one that is wrong.`
    : pattern && disputeNote(pattern, added);
  const twins =
    similar.length > 0
      ? ` It resembles ${similar.map(({ patternId }) => patternId).join(", ")}. If that is the same problem, merge ` +
        "this pattern into it, and next time record it with again: true."
      : "";
  const note = `Recorded ${added.patternId}, now seen in ${count(evidence, "session")}.${twins}${dispute ? ` ${dispute}` : ""}`;
  return { occurrences: sightings.length, evidence, similar, note };
}

async function similarTo(
  machine: Needs<"options" | "state">,
  library: Library,
  added: Lesson,
  pattern: Pattern,
): Promise<SearchResult[]> {
  const text = [added.title, added.rootCause, added.general, added.errorDescription].join("\n");
  const byWords = library
    .search(text, SIMILAR_SHOWN + 1)
    .filter((hit) => hit.pattern.id !== pattern.id && hit.score >= SIMILAR_SCORE);
  const hits = byWords.length > 0 ? byWords : await translationsOf(machine, library, pattern);
  return hits.slice(0, SIMILAR_SHOWN).map(toSearchResult);
}

function notebookOf({ knowledge, sharing }: Needs<"sharing" | "knowledge">): Notebook {
  return { library: (scope) => knowledge.library(scope), write: (writes) => sharing.writeAll(writes) };
}

function notebookIn(checkout: Checkout): Notebook {
  let catalog: Promise<Catalog> | undefined;
  return {
    async library(scope) {
      catalog ??= checkout.entries().then((entries) => Catalog.of(entries.filter(isEntry)));
      return new Library(await catalog, scope);
    },
    async write(writes) {
      await checkout.add(writes.map(({ entry }) => toEntry(entry)));
      catalog = undefined;
    },
  };
}
