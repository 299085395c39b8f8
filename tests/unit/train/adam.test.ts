import * as tf from '@tensorflow/tfjs-core';
import { expect, it } from 'vitest';
import { floats } from '../../../runtime/src/decode/graph.js';
import { adam } from '../../../train/nn/adam.js';
import { describeEngines } from '../../support/eager.js';

const START = [3, -2, 0.5, 1e-4];
const rateAt = (step) => 0.3 / step;

/** Algorithm 1 of Kingma and Ba, after clipping by the norm, on the sum of fourth powers and squares. */
function plainAdam(steps, clip, [beta1, beta2]) {
  const [x, m, v] = [[...START], START.map(() => 0), START.map(() => 0)];
  for (let t = 1; t <= steps; t++) {
    const gradient = x.map((value) => 4 * value ** 3 + 2 * value);
    const shrink = Math.min(1, clip / Math.hypot(...gradient));
    gradient.forEach((g, at) => {
      m[at] = beta1 * m[at] + (1 - beta1) * g * shrink;
      v[at] = beta2 * v[at] + (1 - beta2) * (g * shrink) ** 2;
      x[at] -= (rateAt(t) * (m[at] / (1 - beta1 ** t))) / (Math.sqrt(v[at] / (1 - beta2 ** t)) + 1e-8);
    });
  }
  return x;
}

function objective({ a, b, frozen }) {
  const squares = tf.square(tf.concat([a, b]));
  return { loss: tf.add(tf.sum(tf.add(tf.square(squares), squares)), tf.sum(frozen)) };
}

describeEngines((engine) => {
  const weights = { a: floats(START.slice(0, 1)), b: floats(START.slice(1)), frozen: floats([7]), unused: floats([5]) };
  const trains = (name) => name !== 'frozen';

  it.each([
    ['unclipped', 1e6, undefined],
    ['clipped', 20, undefined],
    ['with other betas', 20, [0.5, 0.9]],
  ])('takes the steps of plain Adam, %s', async (_, clip, betas) => {
    const store = engine().store(weights);
    const step = adam(store, objective, { trains, clip, betas });
    for (let t = 1; t <= 25; t++) await step({}, rateAt(t));
    const { a, b, frozen, unused } = store.read();
    expect([...a.data, ...b.data]).toEqual(plainAdam(25, clip, betas ?? [0.9, 0.999]).map((x) => expect.closeTo(x, 4)));
    expect([...frozen.data, ...unused.data]).toEqual([7, 5]);
  });

  it('reports the loss before the update, and goes on from stored moments', async () => {
    const first = engine().store(weights);
    const { loss } = await adam(first, objective, { trains, clip: 20 })({}, rateAt(1));
    expect(loss).toBeCloseTo(90 + 20 + 0.3125 + 7, 4);
    const second = engine().store(first.read());
    await adam(second, objective, { trains, clip: 20 })({}, rateAt(2));
    expect(second.read().a.data[0]).toBeCloseTo(plainAdam(2, 20, [0.9, 0.999])[0], 5);
  });
});
