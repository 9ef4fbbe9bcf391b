// Decides whether a note is new, unchanged, or an edit of one that was imported before.

import { posix } from "node:path";
import { distinct, groupBy } from "../../model/collections.ts";
import { digest } from "../../model/ids.ts";
import { EDITED_RULE } from "../../model/thresholds.ts";
import { jaccard, termsOf } from "../../rules/search/terms.ts";
import type { Note } from "./note.ts";

/** A lesson that an earlier import made from a note. */
export interface EarlierLesson {
  id: string;
  at: string;
  patternId: string;
  title: string;
  general?: string;
  source: string;
  project?: string;
  writer: string;
  /** Of the note's text. */
  fingerprint: string;
  /** Of its file's place. Version 0.1.0 stored none. */
  sourceKey?: string;
  isLocal: boolean;
  isProjectOnly: boolean;
  /** It is one rule of its file, and not the whole of it. */
  isRule: boolean;
  state: "in-force" | "replaced" | "retracted";
}

/** A file that is being imported. */
export interface Arrival {
  source: string;
  sourceKey: string;
  /** Its keys under each name that its project has had. */
  knownAs: readonly string[];
  projects: readonly string[];
  writer: string;
  /** Outside a repository, a path does not tell one person's folder from another's. */
  isInRepository: boolean;
  /** A person has asked to keep it to its project. */
  isKeptToProject: boolean;
  fingerprint: string;
  /** Those of its notes, if it is a file of many. */
  parts?: ReadonlySet<string>;
}

export interface Filing {
  change: "none" | "new" | "edited";
  /** Absent if the note has no pattern of its own yet. */
  patternId?: string;
  /** Its earlier versions, which are to be retracted. */
  outdated: EarlierLesson[];
  /** It is unchanged, and stays on this machine. */
  isLocal?: boolean;
}

/** The same for a file however it was saved. Version 0.1.0 ended a lesson's id with it. */
export function fingerprintOfText(text: string): string {
  return digest(text.trim().replace(/\s+/g, " "), 20);
}

export class EarlierImports {
  readonly #byFingerprint: Map<string, EarlierLesson[]>;
  readonly #byKey: Map<string | undefined, EarlierLesson[]>;
  readonly #byPattern: Map<string, EarlierLesson[]>;
  readonly #byTitle: Map<string, EarlierLesson[]>;
  readonly #oldByName: Map<string, EarlierLesson[]>;
  readonly #hasGone: (lesson: EarlierLesson) => boolean;
  /** Those that a note of this import has claimed. */
  readonly #claimed = new Set<EarlierLesson>();
  /** Those whose file is still there, without them. */
  readonly #dropped = new Set<EarlierLesson>();
  readonly #all: readonly EarlierLesson[];

  /** `hasGone` says that a lesson's text was in the imported folder, and is no longer where it was. */
  constructor(lessons: readonly EarlierLesson[], hasGone: (lesson: EarlierLesson) => boolean) {
    this.#all = lessons;
    this.#hasGone = hasGone;
    this.#byFingerprint = groupBy(lessons, ({ fingerprint }) => fingerprint);
    this.#byKey = groupBy(lessons, ({ sourceKey }) => sourceKey);
    this.#byPattern = groupBy(lessons.filter(isInForce), ({ patternId }) => patternId);
    this.#byTitle = groupBy(lessons.filter(isInForce), ({ title }) => title);
    this.#oldByName = groupBy(lessons.filter(isOld), ({ source }) => posix.basename(source));
  }

  file(note: Note, fingerprint: string, arrival: Arrival): Filing {
    const alike = this.#byFingerprint.get(fingerprint) ?? [];
    const same = alike.find((lesson) => isInForce(lesson) && !isOld(lesson));
    // A person took this very text out, and an import must not bring it back.
    const retracted = [...alike, ...this.#sameRule(note, arrival)].find(({ state }) => state === "retracted");
    if (!same && retracted)
      return { change: "none", patternId: retracted.patternId, isLocal: retracted.isLocal, outdated: [] };

    const versions = arrival.parts
      ? this.#earlierPart(note, arrival, same)
      : this.#earlierVersions(note, arrival);
    const own = distinct([same, ...versions]).filter((lesson) => !this.#claimed.has(lesson));
    for (const lesson of own) this.#claimed.add(lesson);
    const patternId = own.find((lesson) => this.#ownsPattern(lesson, own))?.patternId;
    const inForce = own.filter(isInForce);
    const mustMove =
      same !== undefined &&
      own.includes(same) &&
      (this.#hasGone(same) ||
        !this.#ownsPattern(same, own) ||
        (arrival.isKeptToProject && !same.isProjectOnly));
    if (same && !mustMove)
      return {
        change: "none",
        isLocal: same.isLocal,
        patternId: same.patternId,
        outdated: inForce.filter((lesson) => lesson !== same),
      };
    return { change: inForce.length > 0 ? "edited" : "new", patternId, outdated: inForce };
  }

  /** What 0.1.0 made of a whole file that is now left out, or read as many lessons. */
  wholeFileLessons(arrival: Arrival): EarlierLesson[] {
    const lessons = this.#oldVersions(arrival).filter(
      (lesson) => isInForce(lesson) && !this.#claimed.has(lesson),
    );
    for (const lesson of lessons) this.#claimed.add(lesson);
    return lessons;
  }

  /** Call it once a file of many notes has been filed. */
  closeFile(arrival: Arrival): void {
    for (const lesson of this.#fromFile(arrival)) this.#dropped.add(lesson);
  }

  get gone(): EarlierLesson[] {
    return this.#all.filter(
      (lesson) =>
        isInForce(lesson) &&
        !this.#claimed.has(lesson) &&
        (this.#dropped.has(lesson) || this.#hasGone(lesson)),
    );
  }

  #fromFile({ knownAs }: Arrival): EarlierLesson[] {
    return knownAs.flatMap((key) => this.#byKey.get(key) ?? []);
  }

  #earlierVersions(note: Note, arrival: Arrival): EarlierLesson[] {
    const isOurs = (lesson: EarlierLesson): boolean =>
      arrival.isInRepository || lesson.writer === arrival.writer || lesson.title === note.text.title;
    const atSamePlace = [...this.#fromFile(arrival).filter(isOurs), ...this.#oldVersions(arrival)];
    if (atSamePlace.length > 0)
      return atSamePlace.sort((a, b) => Number(isInForce(b)) - Number(isInForce(a)));
    const renamed = this.#byTitle
      .get(note.text.title)
      ?.find((lesson) => !this.#claimed.has(lesson) && this.#hasGone(lesson));
    return renamed ? [renamed] : [];
  }

  /** Version 0.1.0 noted a path from whichever folder it was given. */
  #oldVersions({ source, projects, fingerprint }: Arrival): EarlierLesson[] {
    const named = (this.#oldByName.get(posix.basename(source)) ?? []).filter(
      (lesson) => `/${source}`.endsWith(`/${lesson.source}`) && projects.some((id) => id === lesson.project),
    );
    const longest = Math.max(...named.map((lesson) => lesson.source.length));
    const copies = (this.#byFingerprint.get(fingerprint) ?? []).filter(isOld);
    const isOfThisFile = (lesson: EarlierLesson): boolean =>
      lesson.source.length === longest &&
      (copies.length === 0 || copies.some((copy) => copy.source === lesson.source));
    return [...copies, ...named.filter(isOfThisFile)];
  }

  /** The lessons of this file that have a rule's own words, under another heading or under none. */
  #sameRule({ ownWords }: Note, arrival: Arrival): EarlierLesson[] {
    if (ownWords === undefined) return [];
    return this.#fromFile(arrival).filter(
      ({ general = "", fingerprint }) =>
        !arrival.parts?.has(fingerprint) &&
        general.endsWith(ownWords) &&
        /^$|[:：.。]\**\s+$/.test(general.slice(0, -ownWords.length)),
    );
  }

  /** A rule has no name, so an edited one is known by its wording. */
  #earlierPart(note: Note, arrival: Arrival, same: EarlierLesson | undefined): EarlierLesson[] {
    if (same) return [];
    const { text } = note;
    const reheaded = this.#sameRule(note, arrival).find(
      (lesson) => isInForce(lesson) && !this.#claimed.has(lesson),
    );
    if (reheaded) return [reheaded];
    const words = wordsOf(text);
    const [closest] = this.#fromFile(arrival)
      .filter(
        (lesson) =>
          isInForce(lesson) && !this.#claimed.has(lesson) && !arrival.parts?.has(lesson.fingerprint),
      )
      .map((lesson) => ({
        lesson,
        likeness: lesson.title === text.title ? 1 : jaccard(words, wordsOf(lesson)),
      }))
      .sort((a, b) => b.likeness - a.likeness);
    return closest && closest.likeness >= EDITED_RULE ? [closest.lesson] : [];
  }

  /** Two machines, or 0.1.0, may have given two notes one pattern id. The first keeps it, and the other moves. */
  #ownsPattern(lesson: EarlierLesson, ofSameNote: readonly EarlierLesson[]): boolean {
    const [first] = this.#byPattern.get(lesson.patternId) ?? [];
    return first === undefined || ofSameNote.includes(first);
  }
}

function isInForce({ state }: EarlierLesson): boolean {
  return state === "in-force";
}

function isOld({ sourceKey }: EarlierLesson): boolean {
  return sourceKey === undefined;
}

function wordsOf({ title, general = title }: Pick<EarlierLesson, "title" | "general">): Set<string> {
  return new Set(termsOf(general));
}
