import { distinct } from "../../model/collections.ts";
import { ofType } from "../../model/ledger.ts";
import type { Project } from "../../model/project.ts";
import type { KnowledgeRecord, Lesson, Revise, Transfer } from "../../model/records.ts";
import { type Reach, reachIn } from "./merges.ts";
import { foldRevisions } from "./revisions.ts";

/** Whose `project-only` lessons count: everyone's (the pages), one project's (an agent), or none (a skill). */
export type Scope = "all" | "portable" | { project: string; also?: readonly string[] };

export function scopeFor({ id, also }: Project): Scope {
  return { project: id, also };
}

/** The ids of a scope's project, its present one first. */
export function projectsIn(scope: Scope): string[] {
  return typeof scope === "string" ? [] : [scope.project, ...(scope.also ?? [])];
}

/**
 * The transfer that is in force for a lesson. Anyone may keep a lesson to its project,
 * but only that project may let it out.
 */
export function transferOf(lesson: Lesson, revisions: readonly Revise[], reaches: Reach): Transfer {
  const entitled = revisions.filter(
    (revise) =>
      revise.text.transfer &&
      reaches(revise, lesson.patternId) &&
      (lesson.transfer !== "project-only" || isFrom(revise, [lesson.project])),
  );
  return foldRevisions(entitled).text.transfer ?? lesson.transfer;
}

/**
 * The records of one pattern that a scope may see. Where a project has a lesson to itself, all else that it
 * says about the pattern, such as an error text or a revision, may describe that lesson, and stays with it.
 */
export function visibleIn(
  scope: Scope,
  records: readonly KnowledgeRecord[],
  revisions: readonly Revise[],
): readonly KnowledgeRecord[] {
  if (scope === "all") return records;
  const lessons = ofType(records, "lesson");
  const reaches = reachIn(records);
  const kept = new Set(lessons.filter((lesson) => transferOf(lesson, revisions, reaches) === "project-only"));
  if (kept.size === 0) return records;
  const keepers = distinct([...kept].map(({ project }) => project));
  const isPrivate = (record: KnowledgeRecord): boolean =>
    record.type === "lesson" ? kept.has(record) : kept.size === lessons.length || isFrom(record, keepers);
  const readers = projectsIn(scope);
  return records.filter((record) => !isPrivate(record) || isFrom(record, readers));
}

export function projectsOf({ project, alsoProjects = [] }: KnowledgeRecord): string[] {
  return distinct([project, ...alsoProjects]);
}

function isFrom(record: KnowledgeRecord, projects: readonly (string | undefined)[]): boolean {
  return projects.includes(record.project) || projectsOf(record).some((id) => projects.includes(id));
}
