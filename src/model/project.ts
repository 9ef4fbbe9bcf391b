import * as z from "zod";
import { digest } from "./ids.ts";

export const project = z.object({
  /** What its new records carry. */
  id: z.string(),
  /** For this machine's settings. It is never recorded. */
  name: z.string(),
  folder: z.string(),
  /** Other ids whose lessons and settings are its own too: its former names, and what it is a fork of. */
  also: z.array(z.string()).default([]),
  /** The folder says nothing about what is being worked on: it is the home folder, a root, or not there. */
  isUnknown: z.boolean().optional(),
});

export type Project = z.output<typeof project>;

/** What a machine remembers in order to know a project again. */
export const knownProjects = z.object({
  /** By the identity of its git folder, which outlasts a move and a change of remote. */
  checkouts: z.record(z.string(), project.extend({ config: z.string() })).default({}),
  /** The key in `checkouts` of each work tree's top, for the time when that folder has gone. */
  tops: z.record(z.string(), z.string()).default({}),
  /** The port at which each repository name was first met, by protocol. */
  ports: z.record(z.string(), z.string()).default({}),
});

export function projectId(name: string): string {
  return digest(name, 12);
}

export function idsOf({ id, also }: Project): string[] {
  return [id, ...also];
}

/** For a record that answers earlier ones, which may have been made under one of these. */
export function otherNames({ also }: Project): { alsoProjects?: string[] } {
  return also.length > 0 ? { alsoProjects: also } : {};
}
