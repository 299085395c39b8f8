// The gradients that are written out by hand, against finite differences.
import * as tf from '@tensorflow/tfjs-core';
import { describe, expect, it } from 'vitest';
import { gradients } from '../../../train/nn/adam.js';
import { binaryCrossEntropy, crossEntropy, wordCrossEntropy } from '../../../train/nn/cross-entropy.js';
import { embed, stopGradient } from '../../../train/nn/layers.js';
import { gru, gruCell, lstm, lstmCell, skipPadding } from '../../../train/nn/recurrent.js';
import { uniform } from '../../../train/nn/weights.js';
import { Random } from '../../../train/random.js';
import '../../../train/engine/trace.js';
import { compute, eager, expectClose } from '../../support/eager.js';
import { softmax } from './reference.js';

const ids = (values) => tf.tensor(values, undefined, 'int32');
const GRU = { xs: [4, 2, 9], initial: [2, 3], recurrent: [3, 9] };
const LSTM = { xs: [4, 2, 12], initial: [2, 3], recurrent: [3, 12] };

function drawn(shapes) {
  const random = new Random('inputs');
  return Object.fromEntries(Object.entries(shapes).map(([name, dims]) => [name, uniform(random, dims, 1)]));
}

describe('the gradient', () => {
  it.each([
    ['a GRU', GRU, (w) => gru(w.xs, w.initial, w.recurrent)],
    ['a GRU that reads backwards', GRU, (w) => gru(w.xs, w.initial, w.recurrent, true)],
    [
      'a GRU that skips padding',
      GRU,
      (w) => gru(skipPadding(w.xs, tf.tensor([1, 1, 1, 1, 1, 0, 1, 0], [4, 2])), w.initial, w.recurrent, true),
    ],
    ['an LSTM', LSTM, (w) => lstm(w.xs, w.initial, w.recurrent)],
    [
      'the cross-entropy',
      { logits: [2, 2, 5] },
      (w) =>
        crossEntropy(
          w.logits,
          ids([
            [0, 4],
            [4, 2],
          ]),
        ),
    ],
    [
      'the cross-entropy of words',
      { x: [2, 2, 3], table: [5, 3], bias: [5] },
      (w) =>
        wordCrossEntropy(
          w.x,
          w.table,
          w.bias,
          ids([
            [1, 4],
            [4, 4],
          ]),
        ),
    ],
    ['the binary cross-entropy', { logits: [4] }, (w) => binaryCrossEntropy(w.logits, tf.tensor([0, 1, 1, 0]))],
    [
      'an embedding with repeated words',
      { table: [4, 3] },
      (w) =>
        embed(
          w.table,
          ids([
            [1, 3],
            [3, 3],
          ]),
        ),
    ],
  ])('of %s matches finite differences', async (_, shapes, layer) => {
    const values = drawn(shapes);
    // Uneven weights, so that every output has a gradient of its own.
    const loss = (w) => {
      const y = layer(w);
      return { loss: tf.sum(tf.mul(y, tf.tensor(uniform(new Random('outputs'), y.shape, 1).data, y.shape))) };
    };
    const step = 0.01;
    const differences = {};
    for (const [name, { dims, data }] of Object.entries(values)) {
      differences[name] = { dims, data: new Float32Array(data.length) };
      for (const at of data.keys()) {
        const moved = async (by) =>
          (await compute(eager, { ...values, [name]: { dims, data: data.with(at, data[at] + by) } }, loss)).loss
            .data[0];
        differences[name].data[at] = ((await moved(step)) - (await moved(-step))) / (2 * step);
      }
    }
    expectClose(
      await compute(eager, values, (w) => gradients(w, Object.keys(values), () => loss(w)).grads),
      differences,
      3e-4,
    );
  });

  it('stops where it is told to', async () => {
    const values = drawn({ x: [3] });
    const loss = (w) => ({ loss: tf.sum(tf.mul(w.x, stopGradient(w.x))) });
    expectClose(await compute(eager, values, (w) => gradients(w, ['x'], () => loss(w)).grads), values, 1e-6);
  });
});

describe('the values', () => {
  it('of a GRU and an LSTM are those of their cells, step by step', async () => {
    const unrolled = (cell) => (w) => {
      let state = [w.initial, tf.zerosLike(w.initial)];
      return { y: tf.stack(tf.unstack(w.xs).map((x) => (state = cell(x, ...state, w.recurrent))[0])) };
    };
    for (const [shapes, layer, cell] of [
      [GRU, gru, (x, state, unused, recurrent) => [gruCell(x, state, recurrent), unused]],
      [LSTM, lstm, lstmCell],
    ]) {
      const whole = await compute(eager, drawn(shapes), (w) => ({ y: layer(w.xs, w.initial, w.recurrent) }));
      expectClose(whole, await compute(eager, drawn(shapes), unrolled(cell)), 1e-6);
    }
  });

  it('of the cross-entropies hold for large logits', async () => {
    const { many, two } = await compute(eager, {}, () => ({
      many: crossEntropy(tf.tensor([[1000, 1001, 990]]), ids([2])),
      two: binaryCrossEntropy(tf.tensor([200, -200, 200, 0]), tf.tensor([0, 0, 1, 1])),
    }));
    expect(many.data[0]).toBeCloseTo(-Math.log(softmax([1000, 1001, 990])[2]), 4);
    expect([...two.data]).toEqual([200, 0, 0, Math.LN2].map((x) => expect.closeTo(x, 5)));
  });
});
