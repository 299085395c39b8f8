import { FIRST_WORD, NUMBER } from '../../runtime/src/text/vocabulary.js';
import type { Dataset } from '../data/dataset.js';

/** Added to every count, so that a word seen a few times in one style does not look like a marker. */
const SMOOTHING = 2;
const TAGGED_SENTENCES = 16_000;
const COPULAS = ['is', 'was', 'are', 'were', "'s"];
const SENTENCES_READ = 120_000;

/**
 * For each kind of word: the log of the frequency ratio at which it starts to count as a style's marker, and how much
 * content it carries if it is none. A noun that is commoner in one style is usually a topic, and must be kept.
 * `bystander` is added to the threshold of a word that only keeps the style company: see `bystanders`.
 */
const KINDS = {
  noun: { threshold: 2.4, bystander: 2, content: 1 },
  adjective: { threshold: 0.3, bystander: 1, content: 0.6 },
  other: { threshold: 0.8, bystander: 2.5, content: 0.8 },
  symbol: { threshold: Infinity, bystander: 0, content: 0.35 },
  name: { threshold: Infinity, bystander: 0, content: 1 },
};
/** How far above its threshold a word is sure to be a marker. */
const RAMP = 0.8;
/** No change is free. */
const LEAST_CONTENT = 0.12;

export type WordKind = keyof typeof KINDS;

const clamp = (x: number): number => Math.min(1, Math.max(0, x));

function wordKinds({ vocabulary, sentences, tagger }: Dataset): WordKind[] {
  const votes = Array.from({ length: vocabulary.size }, () => ({ noun: 0, adjective: 0, other: 0 }));
  const copulas = new Set(vocabulary.encode(COPULAS).filter((id) => id >= FIRST_WORD));
  const vote = (tokens: ArrayLike<number>, weight: number): void => {
    const names = tagger?.tag(tokens).map((tag) => tagger.names?.[tag] ?? '');
    names?.forEach((name, at) => {
      // The tagger takes "awesome" for a noun and "fast" for an adverb. Standing alone after "is" tells better.
      const follows = copulas.has(tokens[at - 1]) || (names[at - 1] === 'RB' && copulas.has(tokens[at - 2]));
      if (follows && ['.', ',', 'CC'].includes(names[at + 1])) votes[tokens[at]].adjective += 4 * weight;
      else votes[tokens[at]][name.startsWith('NN') ? 'noun' : name.startsWith('JJ') ? 'adjective' : 'other'] += weight;
    });
  };
  for (const ofStyle of sentences)
    for (const tokens of ofStyle.spread(TAGGED_SENTENCES / sentences.length)) vote(tokens, 1);
  return votes.map((ballot, id) => {
    const word = vocabulary.word(id);
    if (id < FIRST_WORD || word === NUMBER) return 'name';
    if (!/\p{L}/u.test(word!)) return 'symbol';
    vote([id], 0.5);
    const { noun, adjective, other } = ballot;
    return noun > adjective + other ? 'noun' : adjective > other ? 'adjective' : 'other';
  });
}

/**
 * For each word, from 0 to 1: how surely its sentences have their style without it. Among complaints, "told" is as
 * lopsided a word as "slow", but the rest of a sentence with "slow" is nearly neutral, and the rest of one with "told" is not.
 * In a style that is spread over all words, such as a register, that holds for no marker, and nothing is a bystander.
 */
function bystanders(sentences: Iterable<Int32Array>, leanings: Float32Array): Float32Array {
  const [counts, company] = [new Float64Array(leanings.length), new Float64Array(leanings.length)];
  for (const tokens of sentences) {
    const evidence = tokens.reduce((sum, word) => sum + leanings[word], 0);
    for (const word of tokens) {
      counts[word]++;
      company[word] += Math.tanh((evidence - leanings[word]) / 4);
    }
  }
  const mean = (least: number, most: number): number => {
    const sum = (values: Float64Array): number =>
      values.reduce(
        (total, value, word) => (leanings[word] >= least && leanings[word] < most ? total + value : total),
        0,
      );
    return sum(company) / sum(counts);
  };
  const [ofPlain, ofMarkers] = [mean(-0.5, 0.5), mean(3, Infinity)];
  const concentration = ofPlain > 0 ? clamp((1 - ofMarkers / ofPlain - 0.1) / 0.15) || 0 : 0;
  return leanings.map((_, word) =>
    concentration > 0 ? concentration * clamp((company[word] / (counts[word] + 1) / ofPlain - 0.93) / 0.17) : 0,
  );
}

/** What the corpus's counts say about each word. */
export class Lexicon {
  readonly kinds: WordKind[];
  /** [style][word] */
  private readonly logRates: Float32Array[];
  private readonly leanings: Float32Array[];
  private readonly bystanders: Float32Array[];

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
    this.bystanders = sentences.map((ofStyle, style) =>
      bystanders(ofStyle.spread(SENTENCES_READ / sentences.length), this.leanings[style]),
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

  /** From 0 to 1: how surely the word belongs to the style, as a marker or as a bystander. */
  belongs(style: number, word: number): number {
    return clamp((this.leaning(style, word) - KINDS[this.kinds[word]].threshold) / RAMP);
  }

  /** From 0 to 1: how surely the word marks the style. */
  marks(style: number, word: number): number {
    const { threshold, bystander } = KINDS[this.kinds[word]];
    return clamp((this.leaning(style, word) - threshold - bystander * this.bystanders[style][word]) / RAMP);
  }

  /** From 0 to 1: what a rewrite out of this style loses with the word, or one into it makes up. */
  content(style: number, word: number): number {
    const kind = this.kinds[word];
    // The commonest words (articles, pronouns) carry little.
    const rarity = kind === 'other' ? 0.3 + 0.7 * clamp((-this.logRate(style, word) - 4) / 3) : 1;
    return LEAST_CONTENT + (1 - LEAST_CONTENT) * KINDS[kind].content * rarity * (1 - this.marks(style, word));
  }
}
