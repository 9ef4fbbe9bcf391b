import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type * as Onnx from "onnxruntime-common";
import { fieldsOf } from "../../model/collections.ts";
import { invalidInput, validate } from "../../model/errors.ts";
import { MODEL_FILES, WEIGHT_FILES } from "../../model/meaning.ts";
import { decodeText, parseJson } from "../../model/text.ts";
import { meanOf } from "../../rules/meaning/vectors.ts";
import { BERT_INPUT, bertConfig, bertGraph, embeddingsOf } from "./bert.ts";
import { Safetensors } from "./safetensors.ts";
import { tokenizerOf } from "./tokenizer.ts";

/** The time grows with the length, and a text says what it is about at its start. */
const MOST_TOKENS = 128;
/** More than so many tokens hold, in English or Chinese. The tokenizer need not see the rest. */
const MOST_BYTES = 640;
/** One thread, so that indexing leaves the machine to its user. */
const SESSION: Onnx.InferenceSession.SessionOptions = {
  intraOpNumThreads: 1,
  interOpNumThreads: 1,
  logSeverityLevel: 4,
};

/** Turns a text into a vector. */
export type Encoder = (text: string) => Promise<Float32Array>;

interface Network {
  session: Onnx.InferenceSession;
  inputsFor(tokens: readonly number[]): Record<string, Onnx.Tensor>;
}

/** `runtimeFolder` holds the `node_modules` with ONNX Runtime. */
export async function loadEncoder(modelFolder: string, runtimeFolder: string): Promise<Encoder> {
  const onnx: typeof Onnx = createRequire(join(runtimeFolder, "index.js"))("onnxruntime-node");
  const jsonOf = (name: string): Record<string, unknown> => {
    const path = join(modelFolder, name);
    return existsSync(path) ? fieldsOf(parseJson(decodeText(readFileSync(path)), name)) : {};
  };
  const weights = WEIGHT_FILES.map((name) => join(modelFolder, name)).find(existsSync);
  if (!weights) throw invalidInput(`${modelFolder} has no weights.`);
  const { session, inputsFor } = weights.endsWith(".onnx")
    ? await exportedNetwork(onnx, weights)
    : await bertNetwork(onnx, weights, jsonOf(MODEL_FILES.config));
  const tokenize = tokenizerOf(jsonOf(MODEL_FILES.tokenizer), jsonOf(MODEL_FILES.tokenizerConfig));
  const firstTokenSumsUp = jsonOf(MODEL_FILES.pooling).pooling_mode_cls_token === true;

  return async (text) => {
    const tokens = tokenize(Buffer.from(text).toString("utf8", 0, MOST_BYTES));
    // The last token marks the end, and stays.
    tokens.splice(MOST_TOKENS - 1, tokens.length - MOST_TOKENS);
    const [output] = Object.values(await session.run(inputsFor(tokens), session.outputNames.slice(0, 1)));
    const states = output?.data;
    if (!(states instanceof Float32Array) || output?.dims[1] !== tokens.length)
      throw invalidInput("The model does not give a vector for each token.");
    const width = states.length / tokens.length;
    const stateOf = (index: number): Float32Array => states.slice(index * width, (index + 1) * width);
    return firstTokenSumsUp ? stateOf(0) : meanOf(tokens.map((_, index) => stateOf(index)));
  };
}

async function bertNetwork(onnx: typeof Onnx, path: string, configJson: unknown): Promise<Network> {
  const config = validate(bertConfig, configJson, MODEL_FILES.config);
  const weights = new Safetensors(path);
  const embed = embeddingsOf(config, weights);
  return {
    session: await onnx.InferenceSession.create(bertGraph(config, weights), SESSION),
    inputsFor: (tokens) => ({
      [BERT_INPUT]: new onnx.Tensor(embed(tokens), [1, tokens.length, config.hidden_size]),
    }),
  };
}

async function exportedNetwork(onnx: typeof Onnx, path: string): Promise<Network> {
  const session = await onnx.InferenceSession.create(path, SESSION);
  const inputsFor = (tokens: readonly number[]): Record<string, Onnx.Tensor> => {
    const tensorOf = (values: readonly number[]): Onnx.Tensor =>
      new onnx.Tensor(BigInt64Array.from(values, BigInt), [1, tokens.length]);
    return {
      input_ids: tensorOf(tokens),
      attention_mask: tensorOf(tokens.map(() => 1)),
      token_type_ids: tensorOf(tokens.map(() => 0)),
    };
  };
  return { session, inputsFor };
}
