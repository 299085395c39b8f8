// An engine that runs tensor functions on TF.js's own CPU back end, to hold the real engines against.
import * as tf from '@tensorflow/tfjs-core';
import { afterAll, beforeAll, describe, expect } from 'vitest';
import { openEngine } from '../../train/engine/open.js';
import { toTensors } from './bundles.js';
import { describeTensorflow } from './tensorflow.js';

// This back end casts to float32 without changing the array's type.
const dataOf = (tensor) => (tensor.dtype === 'float32' ? Float32Array : Int32Array).from(tensor.dataSync());

const toValues = (tensors) =>
  Object.fromEntries(Object.entries(tensors).map(([name, it]) => [name, { dims: it.shape, data: dataOf(it) }]));

export const eager = {
  store(initial) {
    const state = { ...initial };
    return {
      read: () => ({ ...state }),
      write: (values) => void Object.assign(state, values),
      has: (name) => name in state,
      compile: (fn) => async (inputs) => {
        await tf.setBackend('cpu');
        let results;
        tf.tidy(() => {
          const { outputs, updates = {} } = fn(toTensors(state), toTensors(inputs));
          results = toValues(outputs);
          Object.assign(state, toValues(updates));
        });
        return results;
      },
    };
  },
};

/** The tensors that `fn(weights, inputs)` returns. */
export const compute = (engine, weights, fn, inputs = {}) =>
  engine.store(weights).compile((w, tensors) => ({ outputs: fn(w, tensors) }))(inputs);

/** Declares a suite once for each real engine. `engine()` gives it inside a test. */
export function describeEngines(suite) {
  const on = (name) => () => {
    let engine;
    beforeAll(async () => void (engine = await openEngine(name, { threads: 1 })));
    afterAll(() => engine.dispose());
    suite(() => engine);
  };
  describe('the onnx engine', on('onnx'));
  describeTensorflow('the tensorflow engine', on('tensorflow'));
}

/** The same names, shapes and types, and numbers that differ by less than `tolerance` (of their size, above 1). */
export function expectClose(found, wanted, tolerance) {
  expect(Object.keys(found).sort()).toEqual(Object.keys(wanted).sort());
  for (const [name, { dims, data }] of Object.entries(wanted)) {
    expect([[...found[name].dims], found[name].data.constructor.name], name).toEqual([
      [...dims],
      data.constructor.name,
    ]);
    const gap = (x, at) => Math.abs(x - found[name].data[at]) / Math.max(1, Math.abs(x));
    expect(
      data.reduce((most, x, at) => Math.max(most, gap(x, at)), 0),
      name,
    ).toBeLessThan(tolerance);
  }
}
