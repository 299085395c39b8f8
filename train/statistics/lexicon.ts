import { FIRST_WORD, NUMBER } from '../../runtime/src/text/vocabulary.js';
import type { Dataset } from '../data/dataset.js';

/** Added to every count, so that a word seen a few times in one style does not look like a marker. */
const SMOOTHING = 2;
const TAGGED_SENTENCES = 8000;

/**
 * For each kind of word: the log of the frequency ratio at which it starts to count as a style's marker, and how much
 * content it carries if it is none. A noun that is commoner in one style is usually a topic, and must be kept.
 */
const KINDS = {
  noun: { threshold: 2.4, content: 1 },
  adjective: { threshold: 0.3, content: 0.6 },
  other: { threshold: 0.8, content: 0.8 },
  symbol: { threshold: Infinity, content: 0.35 },
  name: { threshold: Infinity, content: 1 },
};
/** How far above its threshold a word is sure to be a marker. */
const RAMP = 0.8;
/** No change is free. */
const LEAST_CONTENT = 0.12;

export type WordKind = keyof typeof KINDS;

const clamp = (x: number): number => Math.min(1, Math.max(0, x));

function wordKinds({ vocabulary, sentences, tagger }: Dataset): WordKind[] {
  const votes = Array.from({ length: vocabulary.size }, () => ({ noun: 0, adjective: 0, other: 0 }));
  const vote = (tokens: ArrayLike<number>, weight: number): void => {
    tagger?.tag(tokens).forEach((tag, at) => {
      const name = tagger.names?.[tag] ?? '';
      votes[tokens[at]][name.startsWith('NN') ? 'noun' : name.startsWith('JJ') ? 'adjective' : 'other'] += weight;
    });
  };
  for (const ofStyle of sentences) for (const tokens of ofStyle.spread(TAGGED_SENTENCES / sentences.length)) vote(tokens, 1);
  return votes.map((ballot, id) => {
    const word = vocabulary.word(id);
    if (id < FIRST_WORD || word === NUMBER) return 'name';
    if (!/\p{L}/u.test(word!)) return 'symbol';
    vote([id], 0.5);
    const { noun, adjective, other } = ballot;
    return noun > adjective + other ? 'noun' : adjective > other ? 'adjective' : 'other';
  });
}

/** What the corpus's counts say about each word. */
export class Lexicon {
  readonly kinds: WordKind[];
  /** [style][word] */
  private readonly logRates: Float32Array[];
  private readonly leanings: Float32Array[];

  constructor(dataset: Dataset) {
    const { sentences, vocabulary } = dataset;
    this.kinds = wordKinds(dataset);
    const floor = SMOOTHING / Math.min(...sentences.map(({ total }) => total));
    const rates = sentences.map(({ data, total }) => {
      const counts = new Float64Array(vocabulary.size);
      for (let at = 0; at < total; at++) counts[data[at]]++;
      return counts.map((count) => count / total + floor);
    });
    const sums = rates[0].map((_, word) => rates.reduce((sum, ofStyle) => sum + ofStyle[word], 0));
    this.logRates = rates.map((ofStyle) => Float32Array.from(ofStyle, Math.log));
    this.leanings = rates.map((ofStyle) =>
      Float32Array.from(ofStyle, (rate, word) => Math.log((rate * (rates.length - 1)) / (sums[word] - rate))),
    );
  }

  /** The log of the word's share of the style's text. */
  logRate(style: number, word: number): number {
    return this.logRates[style][word];
  }

  /** The log of how many times as frequent the word is in this style as in the others. */
  leaning(style: number, word: number): number {
    return this.leanings[style][word];
  }

  /** From 0 to 1: how surely the word marks the style. */
  marks(style: number, word: number): number {
    return clamp((this.leaning(style, word) - KINDS[this.kinds[word]].threshold) / RAMP);
  }

  /** From 0 to 1: what a rewrite out of this style loses with the word, or one into it makes up. */
  content(style: number, word: number): number {
    const kind = this.kinds[word];
    // The commonest words (articles, pronouns) carry little.
    const rarity = kind === 'other' ? 0.3 + 0.7 * clamp((-this.logRate(style, word) - 4) / 3) : 1;
    return LEAST_CONTENT + (1 - LEAST_CONTENT) * KINDS[kind].content * rarity * (1 - this.marks(style, word));
  }
}
