// Finds, for a word of one style, the words that another style uses in the same places: "clean" for "dirty", "has" for "hath".
import { END, PAD } from '../../runtime/src/text/vocabulary.js';
import type { Dataset } from '../data/dataset.js';
import type { Lexicon } from './lexicon.js';

const SENTENCES_READ = 240_000;
/** For each style, the most words that are described, commonest first, and how often each must occur. */
const [MOST_WORDS, LEAST_COUNT] = [700, 8];
/** A word's company is counted among this many of the commonest words: just before it, just after it, and anywhere. */
const NEIGHBOURS = 700;
const KEPT = 8;

export interface Counterpart {
  word: number;
  /** The cosine of the two words' descriptions. */
  likeness: number;
}

/** Each of the style's own words, with the positive pointwise mutual information of its neighbours as a unit vector. */
function describe(dataset: Dataset, lexicon: Lexicon, style: number): Map<number, Float32Array> {
  const { sentences, styles, vocabulary } = dataset;
  const least = Math.log(LEAST_COUNT / sentences[style].total);
  const own = [...Array(vocabulary.size).keys()].filter(
    (word) =>
      lexicon.logRate(style, word) > least &&
      lexicon.kinds[word] !== 'name' &&
      lexicon.kinds[word] !== 'symbol' &&
      (lexicon.marks(style, word) > 0 || (lexicon.kinds[word] !== 'noun' && lexicon.leaning(style, word) > 0.25)),
  );
  const vectors = new Map(own.slice(0, MOST_WORDS).map((word) => [word, new Float32Array(3 * NEIGHBOURS)]));
  // A marker among the neighbours would tell the styles apart, where the aim is to match them.
  const counted = Array.from(
    { length: NEIGHBOURS },
    (_, word) => word < vocabulary.size && styles.every((_, of) => lexicon.marks(of, word) < 0.5),
  );
  for (const tokens of sentences[style].spread(SENTENCES_READ / styles.length)) {
    tokens.forEach((word, at) => {
      const vector = vectors.get(word);
      if (!vector) return;
      if (counted[tokens[at - 1] ?? PAD]) vector[tokens[at - 1] ?? PAD]++;
      if (counted[tokens[at + 1] ?? END]) vector[NEIGHBOURS + (tokens[at + 1] ?? END)]++;
      for (const other of tokens)
        if (counted[other] && lexicon.kinds[other] === 'noun') vector[2 * NEIGHBOURS + other]++;
    });
  }

  const totals = new Float64Array(3 * NEIGHBOURS);
  for (const vector of vectors.values()) vector.forEach((count, at) => (totals[at] += count));
  const all = totals.reduce((sum, count) => sum + count);
  for (const vector of vectors.values()) {
    const share = vector.reduce((sum, count) => sum + count) / all;
    // The added counts keep a neighbour that was seen once from weighing much.
    vector.forEach(
      (count, at) => (vector[at] = Math.max(0, Math.log((count + 1) / (share * totals[at] + 1))) * count ** 0.25),
    );
    const norm = Math.hypot(...vector) || 1;
    vector.forEach((value, at) => (vector[at] = value / norm));
  }
  return vectors;
}

export class Counterparts {
  private readonly vectors: Map<number, Float32Array>[];
  /** By source style, target style and word. Each is worked out when it is first asked for. */
  private readonly lists = new Map<number, Counterpart[]>();

  constructor(dataset: Dataset, lexicon: Lexicon) {
    this.vectors = dataset.styles.map((_, style) => describe(dataset, lexicon, style));
  }

  /** The words of the style `to` that are most like `word` of the style `from`, likest first. */
  of(word: number, from: number, to: number): Counterpart[] {
    const vector = this.vectors[from].get(word);
    if (!vector) return [];
    const key = (word * this.vectors.length + from) * this.vectors.length + to;
    if (!this.lists.has(key)) {
      const places = [...vector.keys()].filter((at) => vector[at] > 0);
      const all = Array.from(this.vectors[to], ([other, described]) => ({
        word: other,
        likeness: places.reduce((sum, at) => sum + vector[at] * described[at], 0),
      }));
      this.lists.set(key, all.sort((a, b) => b.likeness - a.likeness).slice(0, KEPT));
    }
    return this.lists.get(key)!;
  }
}
