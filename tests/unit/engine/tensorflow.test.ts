import * as tf from '@tensorflow/tfjs-core';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { floats } from '../../../runtime/src/decode/graph.js';
import { openEngine } from '../../../train/engine/open.js';
import { hasGpuDriver } from '../../../train/engine/tensorflow-install.js';
import { adam } from '../../../train/nn/adam.js';
import { describeTensorflow } from '../../support/tensorflow.js';

/** Fits y = 2a - 3b, and returns the losses on the way and the weights at the end. */
async function fitLine(engine, steps) {
  const store = engine.store({ slope: floats([0, 0], [2, 1]) });
  const objective = (w, { x, y }) => ({ loss: tf.mean(tf.square(tf.sub(tf.matMul(x, w.slope), y))) });
  const step = adam(store, objective, { trains: () => true, clip: 5 });
  const batch = { x: floats([1, 0, 0, 1, 1, 1], [3, 2]), y: floats([2, -3, -1], [3, 1]) };
  const losses = [];
  while (losses.length < steps) losses.push((await step(batch, 0.2)).loss);
  return { losses, slope: [...store.read().slope.data] };
}

describeTensorflow('the tensorflow engine', () => {
  let engine;
  beforeEach(async () => {
    engine = await openEngine('tensorflow', { threads: 1 });
  });
  afterEach(() => engine.dispose());

  it('runs its functions on libtensorflow', async () => {
    const run = engine.store({}).compile((_, { x }) => {
      expect(tf.backend()).toHaveProperty('binding.TF_Version', expect.stringMatching(/^2\./));
      return { outputs: { y: tf.matMul(x, x) } };
    });
    expect([...(await run({ x: floats([1, 2, 3, 4], [2, 2]) })).y.data]).toEqual([7, 10, 15, 22]);
  });

  it('learns as the onnx engine does, in one process with it', async () => {
    const onnx = await openEngine('onnx', { threads: 1 });
    const [traced, eager] = await Promise.all([fitLine(onnx, 120), fitLine(engine, 120)]);
    await onnx.dispose();
    expect(eager.losses[0]).toBeCloseTo(14 / 3, 5);
    eager.losses.forEach((loss, step) => expect(loss).toBeCloseTo(traced.losses[step], 4));
    expect(eager.slope).toEqual([expect.closeTo(2, 1), expect.closeTo(-3, 1)]);
  });

  it('gives snapshots, and does not share the arrays that it is given', async () => {
    const given = floats([1, 2], [2]);
    const store = engine.store({ w: given });
    given.data.fill(9);
    const before = store.read();
    await store.compile(({ w }) => ({ outputs: {}, updates: { w: tf.add(w, 1) } }))({});
    expect([...before.w.data]).toEqual([1, 2]);
    expect([...store.read().w.data]).toEqual([2, 3]);
  });

  it('frees every tensor, also after a function that throws', async () => {
    const before = tf.engine().state.numTensors;
    await fitLine(engine, 5);
    const failing = engine.store({}).compile((_, { x }) => ({ outputs: { y: tf.matMul(x, tf.square(x)) } }));
    await expect(failing({ x: floats([1, 2], [1, 2]) })).rejects.toThrow(/size-incompatible/);
    await engine.dispose();
    expect(tf.engine().state.numTensors).toBe(before);
  });

  it.skipIf(hasGpuDriver())('is passed over by auto where there is no GPU', async () => {
    expect(engine.device).toBe('cpu');
    expect((await openEngine('auto')).name).toBe('onnx');
  });
});
