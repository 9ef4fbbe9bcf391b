// Most models are published as bare weights. This lays them out as the BERT encoder that they were trained in.

import * as z from "zod";
import { BERT_KINDS } from "../../model/meaning.ts";
import { OnnxGraph } from "./onnx-graph.ts";
import type { Safetensors, Tensor } from "./safetensors.ts";

export const bertConfig = z.object({
  model_type: z.enum(BERT_KINDS),
  hidden_act: z.literal("gelu"),
  position_embedding_type: z.literal("absolute").optional(),
  hidden_size: z.int(),
  num_hidden_layers: z.int(),
  num_attention_heads: z.int(),
  layer_norm_eps: z.number(),
  pad_token_id: z.int(),
});

type BertConfig = z.output<typeof bertConfig>;

export const BERT_INPUT = "embeddings";
/** Seven bits: with eight, sums overflow on processors that have AVX2 and nothing newer. */
const LARGEST_WEIGHT = 63;

/** The way from a text's tokens to the graph's input: for each, its word, its place and its segment, added up. */
export function embeddingsOf(
  config: BertConfig,
  weights: Safetensors,
): (tokens: readonly number[]) => Float32Array {
  const wordAt = weights.rowsOf("embeddings.word_embeddings.weight");
  const placeAt = weights.rowsOf("embeddings.position_embeddings.weight");
  const segment = weights.rowsOf("embeddings.token_type_embeddings.weight")(0);
  const firstPlace = config.model_type === "bert" ? 0 : config.pad_token_id + 1;
  return (tokens) => {
    const all = new Float32Array(tokens.length * config.hidden_size);
    tokens.forEach((token, index) => {
      const place = placeAt(firstPlace + index);
      const row = wordAt(token).map((value, at) => value + (place[at] ?? 0) + (segment[at] ?? 0));
      all.set(row, index * config.hidden_size);
    });
    return all;
  };
}

export function bertGraph(config: BertConfig, weights: Safetensors): Uint8Array {
  const graph = new OnnxGraph();
  const vector = (name: string): string => graph.constant(weights.tensor(name).values);
  const normalize = (input: string, name: string): string =>
    graph.apply("LayerNormalization", [input, vector(`${name}.weight`), vector(`${name}.bias`)], {
      epsilon: config.layer_norm_eps,
    });
  const dense = (input: string, name: string): string => {
    const { matrix, shape, scales } = quantize(weights.tensor(`${name}.weight`));
    const noZeroPoint = "";
    const operands = [
      graph.constant(matrix, shape),
      graph.constant(scales),
      noZeroPoint,
      vector(`${name}.bias`),
    ];
    return graph.applyRuntimesOwn("DynamicQuantizeMatMul", [input, ...operands]);
  };
  const addTo = (state: string, change: string, name: string): string =>
    normalize(graph.apply("Add", [state, dense(change, `${name}.dense`)]), `${name}.LayerNorm`);

  let state = normalize(BERT_INPUT, "embeddings.LayerNorm");
  for (let index = 0; index < config.num_hidden_layers; index++) {
    const layer = `encoder.layer.${index}`;
    const parts = ["query", "key", "value"].map((part) => dense(state, `${layer}.attention.self.${part}`));
    const attention = graph.applyRuntimesOwn("MultiHeadAttention", parts, {
      num_heads: config.num_attention_heads,
    });
    state = addTo(state, attention, `${layer}.attention.output`);
    const widened = graph.applyRuntimesOwn("Gelu", [dense(state, `${layer}.intermediate.dense`)]);
    state = addTo(state, widened, `${layer}.output`);
  }
  return graph.toBytes(BERT_INPUT, state);
}

/** Whole numbers run twice as fast, in a quarter of the memory. Each row gets a scale, and becomes a column. */
function quantize({ shape: [rows = 0, columns = 0], values }: Tensor): {
  matrix: Int8Array;
  shape: number[];
  scales: Float32Array;
} {
  const matrix = new Int8Array(values.length);
  const scales = new Float32Array(rows);
  for (let row = 0; row < rows; row++) {
    const weights = values.subarray(row * columns, (row + 1) * columns);
    let largest = 0;
    for (const weight of weights) largest = Math.max(largest, Math.abs(weight));
    const scale = largest / LARGEST_WEIGHT;
    scales[row] = scale;
    for (let column = 0; column < columns; column++)
      matrix[column * rows + row] = Math.round((weights[column] ?? 0) / scale);
  }
  return { matrix, shape: [columns, rows], scales };
}
