import { Tokenizer } from "@huggingface/tokenizers";
import { fieldsOf } from "../../model/collections.ts";

/** Turns a text into the numbers of its tokens. */
export type Tokenize = (text: string) => number[];

interface UnigramModel {
  unk_id: number;
  vocab: [piece: string, score: number][];
}

export function tokenizerOf(definition: Record<string, unknown>, config: object): Tokenize {
  const { model } = definition;
  if (isUnigram(model)) return thriftyTokenizer({ ...definition, model: undefined }, model, config);
  const tokenizer = new Tokenizer(definition, config);
  return (text) => tokenizer.encode(text).ids;
}

function isUnigram(model: unknown): model is UnigramModel {
  return fieldsOf(model).type === "Unigram";
}

/**
 * The library files every piece in a tree, which for a multilingual vocabulary takes 170 MB. So it is shown only the
 * pieces that occur in the text at hand. The tokens are the same.
 */
function thriftyTokenizer(
  definition: object,
  { unk_id: unknown, vocab }: UnigramModel,
  config: object,
): Tokenize {
  const ids = new Map(vocab.map(([piece], id) => [piece, id]));
  const scores = Float64Array.from(vocab, ([, score]) => score);
  const longest = vocab.reduce((most, [piece]) => Math.max(most, piece.length), 0);
  const special = vocab.slice(0, unknown + 1);
  return (text) => {
    const knowing = (pieces: UnigramModel["vocab"]): Tokenizer =>
      new Tokenizer(
        {
          ...definition,
          added_tokens: [],
          model: { type: "Unigram", unk_id: unknown, vocab: [...special, ...pieces] },
        },
        config,
      );
    const { normalizer, pre_tokenizer: split } = knowing([]);
    const normal = normalizer?.(text) ?? text;
    const occurring = new Map<string, number>();
    const words = split?.(normal, { section_index: 0 }) ?? [normal];
    for (const piece of [...new Set(words)].flatMap((word) => piecesOf(word, longest))) {
      const id = ids.get(piece) ?? unknown;
      if (id > unknown) occurring.set(piece, scores[id] ?? 0);
    }
    return knowing([...occurring])
      .encode(text)
      .tokens.map((piece) => ids.get(piece) ?? unknown);
  };
}

function piecesOf(word: string, longest: number): string[] {
  const pieces: string[] = [];
  for (let start = 0; start < word.length; start++)
    for (let end = start + 1; end <= Math.min(word.length, start + longest); end++)
      pieces.push(word.slice(start, end));
  return pieces;
}
