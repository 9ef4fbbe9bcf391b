// The JSON Lines of the reference MCP memory server: entities with observations, and relations between them.

import * as z from "zod";
import { groupBy } from "../../model/collections.ts";
import { messageOf, validate } from "../../model/errors.ts";
import { slugOf } from "../../model/ids.ts";
import { ofType } from "../../model/ledger.ts";
import { LIMITS } from "../../model/limits.ts";
import { oneLine, parseJson } from "../../model/text.ts";
import { filesNamedIn } from "../../rules/search/files.ts";
import { excerptOf } from "./excerpt.ts";
import type { Note, Reading } from "./note.ts";
import { listOrNothing } from "./note.ts";
import { blocksOf } from "./outline.ts";

const entity = z.object({
  type: z.literal("entity"),
  name: z.string().trim().min(1),
  entityType: z.string().default(""),
  observations: z.array(z.string()).default([]),
});
const relation = z.object({
  type: z.literal("relation"),
  from: z.string(),
  to: z.string(),
  relationType: z.string(),
});
const line = z.discriminatedUnion("type", [entity, relation]);

export function isMemoryGraph(text: string): boolean {
  return /^\s*\{.*"type"\s*:\s*"(entity|relation)"/.test(text.slice(0, LIMITS.detailsChars));
}

/** One lesson for each entity that has an observation. */
export function readMemoryGraph(text: string): Reading {
  const warnings: string[] = [];
  const lines: z.output<typeof line>[] = [];
  for (const [index, json] of text.split("\n").entries()) {
    try {
      if (json.trim()) lines.push(validate(line, parseJson(json, "it")));
    } catch (error) {
      warnings.push(`line ${index + 1} is left out: ${messageOf(error)}`);
    }
  }
  const relationsFrom = groupBy(ofType(lines, "relation"), ({ from }) => from);
  const notes = ofType(lines, "entity")
    .filter(({ observations }) => observations.length > 0)
    .map((each) => noteOf(each, relationsFrom.get(each.name) ?? []));
  return { notes, warnings, isPersonal: true };
}

function noteOf(
  { name, entityType, observations }: z.output<typeof entity>,
  relations: readonly z.output<typeof relation>[],
): Note {
  const facts = observations.map((observation) => `- ${oneLine(observation)}`).join("\n");
  const links = relations.map(({ from, relationType, to }) => `${from} ${relationType} ${to}`);
  return {
    name: slugOf(name),
    text: {
      kind: "strategy",
      title: entityType ? `${name} (${entityType})` : name,
      general: excerptOf(blocksOf(facts)),
      details: [facts, ...links].join("\n\n"),
      files: listOrNothing(filesNamedIn(facts)),
    },
  };
}
