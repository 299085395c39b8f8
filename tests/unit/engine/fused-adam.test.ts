// The onnx engine's update in place, against Adam as tensor operations in eager TF.js.
import * as tf from '@tensorflow/tfjs-core';
import { afterAll, describe, expect, it } from 'vitest';
import { floats, ints } from '../../../runtime/src/decode/graph.js';
import { openOnnx } from '../../../train/engine/onnx.js';
import { adam } from '../../../train/nn/adam.js';
import { wordCrossEntropy } from '../../../train/nn/cross-entropy.js';
import { embed, readAt } from '../../../train/nn/layers.js';
import { uniform } from '../../../train/nn/weights.js';
import { Random } from '../../../train/random.js';
import { eager, expectClose } from '../../support/eager.js';

const random = new Random('fused');
// The table is longer than one block of the norm, and no size is a multiple of four.
const WEIGHTS = { table: uniform(random, [1401, 3], 1), bias: uniform(random, [5], 1), scale: uniform(random, [3], 1) };
const batch = (step) => ({ ids: ints([step, 1400, step, 2, 1400, 7], [2, 3]), places: ints([0, 2, 0, 1], [2, 2]) });

/** The table's gradient has every kind of addend: looked-up rows, which repeat, and its first rows as a whole. */
function objective({ table, bias, scale }, { ids, places }) {
  const memory = tf.mul(embed(table, ids), scale);
  // This scatter is needed inside the graph.
  const first = embed(tf.reshape(memory, [6, 3]), places);
  const features = tf.add(readAt(memory, places), first);
  return { loss: tf.sum(wordCrossEntropy(features, tf.slice(table, [0, 0], [5, -1]), bias, places)) };
}

/** Two optimisers that share a weight take turns. */
async function train(store, onStep = () => {}) {
  const steps = [() => true, (name) => name !== 'bias'].map((trains) => adam(store, objective, { trains, clip: 1 }));
  for (const [step, which] of [0, 0, 1, 0, 1, 1].entries()) {
    await steps[which](batch(step), 0.05);
    onStep();
  }
  return store.read();
}

describe.each([1, 2])('on %s threads', (threads) => {
  const engine = openOnnx({ threads });
  afterAll(() => engine.dispose());

  it('gives the same weights and moments', async () => {
    expectClose(await train(engine.store(WEIGHTS)), await train(eager.store(WEIGHTS)), 1e-5);
  });

  it('changes neither the arrays that it was given nor those that were read', async () => {
    const store = engine.store(WEIGHTS);
    const pairs = [[WEIGHTS, structuredClone(WEIGHTS)]];
    await train(store, () => pairs.push([store.read(), structuredClone(store.read())]));
    for (const [kept, copy] of pairs) expect(kept.scale.data).toEqual(copy.scale.data);
    expect(new Set(pairs.map(([{ scale }]) => scale.data[0])).size).toBe(pairs.length);
  });

  it('goes on from a weight that was written between steps, and lets a broken gradient show', async () => {
    const store = engine.store({ x: floats([1]) });
    const step = adam(store, ({ x }) => ({ loss: tf.sum(tf.sqrt(x)) }), { trains: () => true, clip: 9 });
    await step({}, 0.1);
    store.write({ x: floats([9]) });
    await step({}, 0.1);
    expect(store.read().x.data[0]).toBeCloseTo(8.913, 2);
    store.write({ x: floats([-1]) });
    await step({}, 0.1);
    expect(store.read().x.data[0]).toBeNaN();
  });
});
