import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { exportBundle } from '../../export/export.js';
import { loadModel } from '../../runtime/src/node.js';
import { applyEdits } from '../../runtime/src/text/edits.js';
import { readCheckpoint } from '../../train/checkpoint/checkpoint.js';
import { locateCheckpoint } from '../../train/checkpoint/locate.js';
import { train } from '../../train/loop/train.js';
import { tempFolder, tst } from '../support/cli.js';
import { refused } from '../support/corpora.js';

const WORDS = { bad: ['awful', 'dull'], good: ['lovely', 'great'], plain: ['okay', 'usual'] };
const THINGS = 'soup staff room bread wine table music patio salad coffee'.split(' ');
const FRAMES = ['the # was @', 'our # is @', 'such @ #', 'the # for 2 was @', 'we had @ # here'];

/** Every frame with every thing and ending. The exclamations on one diagonal are held out. */
function sentences(style, heldOut) {
  return FRAMES.flatMap((frame, row) =>
    THINGS.flatMap((thing, column) =>
      ['.', '!']
        .filter((end) => (end === '!' && column % FRAMES.length === row) === heldOut)
        .flatMap((end) => WORDS[style].map((word) => `${frame.replace('#', thing).replace('@', word)} ${end}`)),
    ),
  );
}

const files = Object.keys(WORDS).flatMap((style) => [
  [`train.${style}`, sentences(style, false).join('\n')],
  [
    `dev.${style}`,
    sentences(style, false)
      .filter((_, at) => at % 7 === 0)
      .join('\n'),
  ],
  [`test.${style}`, sentences(style, true).join('\n')],
]);
const corpus = tempFolder(Object.fromEntries(files));

const SETTINGS = {
  'model.embedding': 24,
  'model.hidden': 24,
  'model.latent': 64,
  'training.batch': 32,
  'training.warmUpRate': 0.01,
  'training.warmUpShare': 0.6,
  'training.mainRate': 0.004,
  'classifier.steps': 40,
  'validation.times': 1,
};
const request = (settings = {}) => ({
  corpus,
  corpusOptions: { styles: ['bad', 'good'] },
  out: tempFolder(),
  method: 'cae',
  engine: 'onnx',
  threads: 1,
  steps: 4,
  overrides: new Map(Object.entries({ ...SETTINGS, ...settings })),
});

describe('CAE on a toy task, between two of three styles', () => {
  const run = join(tempFolder(), 'run');
  let model;
  beforeAll(async () => {
    const settings = Object.entries(SETTINGS).flatMap(([key, value]) => ['--set', `${key}=${value}`]);
    const options = '--method cae --styles bad,good --steps 400 --threads 1 --engine onnx'.split(' ');
    const { code, stderr } = await tst(['train', corpus, '--out', run, ...options, ...settings]);
    expect(code, stderr).toBe(0);
    model = await loadModel(join(run, 'model'), { threads: 1 });
  });
  afterAll(() => model?.dispose());

  it.each([
    ['bad', 'good'],
    ['good', 'bad'],
  ])('rewrites unseen sentences from %s to %s, changing only the style', async (from, to) => {
    const texts = sentences(from, true);
    const results = await model.transfer(texts, { to });
    const blank = (text, style) => text.replace(new RegExp(WORDS[style].join('|')), '@');
    const right = results.filter(({ text }, at) => blank(text, to) === blank(texts[at], from));
    expect(right.length).toBeGreaterThanOrEqual(0.9 * texts.length);
  });

  it("keeps the user's case, spacing, numbers and names", async () => {
    const text = 'The  soup for 12 was AWFUL.\r\n\nThe Zoëburger was dull. 😀 https://example.com/a?b=1';
    const result = await model.transfer(text, { to: 'good' });
    expect(result.text).toMatch(
      /^The {2}soup for 12 was (LOVELY|GREAT)\.\r\n\nThe Zoëburger was (lovely|great)\. 😀 https:\/\/example\.com\/a\?b=1$/u,
    );
    expect(applyEdits(text, result.edits)).toBe(result.text);
  });

  it.each([
    ['the cycle loss', { 'model.cycle': 0 }, ['adversarial', 'discriminator']],
    ['discriminators', { 'model.adversarial': 0 }, ['cycle']],
    ['generators', { 'model.cycle': 0, 'model.adversarial': 0 }, []],
  ])('goes on from that model without %s', async (_, ablation, losses) => {
    const events = [];
    const settings = { ...ablation, 'training.warmUpShare': 0, 'validation.times': 1 };
    const ablated = { ...request(settings), init: run, report: (event) => events.push(event) };
    await train(ablated);
    expect(Object.keys(events.findLast(({ type }) => type === 'step').losses).sort()).toEqual([
      ...losses,
      'loss',
      'reconstruction',
    ]);

    const folder = join(ablated.out, 'model');
    await exportBundle(await readCheckpoint(locateCheckpoint(ablated.out)), folder);
    const exported = await loadModel(folder, { threads: 1 });
    const { text } = await exported.transfer('the wine was dull .', { to: 'good' });
    await exported.dispose();
    // The generators do the transfer: the autoencoder alone gives its input's style back.
    expect(text).toMatch(losses.length > 0 ? /^the wine was (lovely|great) \.$/ : /^the wine was (awful|dull) \.$/);
  });
});

describe('CAE refuses', () => {
  it('more than two styles', () =>
    refused(train({ ...request(), corpusOptions: {} }), /has 3\. Train a model for each pair with --styles/));

  it('an odd batch', () => refused(train(request({ 'training.batch': 33 })), /Give an even number/));

  it('aligned examples', () => {
    const pairs = join(
      tempFolder({ 'pairs.tsv': 'bad\tgood\nthe soup was dull .\tthe soup was great .\n' }),
      'pairs.tsv',
    );
    return refused(train({ ...request(), pairs }), /--method sast/);
  });
});
