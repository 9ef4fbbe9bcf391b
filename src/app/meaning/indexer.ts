import { setImmediate as breathe } from "node:timers/promises";
import type { ServiceAnswer } from "../../model/meaning.ts";
import { BACKGROUND, SMALL_TALK } from "../../rules/meaning/background.ts";
import { chanceAmong } from "../../rules/meaning/chance.ts";
import { gistOf } from "../../rules/meaning/gist.ts";
import { passagesOf } from "../../rules/meaning/passages.ts";
import { VectorIndex } from "../../rules/meaning/vector-index.ts";
import type { Card, Catalog } from "../../store/catalog/catalog.ts";
import { readVectors, writeVectors } from "../../store/meaning/vector-file.ts";
import type { Encoder } from "../../system/encoder/encoder.ts";
import type { Needs } from "../machine/machine.ts";

/** Far more than are shown, since the asker may not see them all. */
const NEIGHBOURS = 200;
/** So few new lessons are read before a question is answered. */
const READ_AT_ONCE = 3;
/** With more lessons than this still to read, words answer alone. */
const MOST_UNREAD = 200;
const SAVE_EVERY_MS = 30_000;

export interface Model {
  /** Differs whenever the vectors would. */
  id: string;
  encode: Encoder;
}

/** Keeps the vectors of each lesson of the store, and of no other text. */
export class Indexer {
  readonly #machine: Needs<"knowledge">;
  readonly #model: Model;
  readonly #file: string;
  readonly #index: VectorIndex;
  readonly #smallTalk: VectorIndex;
  readonly #unread = new Map<number, Card>();
  #seen: { catalog: Catalog; added: number; lessons: number } | undefined;
  #reading: Promise<void> | undefined;
  #isUnsaved = false;

  private constructor(
    machine: Needs<"knowledge">,
    model: Model,
    file: string,
    indexes: { lessons: VectorIndex; smallTalk: VectorIndex },
  ) {
    this.#machine = machine;
    this.#model = model;
    this.#file = file;
    this.#index = indexes.lessons;
    this.#smallTalk = indexes.smallTalk;
  }

  static async open(machine: Needs<"knowledge">, model: Model, file: string): Promise<Indexer> {
    const saved = await readVectors(file);
    const chance = chanceAmong(await vectorsOf(BACKGROUND, model));
    const lessons = new VectorIndex(chance, saved?.madeBy === model.id ? saved.vectors : []);
    const smallTalk = new VectorIndex(chance);
    for (const [key, vector] of (await vectorsOf(SMALL_TALK, model)).entries()) smallTalk.add(key, [vector]);
    return new Indexer(machine, model, file, { lessons, smallTalk });
  }

  async progress(): Promise<ServiceAnswer> {
    await this.#look();
    const lessons = this.#seen?.lessons ?? 0;
    return { lessons, indexed: lessons - this.#unread.size };
  }

  async near(text: string): Promise<ServiceAnswer> {
    const progress = await this.progress();
    if (this.#unread.size > MOST_UNREAD) return progress;
    if (this.#unread.size <= READ_AT_ONCE) while (this.#unread.size > 0) await this.#readOne();
    const vector = await this.#model.encode(text);
    const neighbours = {
      nearest: this.#index.nearest(vector, NEIGHBOURS),
      unread: [...this.#unread.keys()],
      smallTalk: this.#smallTalk.nearnessTo(vector),
    };
    return { ...progress, neighbours };
  }

  /** Reads every lesson that has no vector, for as long as that is wanted. Questions are answered in between. */
  async catchUp(isWanted = (): boolean => true): Promise<void> {
    await this.#look();
    let savedAt = Date.now();
    while (this.#unread.size > 0) {
      await this.#readOne();
      // To save would bring back a folder that has been deleted.
      if (!isWanted()) return;
      if (Date.now() - savedAt < SAVE_EVERY_MS) continue;
      await this.#save();
      savedAt = Date.now();
    }
    await this.#save();
  }

  async #look(): Promise<void> {
    const { catalog } = await this.#machine.knowledge.read();
    if (this.#seen?.catalog === catalog && this.#seen.added === catalog.added) return;
    const cards = new Map(catalog.cards.flatMap((card) => (card ? [[card.gist, card]] : [])));
    if (this.#index.keepOnly(cards)) this.#isUnsaved = true;
    this.#unread.clear();
    for (const [key, card] of cards) if (!this.#index.has(key)) this.#unread.set(key, card);
    this.#seen = { catalog, added: catalog.added, lessons: cards.size };
  }

  /** A question may ask for the very lesson that is being read in the background. */
  #readOne(): Promise<void> {
    this.#reading ??= this.#readNext().finally(() => {
      this.#reading = undefined;
    });
    return this.#reading;
  }

  async #readNext(): Promise<void> {
    const [card] = this.#unread.values();
    if (!card) return;
    const pattern = this.#seen?.catalog.find(card.id, card.scope ?? "all");
    const vectors = await vectorsOf(pattern ? passagesOf(gistOf(pattern)) : [], this.#model);
    // It may have been purged meanwhile.
    if (!this.#unread.delete(card.gist)) return;
    this.#index.add(card.gist, vectors);
    this.#isUnsaved = true;
  }

  async #save(): Promise<void> {
    if (!this.#isUnsaved) return;
    // What a purge has just taken out of the file must not be written back.
    await this.#look();
    this.#isUnsaved = false;
    await writeVectors(this.#file, { madeBy: this.#model.id, vectors: this.#index.save() });
  }
}

/** Questions are answered between two texts. */
async function vectorsOf(texts: readonly string[], model: Model): Promise<Float32Array[]> {
  const vectors: Float32Array[] = [];
  for (const text of texts) {
    vectors.push(await model.encode(text));
    await breathe();
  }
  return vectors;
}
