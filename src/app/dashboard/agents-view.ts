import * as z from "zod";
import { statusNote } from "../../rules/session/brief.ts";
import { recallNote } from "../../rules/session/notes.ts";
import { scopeFor } from "../../rules/wiki/visibility.ts";
import { briefingOf } from "../lessons/read.ts";
import type { Needs } from "../machine/machine.ts";
import { warningsOf } from "../machine/warnings.ts";
import { PAGE_SIZE } from "./paging.ts";

const project = z
  .string()
  .regex(/^[0-9a-f]{12}$/)
  .optional();

export const briefingQuery = z.object({ project });
export const recallQuery = z.object({ project, output: z.string() });

export interface AgentsView {
  project: string;
  /** A project is recorded as a hash, so only those of this machine have a name. */
  projects: { id: string; name?: string }[];
  text: string;
  notes: number;
  bytes: number;
  limit: number;
}

export async function agentsView(
  machine: Needs<"options" | "settings" | "identity" | "knowledge" | "state">,
  cwd: string,
  wanted?: string,
): Promise<AgentsView> {
  const settings = machine.settings();
  const here = await machine.identity.project(cwd);
  const id = wanted ?? here.id;
  const named = [
    here,
    ...(await machine.identity.projectsSeen()),
    ...Object.entries(settings.projects).map(([key, { name }]) => ({ id: key, name })),
  ];
  const names = new Map<string, string | undefined>(named.map((each) => [each.id, each.name]));
  for (const other of (await machine.knowledge.library("all")).ranked.flatMap(({ projects }) => projects))
    if (!names.has(other) && names.size < PAGE_SIZE) names.set(other, undefined);

  const known = [here, ...machine.identity.projectsSeen()].find((each) => each.id === id) ?? {
    id,
    name: id,
    folder: "",
    also: [],
  };
  const briefing = await briefingOf(
    machine,
    await machine.knowledge.tellableIn(await machine.knowledge.library(scopeFor(known))),
    known,
  );
  const text = [briefing.text, statusNote(await warningsOf(machine))].filter(Boolean).join("\n");
  const projects = [...names].map(([key, name]) => ({ id: key, name }));
  return {
    project: id,
    projects,
    text,
    notes: briefing.patternIds.length,
    bytes: Buffer.byteLength(text),
    limit: settings.briefBytes,
  };
}

/** What an agent would be told after this failure. Nothing is recorded or counted. */
export async function tryRecall(
  machine: Needs<"identity" | "knowledge">,
  cwd: string,
  { project: id, output }: z.output<typeof recallQuery>,
): Promise<{ patternId?: string; text?: string }> {
  const scope = id === undefined ? scopeFor(await machine.identity.project(cwd)) : { project: id };
  const hit = (await machine.knowledge.tellableIn(await machine.knowledge.library(scope))).recall(output);
  return hit ? { patternId: hit.pattern.id, text: recallNote(hit.pattern, Date.now()) } : {};
}
