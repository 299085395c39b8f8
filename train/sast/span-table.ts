import type { Random } from '../random.js';

export type Span = readonly number[];

/** A span as it stood between two words. */
export interface Sighting {
  left: number;
  right: number;
  words: Iterable<number>;
}

/** More than any word id, and small enough that two of them make an exact number. */
const BASE = 2 ** 24;
const keyOf = (left: number, right: number): number => (left + 1) * BASE + right + 1;

/**
 * The spans of one style, by the word before them, the word after them, and both. They lie in a few typed arrays, as
 * training sets off the garbage collector at nearly every step, and it would walk through every small object.
 */
export class SpanTable {
  /** Each span's length, then its words. */
  private readonly words: Int32Array;
  /** Sorted. The spans of `keys[i]` begin in `words` at `places[starts[i]]` to `places[starts[i + 1] - 1]`. */
  private readonly keys: Float64Array;
  private readonly starts: Int32Array;
  private readonly places: Int32Array;

  constructor(sightings: Iterable<Sighting>) {
    const lists = new Map<number, number[]>();
    const all: number[] = [];
    for (const { left, right, words } of sightings) {
      for (const key of [keyOf(left, right), keyOf(left, -1), keyOf(-1, right)]) {
        if (!lists.get(key)?.push(all.length)) lists.set(key, [all.length]);
      }
      const span = [...words];
      all.push(span.length, ...span);
    }
    this.words = Int32Array.from(all);
    this.keys = Float64Array.from(lists.keys()).sort();
    const sorted = Array.from(this.keys, (key) => lists.get(key)!);
    this.starts = new Int32Array(sorted.length + 1);
    sorted.forEach(({ length }, at) => (this.starts[at + 1] = this.starts[at] + length));
    this.places = new Int32Array(this.starts[sorted.length]);
    sorted.forEach((list, at) => this.places.set(list, this.starts[at]));
  }

  /** Up to `count` spans, each as likely as it was frequent. -1 stands for any neighbour. */
  draw(left: number, right: number, count: number, random: Random): Span[] {
    const at = this.find(keyOf(left, right));
    const spans: Span[] = [];
    const size = at < 0 ? 0 : this.starts[at + 1] - this.starts[at];
    while (spans.length < Math.min(count, size)) {
      const place = this.places[this.starts[at] + random.below(size)];
      const span: number[] = [];
      while (span.length < this.words[place]) span.push(this.words[place + 1 + span.length]);
      spans.push(span);
    }
    return spans;
  }

  private find(key: number): number {
    for (let low = 0, high = this.keys.length - 1; low <= high;) {
      const middle = (low + high) >>> 1;
      if (this.keys[middle] === key) return middle;
      if (this.keys[middle] < key) low = middle + 1;
      else high = middle - 1;
    }
    return -1;
  }
}
