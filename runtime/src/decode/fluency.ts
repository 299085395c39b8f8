import { TstError } from '../errors.js';
import { END, PAD } from '../text/vocabulary.js';

/** The longest n-gram. */
export const ORDER = 4;
/** A stored byte counts this many nats. */
export const NATS = 1 / 12;

/** The key of a style's empty n-gram. */
export function styleKey(style: number): number {
  return extendKey(0x811c9dc5, style);
}

/** The key of an n-gram with one more word at its front. */
export function extendKey(key: number, token: number): number {
  let bits = Math.imul(key ^ Math.imul(token + 1, 0x9e3779b1), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 15), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}

/** A back-off n-gram language model for each style, and how much content each word carries. docs/formats.md has the layout. */
export class Fluency {
  /** Where the keys with each value of the top 16 bits begin. Keys are hashes, so that leaves a few to search. */
  private readonly starts = new Uint32Array(2 ** 16 + 1);

  private constructor(
    /** Sorted. */
    private readonly keys: Uint32Array,
    private readonly surprises: Uint8Array,
    private readonly backoffs: Uint8Array,
    /** [styles, words] */
    private readonly content: Uint8Array,
    private readonly words: number,
  ) {
    for (const key of keys) this.starts[(key >>> 16) + 1]++;
    for (let top = 1; top < this.starts.length; top++) this.starts[top] += this.starts[top - 1];
  }

  static parse(bytes: Uint8Array): Fluency {
    // A copy, as the keys must be aligned.
    const { buffer } = new Uint8Array(bytes);
    const [entries, styles, words] = bytes.length < 12 ? [] : new Uint32Array(buffer, 0, 3);
    if (bytes.length !== 12 + 6 * entries + styles * words) {
      throw new TstError("The bundle's fluency file is damaged. Download or export the model again.", 'corrupt');
    }
    const column = (at: number, length = entries): Uint8Array => new Uint8Array(buffer, 12 + at * entries, length);
    return new Fluency(new Uint32Array(buffer, 12, entries), column(4), column(5), column(6, styles * words), words);
  }

  /** The log probability of `tokens[at]` after the tokens before it. Past the last token comes END. */
  logProbability(style: number, tokens: ArrayLike<number>, at: number): number {
    let key = extendKey(styleKey(style), at < tokens.length ? tokens[at] : END);
    let context = styleKey(style);
    let bytes = this.surprises[this.find(key)] ?? 255;
    for (let before = at - 1; before >= Math.max(-1, at - ORDER + 1); before--) {
      const token = before < 0 ? PAD : tokens[before];
      context = extendKey(context, token);
      const contextEntry = this.find(context);
      if (contextEntry < 0) break;
      key = extendKey(key, token);
      const entry = this.find(key);
      bytes = entry < 0 ? bytes + this.backoffs[contextEntry] : this.surprises[entry];
    }
    return -bytes * NATS;
  }

  /** The log probability of a token after words that say nothing about it. */
  logPrior(style: number, token: number): number {
    return -(this.surprises[this.find(extendKey(styleKey(style), token))] ?? 255) * NATS;
  }

  /** From 0, for a word that only marks this style, to 1, for one that a reader would miss or find made up. */
  contentOf(style: number, token: number): number {
    return this.content[style * this.words + token] / 255;
  }

  private find(key: number): number {
    for (let at = this.starts[key >>> 16]; this.keys[at] <= key; at++) if (this.keys[at] === key) return at;
    return -1;
  }
}
