// Each of SAST's losses, and its gradient, against plain arithmetic.
import { describe, expect, it } from 'vitest';
import { UNKNOWN } from '../../../runtime/src/text/vocabulary.js';
import { classifierWeights } from '../../../train/classifier.js';
import { gradients } from '../../../train/nn/adam.js';
import { Random } from '../../../train/random.js';
import { exampleFeeds, origins } from '../../../train/sast/examples.js';
import { fullLoss, reconstructionLoss } from '../../../train/sast/losses.js';
import { sastWeights } from '../../../train/sast/model.js';
import { tinyConfig } from '../../support/bundles.js';
import { compute, eager } from '../../support/eager.js';
import { reference, softmax, sum } from './reference.js';

const SIZE = { words: 16, styles: 3, tags: 5 };
const tagger = { size: SIZE.tags, tag: (tokens) => Array.from(tokens, (token) => 1 + (token % 4)) };
const labelOf = ({ output }, step) => tagger.tag(output)[step] ?? 0;

/** `kept` is the source position that is copied next, and `cursors` the first that has not been passed. */
const EXAMPLES = [
  // A word is replaced by two.
  { source: [3, 4, 5], output: [3, 6, 7, 5], target: 1, kept: [0, 2, 2, 2, 3], cursors: [0, 1, 1, 1, 3] },
  // A long jump, to a word that can only be copied.
  { source: [3, 4, 5, 6, 7, 8, 9, 10, 11, 15], output: [15], target: 2, kept: [9, 10], cursors: [0, 10] },
  // Words are added at both ends. The first two cannot be written.
  { source: [8], output: [UNKNOWN, 14, 8, 9], target: 0, kept: [0, 0, 0, 1, 1], cursors: [0, 0, 0, 1, 1] },
];
const BACK = EXAMPLES.map(({ source, output, target }) => ({
  source: output,
  output: source,
  target: (target + 1) % 3,
}));

function tiny(kind, set = {}) {
  const sizes = { 'model.embedding': 4, 'model.hidden': 3, 'model.writable': 12, 'model.dropout': 0 };
  const config = tinyConfig(kind, { ...sizes, 'classifier.embedding': 3, 'classifier.filters': 4, ...set });
  const random = new Random(kind);
  const weights = { ...classifierWeights(config.classifier, SIZE, random), ...sastWeights(config.model, SIZE, random) };
  for (const { data } of Object.values(weights)) data.set(data.map((x) => x + random.next() - 0.5));
  const feeds = (examples, width?) => exampleFeeds(examples, { settings: config.model, tagger, random, width });
  return { settings: config.model, weights, feeds };
}

function tokenMean(model, examples, of) {
  const terms = examples.flatMap((example, row) =>
    model.steps(example).map((step, at) => ({ weight: example.weight ?? 1, value: of(step, example, at, row) })),
  );
  return sum(terms.map(({ weight, value }) => weight * value)) / sum(terms.map(({ weight }) => weight));
}

const wordLoss = (model, examples) =>
  tokenMean(model, examples, ({ logits, word }) => -Math.log(softmax(logits)[word]));
const tagLoss = (model, examples) =>
  tokenMean(model, examples, ({ labels }, example, at) => -Math.log(labels[labelOf(example, at)]));

const editLoss = (model, examples) =>
  tokenMean(model, examples, ({ attention, write, logits, word }, { source, output, kept }, at) => {
    if (source[kept[at]] === output[at]) return -Math.log(attention[kept[at]] * (1 - write));
    const chance = word === UNKNOWN || word >= logits.length ? 1 : softmax(logits)[word];
    return -Math.log(attention[kept[at]] * write * chance);
  });

/** Equation 12 and its terms. The rewards come from `rewarding`, as no gradient flows through them. */
function paperLosses(model, rewarding, { temperature, discrimination, backTranslation, consistency }) {
  const back = wordLoss(model, BACK) + tagLoss(model, BACK);
  const soft = (example) => model.steps(example).map(({ logits }) => softmax(logits.map((x) => x / temperature)));
  const dis = sum(EXAMPLES.map((it) => -Math.log(model.discriminate(soft(it))[it.target]))) / EXAMPLES.length;
  const rewards = EXAMPLES.map((it) => rewarding.steps(it).map(({ labels }, at) => Math.log(labels[labelOf(it, at)])));
  const cons = tokenMean(
    model,
    EXAMPLES,
    ({ logits, word }, _, at, row) => -rewards[row][at] * Math.log(softmax(logits)[word]),
  );
  return { back, dis, cons, loss: discrimination * dis + backTranslation * back + consistency * cons };
}

async function scalars(weights, fn, inputs) {
  const outputs = await compute(eager, weights, fn, inputs);
  return Object.fromEntries(Object.entries(outputs).map(([name, { data }]) => [name, data[0]]));
}

const near = (values) => Object.fromEntries(Object.entries(values).map(([name, x]) => [name, expect.closeTo(x, 4)]));

/** Each weight's gradient, along a random direction, against the central difference of `plain` in double precision. */
async function expectGradients(weights, objective, inputs, plain) {
  const names = Object.keys(weights).filter((name) => !name.startsWith('classifier'));
  const grads = await compute(
    eager,
    weights,
    (w, batch) => gradients(w, names, () => objective(w, batch)).grads,
    inputs,
  );
  const random = new Random('directions');
  for (const name of names) {
    const { dims, data } = weights[name];
    const direction = Array.from(data, () => random.next() - 0.5);
    const moved = (by) =>
      plain({ ...weights, [name]: { dims, data: Float64Array.from(data, (x, at) => x + by * direction[at]) } });
    const slope = (moved(1e-6) - moved(-1e-6)) / 2e-6;
    expect(Math.abs(slope), name).toBeGreaterThan(1e-6);
    const found = sum(direction.map((x, at) => x * grads[name].data[at]));
    expect(Math.abs(found - slope), name).toBeLessThan(1e-6 + 1e-3 * Math.abs(slope));
  }
}

describe.each(['sast-paper', 'sast-small'])('%s', (kind) => {
  const { settings, weights, feeds } = tiny(kind);
  const model = reference(weights, settings);

  /** The two batches as one set of inputs, and equation 12 over it. */
  const both = Object.fromEntries([
    ...Object.entries(feeds(EXAMPLES)).map(([name, value]) => [`to ${name}`, value]),
    ...Object.entries(feeds(BACK)),
  ]);
  const full = (chosen) => (w, inputs) => {
    const forth = Object.entries(inputs).flatMap(([name, it]) => (name.startsWith('to ') ? [[name.slice(3), it]] : []));
    return fullLoss(w, Object.fromEntries(forth), inputs, chosen);
  };

  it.each([12, 24])('reconstructs words and labels (equation 6), padded to %i', async (width) => {
    const [words, tags] = [wordLoss(model, EXAMPLES), tagLoss(model, EXAMPLES)];
    expect(await scalars(weights, reconstructionLoss, feeds(EXAMPLES, width))).toEqual(
      near({ words, tags, loss: words + tags }),
    );
  });

  it("sums the three losses with the paper's weights (equations 7 to 12)", async () => {
    const paper = { temperature: 0.5, discrimination: 0.1, backTranslation: 1, consistency: 0.005 };
    if (kind === 'sast-paper') expect(settings).toMatchObject(paper);
    expect(await scalars(weights, full({ ...settings, ...paper }), both)).toEqual(
      near(paperLosses(model, model, paper)),
    );
  });

  it.each([
    ['discrimination', 'dis'],
    ['backTranslation', 'back'],
    ['consistency', 'cons'],
  ])('leaves out %s at a weight of 0', async (setting, term) => {
    const without = { ...settings, [setting]: 0 };
    const terms = paperLosses(model, model, without);
    delete terms[term];
    expect(await scalars(weights, full(without), both)).toEqual(near(terms));
  });

  it('has the gradient of that sum, with the rewards held fixed', async () => {
    // At the paper's weights a wrong gradient of the two small terms would hide in the tolerance.
    const even = { ...settings, discrimination: 3, consistency: 1 };
    await expectGradients(
      weights,
      full(even),
      both,
      (moved) => paperLosses(reference(moved, settings), model, even).loss,
    );
  });
});

describe('the copy gate', () => {
  const { settings, weights, feeds } = tiny('sast-fast');
  const examples = EXAMPLES.map((example, at) => ({ ...example, weight: [1, 0.5, 2][at] }));
  const model = reference(weights, settings);

  it.each([12, 24])('costs the pointer, the gate and the written words, padded to %i', async (width) => {
    const found = await scalars(weights, reconstructionLoss, feeds(examples, width));
    expect(found).toMatchObject(near({ words: editLoss(model, examples), tags: tagLoss(model, examples) }));
    expect(found.loss).toBeGreaterThan(found.words);
  });

  it('has the gradient of its loss', async () => {
    const { loss, words, tags } = await scalars(weights, reconstructionLoss, feeds(examples));
    await expectGradients(weights, reconstructionLoss, feeds(examples), (moved) => {
      const other = reference(moved, settings);
      return editLoss(other, examples) + ((loss - words) / tags) * tagLoss(other, examples);
    });
  });

  it('copies a longest common subsequence', () => {
    expect(origins([3, 4, 5, 6], [6, 3, 9, 5, 6])).toEqual([-1, 0, -1, 2, 3]);
    expect(origins([3, 4], [5])).toEqual([-1]);
  });
});
