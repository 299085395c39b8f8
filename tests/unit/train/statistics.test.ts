import { describe, expect, it } from 'vitest';
import { Fluency, NATS } from '../../../runtime/src/decode/fluency.js';
import { END, PAD, UNKNOWN } from '../../../runtime/src/text/vocabulary.js';
import { encodeCorpus } from '../../../train/data/dataset.js';
import { corrupt } from '../../../train/noise.js';
import { Random } from '../../../train/random.js';
import { Spans } from '../../../train/sast/spans.js';
import { Counterparts } from '../../../train/statistics/counterparts.js';
import { Lexicon } from '../../../train/statistics/lexicon.js';
import { tinyCheckpoint } from '../../support/bundles.js';
import { sum } from './reference.js';

const { checkpoint, dataset, lexicon, ngrams } = tinyCheckpoint('sast-fast');
const { vocabulary } = dataset;
const fluency = Fluency.parse(checkpoint.fluency);
const [NEGATIVE, POSITIVE] = [0, 1];
const ids = (text) => vocabulary.encode(text.split(' ').filter(Boolean));
const chance = (style, before, word) => Math.exp(fluency.logProbability(style, [...before, word], before.length));

describe('the n-gram model', () => {
  const nextWords = [...Array(vocabulary.size).keys()].filter((id) => id !== PAD);

  it('sums to 1 after any words, seen or not, within the rounding of its bytes', () => {
    const random = new Random('contexts');
    const seen = [...dataset.sentences[0].spread(20)].flatMap((tokens) =>
      [...tokens.keys(), tokens.length].map((at) => [...tokens.subarray(0, at)]),
    );
    const unseen = Array.from({ length: 200 }, () =>
      Array.from({ length: random.below(5) }, () => random.pick(nextWords)),
    ).filter((it) => !it.includes(END));
    const totals = [NEGATIVE, POSITIVE].flatMap((style) =>
      [...seen, ...unseen].map((before) => sum(nextWords.map((word) => chance(style, before, word)))),
    );
    // A probability is the product of up to four bytes, each rounded by up to half a unit.
    expect(Math.max(...totals.map((total) => Math.abs(Math.log(total))))).toBeLessThan(2 * NATS);
    expect(Math.abs(Math.log(sum(totals) / totals.length))).toBeLessThan(NATS / 3);
  });

  it("knows each style's words, word order and a sentence's end", () => {
    const [good] = ids('good');
    expect(chance(POSITIVE, ids('the soup was'), good)).toBeGreaterThan(0.3);
    expect(chance(NEGATIVE, ids('the soup was'), good)).toBeLessThan(0.01);
    expect(chance(POSITIVE, ids('the'), good)).toBeLessThan(0.01);
    expect(Math.exp(fluency.logProbability(POSITIVE, ids('the soup was good .'), 5))).toBeGreaterThan(0.9);
    expect(chance(POSITIVE, [], UNKNOWN)).toBeGreaterThan(0);
  });

  it('counts a noun as content, and a word that marks the style hardly', () => {
    const [soup, bad] = ids('soup bad');
    expect(fluency.contentOf(NEGATIVE, soup)).toBeGreaterThan(2 * fluency.contentOf(NEGATIVE, bad));
  });

  it('refuses a file that is cut off', () => {
    for (const length of [0, 11, checkpoint.fluency.length - 1]) {
      expect(() => Fluency.parse(checkpoint.fluency.subarray(0, length))).toThrow(/damaged/);
    }
  });
});

it("disguises a sentence in the other style's words, and keeps its subject", () => {
  const random = new Random('disguises');
  const spans = new Spans(dataset, lexicon, ngrams, fluency, random);
  const disguises = Array.from({ length: 200 }, () =>
    spans.disguise(ids('the soup was bad today .'), NEGATIVE, POSITIVE, random),
  );
  const shareWith = (words) =>
    disguises.filter((tokens) => ids(words).some((id) => tokens.includes(id))).length / disguises.length;
  expect(shareWith('good great')).toBeGreaterThan(0.7);
  expect(shareWith('bad')).toBeLessThan(0.3);
  expect(shareWith('soup')).toBeGreaterThan(0.9);
});

it("drops and moves words as the paper's noise does", () => {
  const random = new Random('noise');
  const tokens = [...Array(1000).keys()];
  const moves = corrupt(tokens, { wordDrop: 0, shuffle: 3 }, random).map((token, at) => Math.abs(token - at));
  expect([moves.length, Math.max(...moves)]).toEqual([1000, 3]);
  expect(corrupt(tokens, { wordDrop: 0.1, shuffle: 0 }, random).length / 1000).toBeCloseTo(0.9, 1);
  expect(corrupt([7], { wordDrop: 1, shuffle: 3 }, random)).toEqual([7]);
});

it('takes a word for a bystander where its sentences have the style without it', () => {
  const repeat = (texts) => Array.from({ length: 60 }, (_, at) => texts.map((text) => `${text} item${at % 7}`)).flat();
  const train = [
    repeat([
      'it was awfully',
      'it was badly',
      'it was awfully',
      'it was badly told waited',
      'it was awfully told waited',
    ]),
    repeat(['it was nicely', 'it was kindly', 'it was nicely', 'it was kindly', 'it was nicely']),
  ];
  // The story's words are not unknown in the other style, only rarer.
  train[1].push(...Array(8).fill('it was told waited'));
  const corpus = { styles: ['negative', 'positive'], texts: { train } };
  const encoded = encodeCorpus(corpus, { vocabulary: 100, minCount: 1, maxTokens: 40, targets: [] });
  const words = new Lexicon(encoded);
  const [awfully, waited] = encoded.vocabulary.encode(['awfully', 'waited']);
  expect([words.belongs(NEGATIVE, awfully), words.belongs(NEGATIVE, waited)]).toEqual([1, 1]);
  expect([words.marks(NEGATIVE, awfully), words.marks(NEGATIVE, waited)]).toEqual([1, 0]);
});

it("finds a marker's counterpart by the company that both keep", () => {
  const lines = (room, waiter) =>
    Array.from({ length: 40 }, () => [`the room was ${room} today`, `a ${waiter} waiter came`]).flat();
  const corpus = {
    styles: ['negative', 'positive'],
    texts: { train: [lines('dirty', 'surly'), lines('clean', 'friendly')] },
  };
  const encoded = encodeCorpus(corpus, { vocabulary: 100, minCount: 1, maxTokens: 40, targets: [] });
  const counterparts = new Counterparts(encoded, new Lexicon(encoded));
  const likest = (word, from) =>
    counterparts.of(encoded.vocabulary.id(word), from, 1 - from).map((it) => encoded.vocabulary.word(it.word))[0];
  expect([likest('dirty', NEGATIVE), likest('surly', NEGATIVE), likest('friendly', POSITIVE)]).toEqual([
    'clean',
    'friendly',
    'surly',
  ]);
  expect(likest('room', NEGATIVE)).toBeUndefined();
});
