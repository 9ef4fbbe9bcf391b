import * as z from "zod";

const path = z.array(z.string());

/** A value for a JSON file: the key at `path`, or one more item of the list there. */
const jsonEntry = z.object({ path, value: z.unknown(), isItem: z.boolean().optional() });

/** A container that was not there before, or that held nothing but this blank text. */
const blank = z.object({ path, text: z.string().optional() });

const addition = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("json"),
    file: z.string(),
    entries: z.array(jsonEntry),
    blanks: z.array(blank),
  }),
  z.object({ kind: z.literal("toml"), file: z.string(), text: z.string() }),
  z.object({ kind: z.literal("file"), file: z.string(), text: z.string() }),
]);

/** What `setup` has added for one agent, so that it can take exactly that out again. It holds none of the user's text. */
export const setupReceipt = z.object({
  additions: z.array(addition).default([]),
  /** The files and folders that did not exist. */
  created: z.array(z.string()).default([]),
  dshProfiles: z.array(z.string()).default([]),
});

export type JsonEntry = z.output<typeof jsonEntry>;
export type Blank = z.output<typeof blank>;
export type Addition = z.output<typeof addition>;
export type SetupReceipt = z.output<typeof setupReceipt>;
