import * as z from "zod";
import { groupBy } from "../../model/collections.ts";
import { idsOf } from "../../model/project.ts";
import type { Happening } from "../../model/session-events.ts";
import { statusNote } from "../../rules/session/brief.ts";
import { brief } from "../lessons/read.ts";
import type { Machine, Needs } from "../machine/machine.ts";
import { failureWith, tryEvent } from "../sessions/trials.ts";
import type { Viewer } from "./viewer.ts";
import { callerIn, namedProjects } from "./viewer.ts";

const project = z
  .string()
  .regex(/^[0-9a-f]{12}$/)
  .optional();

export const briefingQuery = z.object({ project });
export const recallQuery = z.object({ project, output: z.string() });

export const requestQuery = z.object({ project, request: z.string() });

export interface AgentsView {
  project: string;
  /** A project is recorded as a hash, so only those of this machine have a name. Its lessons may show which it is. */
  projects: { id: string; name?: string; patterns: number; example?: string }[];
  text: string;
  notes: number;
  bytes: number;
  limit: number;
  /** The setting that keeps further lessons out, if it is not the number of notes. */
  limitedBy?: "injectSection" | "maxIndexLines";
}

export async function agentsView(
  machine: Needs<"options" | "settings" | "identity" | "knowledge" | "state" | "store">,
  viewer: Viewer,
  wanted?: string,
): Promise<AgentsView> {
  const { briefBytes, maxIndexLines, topN } = machine.settings();
  const caller = await callerIn(machine, viewer, wanted);
  const { ranked } = await machine.knowledge.library("all");
  const cardsOf = groupBy(
    ranked.flatMap((card) => card.projects.map((id) => ({ id, card }))),
    ({ id }) => id,
  );
  const named = await namedProjects(machine, viewer);
  const unnamed = [...cardsOf.keys()].filter((id) => !named.some((each) => idsOf(each).includes(id)));
  const projects = [...named, ...unnamed.map((id) => ({ id, name: undefined }))].map(({ id, name }) => ({
    id,
    name,
    patterns: cardsOf.get(id)?.length ?? 0,
    example: cardsOf.get(id)?.[0].card.title,
  }));
  const view = { project: (await machine.identity.project(caller.cwd)).id, projects, limit: briefBytes };
  if (viewer.dsh?.injectSection === false)
    return { ...view, text: "", notes: 0, bytes: 0, limitedBy: "injectSection" };

  const { text: lessons, patternIds, warnings } = await brief(machine, caller);
  const text = [lessons, statusNote(warnings)].filter(Boolean).join("\n");
  const fillsItsLines =
    maxIndexLines <= topN && patternIds.length === maxIndexLines - 1 && ranked.length > patternIds.length;
  return {
    ...view,
    text,
    notes: patternIds.length,
    bytes: Buffer.byteLength(text),
    limitedBy: fillsItsLines ? "maxIndexLines" : undefined,
  };
}

/** What an agent would be told. Nothing is recorded or counted. */
export interface Tried {
  patternId?: string;
  patternIds: string[];
  text?: string;
  /** The DSH profile has recall switched off. */
  isOff?: boolean;
}

const OFF = { patternIds: [], isOff: true };

export function tryRecall(
  machine: Machine,
  viewer: Viewer,
  { project: id, output }: z.output<typeof recallQuery>,
): Promise<Tried> {
  return tryIn(machine, viewer, id, failureWith(output));
}

export function tryRequest(
  machine: Machine,
  viewer: Viewer,
  { project: id, request }: z.output<typeof requestQuery>,
): Promise<Tried> {
  return tryIn(machine, viewer, id, { kind: "request", text: request });
}

async function tryIn(
  machine: Machine,
  viewer: Viewer,
  id: string | undefined,
  happening: Happening,
): Promise<Tried> {
  if (viewer.dsh?.recall === false) return OFF;
  const { text, notes, pointers } = await tryEvent(machine, await callerIn(machine, viewer, id), happening);
  return {
    patternId: notes[0]?.pattern.id,
    patternIds: [...notes, ...pointers].map(({ pattern }) => pattern.id),
    text: text || undefined,
  };
}
