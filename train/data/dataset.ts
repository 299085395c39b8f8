// A corpus as word ids.
import { TstError } from '../../runtime/src/errors.js';
import { splitSentences } from '../../runtime/src/text/sentences.js';
import { tokenize, words } from '../../runtime/src/text/tokenizer.js';
import { UNKNOWN, Vocabulary } from '../../runtime/src/text/vocabulary.js';
import type { CommonSettings } from '../config/schema.js';
import type { Corpus } from './corpus.js';
import { chooseTagger, type Tagger } from './tags.js';

/** A word that is this many times as frequent in one style as in the rest counts as this many times as common. */
const MARKER_BOOST = 4;

/** Many short lists of ids in one array, which costs a tenth of the memory of an array each. */
export class Sequences {
  data = new Int32Array(1024);
  private readonly ends: number[] = [];

  get length(): number {
    return this.ends.length;
  }

  /** The number of ids in all. */
  get total(): number {
    return this.ends.at(-1) ?? 0;
  }

  push(ids: ArrayLike<number>): void {
    const start = this.total;
    if (start + ids.length > this.data.length) {
      const larger = new Int32Array(2 * (start + ids.length));
      larger.set(this.data);
      this.data = larger;
    }
    this.data.set(ids, start);
    this.ends.push(start + ids.length);
  }

  at(index: number): Int32Array {
    return this.data.subarray(this.ends[index - 1] ?? 0, this.ends[index]);
  }

  /** At most `most` of the lists, evenly spread. */
  *spread(most: number): Generator<Int32Array> {
    const taken = Math.min(most, this.length);
    for (let index = 0; index < taken; index++) yield this.at(Math.floor((index * this.length) / taken));
  }
}

export interface Pair<Text = number[]> {
  from: number;
  to: number;
  source: Text;
  target: Text;
}

export interface Dataset {
  styles: string[];
  /** The styles that the model offers to write. */
  targets: number[];
  vocabulary: Vocabulary;
  /** The training sentences of each style. */
  sentences: Sequences[];
  /** The user's own labels for them. */
  tags?: Sequences[];
  /** Absent where the text is not English and the user gave no labels. */
  tagger?: Tagger;
  /** Aligned examples, in each direction that leads to a target. */
  pairs: Pair[];
}

export interface DatasetOptions {
  pairs?: Pair<string>[];
  /** Makes the vocabulary out of the words that the corpus alone would get, where an earlier model has its own. */
  vocabulary?(words: string[]): readonly string[];
}

/**
 * The commonest words first, as a decoder with a copy gate writes only the first ones. Words that mark a style are
 * moved up, since they are the ones that it has to write.
 */
function chooseWords(spellings: string[], sentences: Sequences[], settings: CommonSettings['data']): string[] {
  const counts = sentences.map(({ data, total }) => {
    const ofStyle = new Float64Array(spellings.length);
    for (let at = 0; at < total; at++) ofStyle[data[at]]++;
    return ofStyle;
  });
  const ranked = spellings.map((word, id) => {
    const count = counts.reduce((sum, ofStyle) => sum + ofStyle[id], 0);
    const rates = counts.map((ofStyle, style) => (ofStyle[id] + 1) / sentences[style].total).sort((a, b) => b - a);
    return { word, count, rank: rates[0] >= MARKER_BOOST * rates[1] ? count * MARKER_BOOST : count };
  });
  return ranked
    .filter(({ count }) => count >= settings.minCount)
    .sort((a, b) => b.rank - a.rank)
    .slice(0, settings.vocabulary)
    .map(({ word }) => word);
}

function targetStyles(styles: string[], names: string[]): number[] {
  const unknown = names.find((name) => !styles.includes(name));
  if (unknown !== undefined) {
    throw new TstError(`data.targets names "${unknown}", but the corpus's styles are ${styles.join(', ')}.`);
  }
  return [...styles.keys()].filter((style) => names.length === 0 || names.includes(styles[style]));
}

/** Splits the training texts into sentences as the runtime does, and numbers their words. */
export function encodeCorpus(corpus: Corpus, settings: CommonSettings['data'], options: DatasetOptions = {}): Dataset {
  const { styles } = corpus;
  const targets = targetStyles(styles, settings.targets);
  const numbering = (ids: Map<string, number>) => (word: string) => ids.get(word) ?? ids.set(word, ids.size).size - 1;
  const [wordIds, tagIds] = [new Map<string, number>(), new Map<string, number>()];
  const [wordId, tagId] = [numbering(wordIds), numbering(tagIds)];

  const sentences = styles.map(() => new Sequences());
  const tags = corpus.tags && styles.map(() => new Sequences());
  corpus.texts.train.forEach((texts, style) => {
    texts.forEach((text, line) => {
      const tokens = tokenize(text);
      for (const { from, to } of splitSentences(text, tokens, settings.maxTokens)) {
        sentences[style].push(tokens.slice(from, to).map((token) => wordId(token.text)));
        tags?.[style].push(corpus.tags![style][line].slice(from, to).map(tagId));
      }
    });
    if (sentences[style].length === 0) throw new TstError(`The style ${styles[style]} has no training text. Add some.`);
  });

  const spellings = [...wordIds.keys()];
  const chosen = chooseWords(spellings, sentences, settings);
  const vocabulary = new Vocabulary(options.vocabulary?.(chosen) ?? chosen);
  if (vocabulary.words.length === 0) {
    throw new TstError(`No word occurs ${settings.minCount} times in the corpus. Add text, or lower data.minCount.`);
  }
  const finalIds = vocabulary.encode(spellings);
  for (const { data, total } of sentences) for (let at = 0; at < total; at++) data[at] = finalIds[data[at]] ?? UNKNOWN;

  const pairs = (options.pairs ?? [])
    .map(({ from, to, source, target }) => ({ from, to, source: words(source), target: words(target) }))
    .filter(({ source, target }) => [source, target].every(({ length }) => length > 0 && length <= settings.maxTokens))
    .map((pair) => ({ ...pair, source: vocabulary.encode(pair.source), target: vocabulary.encode(pair.target) }))
    .flatMap((pair) => [pair, { from: pair.to, to: pair.from, source: pair.target, target: pair.source }])
    .filter(({ to }) => targets.includes(to));
  if (options.pairs && pairs.length === 0) {
    throw new TstError(`No pair has two texts of 1 to ${settings.maxTokens} words. Give one sentence to a pair.`);
  }

  const tagger = chooseTagger(vocabulary, sentences, tags && { tags, count: tagIds.size });
  return { styles, targets, vocabulary, sentences, tags, tagger, pairs };
}
