import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { openOnnx } from '../../../train/engine/onnx.js';
import { openEngine } from '../../../train/engine/open.js';
import { cached } from '../../../train/evaluate/judges/cache.js';
import { commonWords } from '../../../train/evaluate/judges/examples.js';
import { fastTextClassifier, trainFastText } from '../../../train/evaluate/judges/fast-text.js';
import {
  LANGUAGE_MODELS,
  languageModel,
  perplexity,
  trainLanguageModel,
} from '../../../train/evaluate/judges/language-model.js';
import { sampleCandidates } from '../../../train/evaluate/judges/sampled-softmax.js';
import { TEXT_CNN, textCnnClassifier, trainTextCnn } from '../../../train/evaluate/judges/text-cnn.js';
import { Random } from '../../../train/random.js';
import { tempFolder } from '../../support/cli.js';
import { describeTensorflow } from '../../support/tensorflow.js';

const engine = openOnnx({ threads: 1 });
afterAll(() => engine.dispose());
const quiet = () => {};

describe('classifiers', () => {
  // The first two styles have the same words in another order, and the third is rare.
  const random = new Random(1);
  const filler = () => `w${random.below(20)}`;
  const marks = ['up down', 'down up', 'left left'];
  const lines = (style: number, count: number) =>
    Array.from({ length: count }, () => [filler(), filler(), ...marks[style].split(' '), filler()]);
  const training = [lines(0, 300), lines(1, 300), lines(2, 30)];

  test.each([
    ['fastText', async () => fastTextClassifier(trainFastText(training))],
    ['TextCNN', async () => textCnnClassifier(engine, await trainTextCnn(engine, training, quiet))],
  ])('%s learns word order and a rare style', async (_, train) => {
    const classify = await train();
    for (const style of [0, 1, 2]) expect(await classify(lines(style, 20))).toEqual(Array(20).fill(style));
  });
});

describe.each(['gru', 'lstm'] as const)('the %s language model', (cell) => {
  test('reaches the entropy of a known source, under a sampled softmax', async () => {
    // One choice among 100, then a word that it decides, then the end: 100 ^ (1 / 3) a token.
    const sentence = (index: number) => [`a${index % 100}`, `b${index % 100}`];
    const sentences = Array.from({ length: 2000 }, (_, index) => sentence(index));
    const base = LANGUAGE_MODELS[cell];
    const budget = { ...base.budget, epochs: 4, learningRate: 0.02 };
    const settings = { ...base, embedding: 32, hidden: 32, dropout: 0, candidates: 128, budget };
    const trained = await trainLanguageModel(engine, sentences, commonWords(sentences, 1000), settings, quiet);
    const model = languageModel(engine, trained);

    const measured = perplexity(await model.surprises(sentences.slice(0, 100)));
    expect(measured).toBeGreaterThanOrEqual(100 ** (1 / 3));
    expect(measured).toBeLessThan(1.15 * 100 ** (1 / 3));

    const [empty, long, unknown] = await model.surprises([[], Array(150).fill('a1'), ['new']]);
    expect([empty.tokens, long.tokens]).toEqual([1, 151]);
    expect(Number.isFinite(empty.nats + long.nats)).toBe(true);
    const [shared] = await languageModel(engine, { ...trained, leftOut: 99 }).surprises([['new']]);
    expect(shared.nats - unknown.nats).toBeCloseTo(Math.log(100), 5);
  });
});

describeTensorflow('judges on the tensorflow engine', () => {
  test('learn what they learn on the onnx engine', async () => {
    const styles = ['awful', 'great'].map((word) =>
      Array.from({ length: 40 }, (_, line) => [`w${line % 8}`, 'was', word]),
    );
    const all = styles.flat();
    const budget = { ...TEXT_CNN.budget, mostSteps: 20, learningRate: 0.02 };
    const measure = async (on) => {
      const classifier = await trainTextCnn(on, styles, quiet, { ...TEXT_CNN, budget });
      const settings = { ...LANGUAGE_MODELS.gru, embedding: 16, hidden: 16, budget };
      const fluency = await trainLanguageModel(on, all, commonWords(all, 100), settings, quiet);
      return [
        await textCnnClassifier(on, classifier)(all),
        perplexity(await languageModel(on, fluency).surprises(all)),
      ] as const;
    };
    const tensorflow = await openEngine('tensorflow', { threads: 1 });
    const [guesses, measured] = await measure(tensorflow).finally(() => tensorflow.dispose());
    expect(guesses).toEqual(styles.flatMap((lines, style) => lines.map(() => style)));
    expect(measured).toBeCloseTo((await measure(engine))[1], 2);
  });
});

test('the weighted candidates estimate a sum over the vocabulary', () => {
  const random = new Random(2);
  let total = 0;
  for (let draw = 0; draw < 2000; draw++) {
    const { places, logWeights } = sampleCandidates([3, 150, 150, 199], 200, 40, random);
    expect(places.has(150) && places.has(199) && places.size === 40).toBe(true);
    for (const [id, place] of places) total += id * Math.exp(logWeights[place]);
  }
  expect(total / 2000 / ((199 * 200) / 2)).toBeCloseTo(1, 2);
});

test('the cache goes by key, mends a damaged file, and survives a folder that cannot be written', async () => {
  const folder = tempFolder();
  const warnings: string[] = [];
  let made = 0;
  const get = (key: string, where = folder) =>
    cached(
      where,
      'judge',
      key,
      () => Float32Array.of(++made),
      (warning) => warnings.push(warning),
    );

  expect([await get('a'), await get('a')]).toEqual([Float32Array.of(1), Float32Array.of(1)]);
  const file = join(folder, readdirSync(folder)[0]);
  const bytes = readFileSync(file);
  bytes[bytes.length - 1] ^= 1;
  writeFileSync(file, bytes);
  expect([...(await get('a')), ...(await get('a')), ...(await get('b'))]).toEqual([2, 2, 3]);
  expect(warnings).toEqual([]);
  expect([...(await get('a', file))]).toEqual([4]);
  expect(warnings).toEqual([expect.stringContaining('--cache')]);
});
