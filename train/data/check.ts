import { words } from '../../runtime/src/text/tokenizer.js';
import { SPLITS, type Corpus, type Dropped, type Split } from './corpus.js';
import { distinct, fingerprint, fingerprints } from './fingerprint.js';
import { Counts, heldOutAccuracy, markers, sum, surface } from './separability.js';
import { counted, figure, percent } from './wording.js';

export interface StyleReport extends Record<Split, number> {
  name: string;
  /** The most rewrites that a dev or test text has. */
  references: number;
  /** Tokens in a training text. */
  length: { median: number; p95: number; longest: number };
  /** Training texts that repeat an earlier one, case and spacing aside. */
  duplicates: number;
  markers: string[];
}

export interface CorpusReport {
  hash: string;
  styles: StyleReport[];
  /** How many training texts the figures on words and lengths come from. */
  sampled: number;
  /** The share of dev and test tokens that are outside the `vocabulary` commonest training words. */
  unknown: { vocabulary: number; share: number };
  /** Texts that are also in another split, and training texts that are in several styles. */
  overlap: { devInTrain: number; testInTrain: number; testInDev: number; betweenStyles: number };
  /** How often a simple classifier finds a text's style. Absent with fewer than 25 texts in a style. */
  accuracy?: { chance: number; words: number; caseAndSpacing: number };
  tagged: boolean;
  dropped: Dropped[];
  notes: string[];
  warnings: string[];
}

const VOCABULARY = 10_000;
/** The sample also ends at this many characters for each text asked for, in case the texts are whole documents. */
const CHARACTERS = 100;

/** Evenly spaced texts, since files are often sorted. */
function sample(texts: string[], most: number): string[] {
  const characters = texts.reduce((total, text) => total + text.length, 0);
  const count = Math.min(texts.length, most, Math.ceil((most * CHARACTERS * texts.length) / (characters || 1)));
  return Array.from({ length: count }, (_, index) => texts[Math.floor((index * texts.length) / count)]);
}

function lengths(texts: string[][]): StyleReport['length'] {
  const sorted = Uint32Array.from(texts, (tokens) => tokens.length).sort();
  const at = (share: number): number => sorted[Math.ceil(share * sorted.length) - 1] ?? 0;
  return { median: at(0.5), p95: at(0.95), longest: at(1) };
}

function unknownRate(counts: Counts, heldOut: string[]): CorpusReport['unknown'] {
  const ranked = [...counts.byFeature]
    .map(([word, byStyle]) => ({ word, count: sum(byStyle) }))
    .sort((a, b) => b.count - a.count);
  const known = new Set(ranked.slice(0, VOCABULARY).map(({ word }) => word));
  const tokens = heldOut.flatMap(words);
  return { vocabulary: known.size, share: tokens.filter((word) => !known.has(word)).length / (tokens.length || 1) };
}

/** `train` holds each style's distinct fingerprints. */
function overlap({ texts }: Corpus, train: Float64Array[]): CorpusReport['overlap'] {
  const all = new Float64Array(sum(train.map((prints) => prints.length)));
  train.reduce((offset, prints) => (all.set(prints, offset), offset + prints.length), 0);
  const [dev, test] = [texts.dev, texts.test].map((split) =>
    split
      .flat()
      .filter(Boolean)
      .map((text) => fingerprint(text)),
  );
  const heldOut = new Set([...dev, ...test]);
  const leaked = new Set(all.filter((print) => heldOut.has(print)));
  const among = (prints: number[], others: Set<number>): number => prints.filter((print) => others.has(print)).length;
  return {
    devInTrain: among(dev, leaked),
    testInTrain: among(test, leaked),
    testInDev: among(test, new Set(dev)),
    betweenStyles: all.length - distinct(all).length,
  };
}

function warnings({ styles, accuracy, overlap, unknown }: Omit<CorpusReport, 'warnings'>): string[] {
  const found: string[] = [];
  const total = (split: Split): number => sum(styles.map((style) => style[split]));
  if (accuracy) {
    const gain = (value: number): number => (value - accuracy.chance) / (1 - accuracy.chance);
    const [byWords, bySurface] = [gain(accuracy.words), gain(accuracy.caseAndSpacing)];
    if (byWords < 0.25 && bySurface >= 0.5) {
      found.push('The styles differ only in case and spacing. A model sees neither, so it will have nothing to learn.');
    } else if (byWords < 0.25) {
      found.push(
        `The styles can hardly be told apart (${percent(accuracy.words)} right, ${percent(accuracy.chance)} by chance), so a model will mostly copy. Check the labels.`,
      );
    } else if (bySurface >= 0.5) {
      found.push(
        `Case and spacing alone give the style away ${percent(accuracy.caseAndSpacing)} of the time. A model changes words, and leaves those as they are.`,
      );
    }
  }
  const [smallest, largest] = [0, -1].map((end) => styles.toSorted((a, b) => a.train - b.train).at(end)!);
  if (smallest.train < 200)
    found.push(
      `${smallest.name} has only ${counted(smallest.train, 'training text')}. Real text needs thousands in each style.`,
    );
  else if (largest.train > 10 * smallest.train)
    found.push(
      `${largest.name} has over ten times the texts of ${smallest.name}. Add texts to ${smallest.name} if you can.`,
    );
  const leaked = overlap.devInTrain + overlap.testInTrain;
  if (leaked > 0.05 * (total('dev') + total('test')))
    found.push(
      `${figure(leaked)} dev and test texts are also in training, which flatters the scores. Remove them from training.`,
    );
  if (unknown.share > 0.2)
    found.push(
      `${percent(unknown.share)} of dev and test words are unknown. Add texts, or raise the size of the vocabulary.`,
    );
  if (styles.some((style) => style.length.median > 50))
    found.push(
      'Most texts are long, and a model learns from sentences. Put each sentence on a line or row of its own.',
    );
  return found;
}

/** Measures a corpus. Counts are exact; the figures on words and lengths come from at most `most` training texts. */
export function checkCorpus(corpus: Corpus, most: number): CorpusReport {
  const { styles, texts, references } = corpus;
  const sampled = texts.train.map((ofStyle) => sample(ofStyle, Math.ceil(most / styles.length)));
  const tokens = sampled.map((ofStyle) => ofStyle.map(words));
  const counts = new Counts(tokens);
  const unique = texts.train.map((ofStyle) => distinct(fingerprints(ofStyle)));
  const byWords = heldOutAccuracy(tokens);
  const bySurface = heldOutAccuracy(sampled.map((ofStyle) => sample(ofStyle, 2500).map(surface)));
  const report = {
    hash: corpus.hash,
    styles: styles.map((name, style) => ({
      name,
      ...(Object.fromEntries(SPLITS.map((split) => [split, texts[split][style].length])) as Record<Split, number>),
      references: [...references.dev[style], ...references.test[style]].reduce(
        (count, line) => Math.max(count, line.length),
        0,
      ),
      length: lengths(tokens[style]),
      duplicates: texts.train[style].length - unique[style].length,
      markers: markers(counts, style, 10),
    })),
    sampled: sum(sampled.map((ofStyle) => ofStyle.length)),
    unknown: unknownRate(counts, sample([...texts.dev.flat(), ...texts.test.flat()], Math.ceil(most / 8))),
    overlap: overlap(corpus, unique),
    accuracy:
      byWords === undefined || bySurface === undefined
        ? undefined
        : { chance: 1 / styles.length, words: byWords, caseAndSpacing: bySurface },
    tagged: corpus.tags !== undefined,
    dropped: corpus.reading?.dropped ?? [],
    notes: corpus.reading?.notes ?? [],
  };
  return { ...report, warnings: warnings(report) };
}
