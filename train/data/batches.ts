import { Random } from '../random.js';
import type { Dataset } from './dataset.js';

/** The width that a batch is padded to. Few widths mean few compiled graphs. */
export function paddedWidth(longest: number): number {
  const step = longest <= 8 ? 8 : longest <= 18 ? 2 : longest <= 30 ? 6 : 12;
  const from = longest <= 30 ? 0 : 30;
  return from + Math.ceil((longest - from) / step) * step;
}

/** Where a group's item is: `index` in the list of `group`. */
export interface Place {
  group: number;
  index: number;
}

/**
 * Batches of items of like length, taken from each group in turn. A batch depends only on the seed and its number,
 * so a run resumes without any saved state.
 */
export class Batches {
  /** For each width, the indexes of each group's items. */
  private readonly buckets: Int32Array[][];
  /** For each batch of an epoch, its bucket and its number within that. */
  private readonly plan: [number, number][];
  private epoch = -1;
  private shuffled: Int32Array[][] = [];
  private order: [number, number][] = [];

  /** `lengths[group][index]` counts an item's tokens. `margin` is how many more its batch should have room for. */
  constructor(
    lengths: readonly (readonly number[])[],
    private readonly rows: number,
    private readonly seed: string,
    margin = 1,
  ) {
    const byWidth = new Map<number, number[][]>();
    lengths.forEach((ofGroup, group) => {
      ofGroup.forEach((length, index) => {
        const width = paddedWidth(length + margin);
        if (!byWidth.has(width))
          byWidth.set(
            width,
            Array.from(lengths, (): number[] => []),
          );
        byWidth.get(width)![group].push(index);
      });
    });
    // A bucket that lacks a group, or could not fill a batch, is joined to the next one.
    const buckets: number[][][] = [];
    const sizeOf = (bucket: number[][]): number => bucket.reduce((sum, { length }) => sum + length, 0);
    const usable = (bucket: number[][]): boolean => sizeOf(bucket) >= rows && bucket.every(({ length }) => length > 0);
    const join = (bucket: number[][]): number[][] => buckets.pop()!.map((items, group) => items.concat(bucket[group]));
    for (const [, bucket] of [...byWidth].sort(([a], [b]) => a - b)) {
      buckets.push(buckets.length === 0 || usable(buckets.at(-1)!) ? bucket : join(bucket));
    }
    if (buckets.length > 1 && !usable(buckets.at(-1)!)) buckets.push(join(buckets.pop()!));

    this.buckets = buckets.map((bucket) => bucket.map((items) => Int32Array.from(items)));
    this.plan = buckets.flatMap((bucket, at) =>
      Array.from({ length: Math.ceil(sizeOf(bucket) / rows) }, (_, number): [number, number] => [at, number]),
    );
  }

  at(batch: number): Place[] {
    const epoch = Math.floor(batch / this.plan.length);
    if (epoch !== this.epoch) {
      const random = new Random(this.seed, epoch);
      this.shuffled = this.buckets.map((bucket) => bucket.map((items) => random.shuffle(items.slice())));
      this.order = random.shuffle([...this.plan]);
      this.epoch = epoch;
    }
    const [bucket, number] = this.order[batch % this.plan.length];
    const groups = this.shuffled[bucket];
    return Array.from({ length: this.rows }, (_, row) => {
      const slot = number * this.rows + row;
      const group = (slot + epoch) % groups.length;
      return { group, index: groups[group][Math.floor(slot / groups.length) % groups[group].length] };
    });
  }
}

export interface Sentence {
  tokens: number[];
  style: number;
  /** The user's own labels, counted from 1. */
  tags?: number[];
}

/** Training sentences by batch number, equally many of each style. `margin` leaves room for END and for a longer rewrite. */
export function sentenceBatches(
  dataset: Dataset,
  rows: number,
  seed: string,
  margin = 1,
): (batch: number) => Sentence[] {
  const lengths = dataset.sentences.map((list) => Array.from({ length: list.length }, (_, at) => list.at(at).length));
  const batches = new Batches(lengths, rows, seed, margin);
  return (batch) =>
    batches.at(batch).map(({ group, index }) => ({
      tokens: Array.from(dataset.sentences[group].at(index)),
      style: group,
      tags: dataset.tags && Array.from(dataset.tags[group].at(index), (tag) => tag + 1),
    }));
}

/** A style other than `style`, each as likely as the next. */
export function otherStyle(style: number, styles: number, random: Random): number {
  return (style + 1 + random.below(styles - 1)) % styles;
}
