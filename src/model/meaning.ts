import * as z from "zod";

/** The files of a model, as the hub names them. The last two may be absent. */
export const MODEL_FILES = {
  config: "config.json",
  tokenizer: "tokenizer.json",
  tokenizerConfig: "tokenizer_config.json",
  pooling: "1_Pooling/config.json",
};

/** The first of these that a model has is used. */
export const WEIGHT_FILES = [
  "onnx/model_quantized.onnx",
  "model.safetensors",
  "onnx/model.onnx",
  "model.onnx",
];

/** Bare weights can be used only for these kinds of model. Any other needs its ONNX export. */
export const BERT_KINDS = ["bert", "roberta", "xlm-roberta"] as const;

/** What `meaning on` has installed. Search by meaning is on while this is on disk. */
export const installation = z.object({
  /** Its name on the hub, or the folder that it was copied from. */
  model: z.string(),
  revision: z.string().optional(),
  /** The SHA-256 of each file, the runtime's too, by its path in the meaning folder. */
  files: z.record(z.string(), z.string()),
});

export type Installation = z.output<typeof installation>;

/** What the service is asked: how far its index is, what lies near a text, or to end. */
export const question = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("progress") }),
  z.object({ kind: z.literal("near"), text: z.string() }),
  z.object({ kind: z.literal("stop") }),
]);

export type Question = z.output<typeof question>;

/** Lessons are named by the keys of their gists. */
export interface Neighbours {
  /** The nearest first, each with how many standard deviations it lies above chance. */
  nearest: [key: number, nearness: number][];
  /** Those that have no vector yet. */
  unread: number[];
  /** How near the nearest piece of small talk lies. */
  smallTalk: number;
}

export interface ServiceAnswer {
  lessons: number;
  indexed: number;
  /** Absent while too much has yet to be indexed. */
  neighbours?: Neighbours;
}
