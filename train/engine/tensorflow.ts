import { setImmediate as nextTurn } from 'node:timers/promises';
import * as tf from '@tensorflow/tfjs-core';
import type { Value, Values } from '../../runtime/src/decode/graph.js';
import type { Engine, Store, Tensors } from './engine.js';
import { loadBackend, onTensorflow } from './tensorflow-backend.js';

export { tensorflowSeesGpu } from './tensorflow-probe.js';

function mapValues<From, To>(record: Record<string, From>, convert: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, convert(value)]));
}

// libtensorflow shares an array's memory and reads it late, so it gets a copy that the caller cannot reuse.
const upload = ({ data, dims }: Value): tf.Tensor =>
  tf.tensor(data.slice(), [...dims], data instanceof Int32Array ? 'int32' : 'float32');

const download = (tensor: tf.Tensor): Value => ({ dims: tensor.shape, data: tensor.dataSync() as Value['data'] });

function openStore(state: Map<string, tf.Tensor>): Store {
  function replace(tensors: Tensors): void {
    // A clone shares the memory but is freed apart, and one tensor may be stored under several names.
    const kept = mapValues(tensors, (tensor) => tf.keep(tf.clone(tensor)));
    for (const [name, tensor] of Object.entries(kept)) {
      state.get(name)?.dispose();
      state.set(name, tensor);
    }
  }

  return {
    read: () => mapValues(Object.fromEntries(state), download),
    write: (values) => onTensorflow(() => tf.tidy(() => replace(mapValues(values, upload)))),
    has: (name) => state.has(name),
    compile: (fn) => async (inputs) => {
      let results: Values = {};
      onTensorflow(() =>
        tf.tidy(() => {
          const { outputs, updates = {} } = fn(Object.fromEntries(state), mapValues(inputs, upload));
          results = mapValues(outputs, download);
          replace(updates);
        }),
      );
      // Signals and timers wait for a turn of the event loop, which a training loop would otherwise never give.
      await nextTurn();
      return results;
    },
  };
}

/** Runs tensor functions eagerly on libtensorflow. Only a call's inputs and outputs leave the device. */
export async function openTensorflow({ threads }: { threads?: number } = {}): Promise<Engine> {
  const backend = loadBackend(threads);
  const states: Map<string, tf.Tensor>[] = [];
  return {
    name: 'tensorflow',
    device: backend.isUsingGpuDevice ? 'cuda' : 'cpu',
    store(initial: Values): Store {
      const state = new Map<string, tf.Tensor>();
      states.push(state);
      const store = openStore(state);
      store.write(initial);
      return store;
    },
    async dispose(): Promise<void> {
      for (const state of states.splice(0)) {
        tf.dispose([...state.values()]);
        state.clear();
      }
    },
  };
}
