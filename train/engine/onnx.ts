import { availableParallelism } from 'node:os';
import ort from 'onnxruntime-node';
import type { Value, Values } from '../../runtime/src/decode/graph.js';
import type { Compiled, Engine, Store, TensorFunction } from './engine.js';
import { PREFIX, trace } from './trace.js';

/** How many batch shapes one function keeps compiled. The one that was used longest ago makes room. */
export const SHAPES_KEPT = 48;

function feed({ data, dims }: Value): ort.Tensor {
  return data instanceof Int32Array ? new ort.Tensor('int32', data, dims) : new ort.Tensor('float32', data, dims);
}

/** Traces each tensor function once for each batch shape, and runs the graph with onnxruntime-node. */
export function openOnnx({ threads = Math.min(availableParallelism(), 8) }: { threads?: number } = {}): Engine {
  const caches: Map<string, ort.InferenceSession>[] = [];
  const options: ort.InferenceSession.SessionOptions = {
    intraOpNumThreads: threads,
    logSeverityLevel: 3,
    // A planned block for each session doubles the memory that its arena holds, and is no faster.
    enableMemPattern: false,
    // Each session has its own threads, which would otherwise spin while the next session works.
    extra: { session: { force_spinning_stop: '1', set_denormal_as_zero: '1' } },
  };

  function compile(state: Values, fn: TensorFunction): Compiled {
    const cache = new Map<string, ort.InferenceSession>();
    caches.push(cache);

    async function sessionFor(inputs: Values): Promise<ort.InferenceSession> {
      const shapes = Object.entries(inputs).map(([name, { dims }]) => `${name}[${dims.join()}]`);
      const key = shapes.sort().join();
      const session = cache.get(key) ?? (await ort.InferenceSession.create(trace(fn, state, inputs), options));
      cache.delete(key);
      cache.set(key, session);
      if (cache.size > SHAPES_KEPT) {
        const [[oldestKey, oldest]] = cache;
        cache.delete(oldestKey);
        await oldest.release();
      }
      return session;
    }

    return async (inputs) => {
      const session = await sessionFor(inputs);
      const feeds: Record<string, ort.Tensor> = {};
      for (const name of session.inputNames) {
        const isState = name.startsWith(PREFIX.state);
        feeds[name] = feed(isState ? state[name.slice(PREFIX.state.length)] : inputs[name.slice(PREFIX.input.length)]);
      }
      const outputs: Values = {};
      for (const [name, { dims, data }] of Object.entries(await session.run(feeds))) {
        const value = { dims, data: data as Value['data'] };
        if (name.startsWith(PREFIX.update)) state[name.slice(PREFIX.update.length)] = value;
        else outputs[name.slice(PREFIX.output.length)] = value;
      }
      return outputs;
    };
  }

  return {
    name: 'onnx',
    device: 'cpu',
    store(initial: Values): Store {
      const state = { ...initial };
      return {
        read: () => ({ ...state }),
        write: (values) => void Object.assign(state, values),
        has: (name) => Object.hasOwn(state, name),
        compile: (fn) => compile(state, fn),
      };
    },
    async dispose(): Promise<void> {
      for (const cache of caches.splice(0)) {
        for (const session of cache.values()) await session.release();
        cache.clear();
      }
    },
  };
}
