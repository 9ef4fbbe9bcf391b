// A vector as it is kept: a byte for each dimension, and a bit for a rough first look.

const LARGEST = 127;
const WORD_BITS = 16;
const ONES_IN_WORD = new Uint8Array(2 ** WORD_BITS);
for (let word = 1; word < ONES_IN_WORD.length; word++)
  ONES_IN_WORD[word] = (ONES_IN_WORD[word >> 1] ?? 0) + (word & 1);

export interface Direction {
  bytes: Int8Array;
  length: number;
  /** For each dimension, on which side of the average text it lies. */
  sides: Uint16Array;
}

export function toBytes(vector: Float32Array): Int8Array {
  const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  return new Int8Array(vector.map((value) => Math.round((value / largest) * LARGEST)));
}

/** `average` is the mean of some vectors of length one. */
export function directionOf(bytes: Int8Array, average: Float32Array): Direction {
  const length = Math.sqrt(productOf(bytes, bytes)) || 1;
  const sides = new Uint16Array(Math.ceil(bytes.length / WORD_BITS));
  for (let at = 0; at < bytes.length; at++) {
    const word = Math.floor(at / WORD_BITS);
    const isAbove = (bytes[at] ?? 0) / length > (average[at] ?? 0);
    sides[word] = (sides[word] ?? 0) * 2 + Number(isAbove);
  }
  return { bytes, length, sides };
}

export function cosineOf(a: Direction, b: Direction): number {
  return productOf(a.bytes, b.bytes) / (a.length * b.length);
}

/** In how many dimensions they lie on different sides. It follows their angle, at a tenth of the cosine's cost. */
export function roughDistance({ sides: a }: Direction, { sides: b }: Direction): number {
  let distance = 0;
  for (let word = 0; word < a.length; word++) distance += ONES_IN_WORD[(a[word] ?? 0) ^ (b[word] ?? 0)] ?? 0;
  return distance;
}

/** It is `dot` again, because a loop that meets only one type of array runs several times faster. */
function productOf(a: Int8Array, b: Int8Array): number {
  let product = 0;
  for (let at = 0; at < a.length; at++) product += (a[at] ?? 0) * (b[at] ?? 0);
  return product;
}
