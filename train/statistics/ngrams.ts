import { extendKey, ORDER, styleKey } from '../../runtime/src/decode/fluency.js';
import { END, PAD } from '../../runtime/src/text/vocabulary.js';
import type { Sequences } from '../data/dataset.js';
import { KeyIndex } from './key-index.js';

/** More sentences than this, over all styles, add time but little else. */
const MOST_SENTENCES = 300_000;

/** The counts of every style's n-grams, up to `ORDER` words. PAD stands before a sentence, and END after it. */
export class Ngrams {
  readonly index: KeyIndex;
  readonly counts: Uint32Array;
  /** How many different words were seen before the n-gram. */
  readonly predecessors: Uint32Array;
  /** The entries of the n-gram without its last word, and without its first. A style's empty n-gram has its own number. */
  readonly context: Int32Array;
  readonly shorter: Int32Array;
  readonly order: Uint8Array;
  /** The number of words counted, for each style. */
  private readonly totals: number[];

  constructor(sentences: readonly Sequences[]) {
    const most = Math.ceil(MOST_SENTENCES / sentences.length);
    this.totals = sentences.map((ofStyle) =>
      [...ofStyle.spread(most)].reduce((sum, { length }) => sum + length + 1, 0),
    );
    const capacity = this.totals.reduce((sum, total) => sum + ORDER * total + 2, 0);
    this.index = new KeyIndex(capacity);
    this.counts = new Uint32Array(capacity);
    this.predecessors = new Uint32Array(capacity);
    this.context = new Int32Array(capacity);
    this.shorter = new Int32Array(capacity);
    this.order = new Uint8Array(capacity);
    sentences.forEach((_, style) => this.index.add(styleKey(style)));
    sentences.forEach((ofStyle, style) => {
      for (const tokens of ofStyle.spread(most)) this.count(style, tokens);
    });
  }

  /** How often `tokens[from..to)` occurs, for each word of the style's text, with one occurrence added. */
  rate(style: number, tokens: ArrayLike<number>, from: number, to: number): number {
    let key = styleKey(style);
    for (let at = to - 1; at >= from; at--) key = extendKey(key, tokens[at]);
    return (this.counts[this.index.find(key)] ?? 0) / this.totals[style] + 1 / Math.min(...this.totals);
  }

  private count(style: number, tokens: Int32Array): void {
    // The entries of the n-grams that end at the word before, and at this word, by length.
    let [before, here] = [new Int32Array(ORDER + 1).fill(style), new Int32Array(ORDER + 1).fill(style)];
    for (let at = -1; at <= tokens.length; at++) {
      let key = styleKey(style);
      for (let length = 1; length <= Math.min(ORDER, at + 2); length++) {
        const first = at - length + 1;
        key = extendKey(key, first < 0 ? PAD : first < tokens.length ? tokens[first] : END);
        const entry = (here[length] = this.index.add(key));
        if (this.counts[entry]++ > 0) continue;
        this.order[entry] = length;
        this.context[entry] = before[length - 1];
        this.shorter[entry] = here[length - 1];
        this.predecessors[here[length - 1]]++;
      }
      [before, here] = [here, before];
    }
  }
}
