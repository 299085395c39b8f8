import { availableParallelism } from 'node:os';
import ort from 'onnxruntime-node';
import type { Value, Values } from '../../runtime/src/decode/graph.js';
import type { Compiled, Engine, Store } from './engine.js';
import { fusedAdam, type Term } from './fused-adam.js';
import { PREFIX, trace, type Traceable } from './trace.js';

/** How many batch shapes one function keeps compiled. The one that was used longest ago makes room. */
export const SHAPES_KEPT = 64;

function feed({ data, dims }: Value): ort.Tensor {
  return data instanceof Int32Array ? new ort.Tensor('int32', data, dims) : new ort.Tensor('float32', data, dims);
}

/** The values whose names start with `prefix`, without it. */
function under(prefix: string, values: Values): Values {
  const entries = Object.entries(values).filter(([name]) => name.startsWith(prefix));
  return Object.fromEntries(entries.map(([name, value]) => [name.slice(prefix.length), value]));
}

function gradientsIn(results: Values): Map<string, Term[]> {
  const gradients = new Map<string, Term[]>();
  for (const [key, rows] of Object.entries(under(PREFIX.rows, results))) {
    const name = key.slice(key.indexOf(':') + 1);
    gradients.set(name, [...(gradients.get(name) ?? []), { rows, ids: results[PREFIX.ids + key] }]);
  }
  return gradients;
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

  /** The result has the graph's own names. */
  function compile(state: Values, fn: Traceable): Compiled {
    const cache = new Map<string, ort.InferenceSession>();
    caches.push(cache);

    async function sessionFor(inputs: Values): Promise<ort.InferenceSession> {
      const shapes = Object.entries(inputs).map(([name, { dims }]) => `${name}[${dims.join()}]`);
      const key = shapes.sort().join();
      const session =
        cache.get(key) ?? (await ort.InferenceSession.create(trace(fn, state, inputs, threads === 1), options));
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
      const results = Object.entries(await session.run(feeds));
      return Object.fromEntries(results.map(([name, { dims, data }]) => [name, { dims, data: data as Value['data'] }]));
    };
  }

  function store(initial: Values): Store {
    const state = { ...initial };
    /** The arrays that an optimiser changes in place. */
    const live = new WeakSet<object>();
    const settled = (value: Value): Value => (live.has(value.data) ? { ...value, data: value.data.slice() } : value);
    return {
      read: () => Object.fromEntries(Object.entries(state).map(([name, value]) => [name, settled(value)])),
      write: (values) => void Object.assign(state, values),
      has: (name) => Object.hasOwn(state, name),
      compile(fn) {
        const run = compile(state, fn);
        return async (inputs) => {
          const results = await run(inputs);
          Object.assign(state, under(PREFIX.update, results));
          return under(PREFIX.output, results);
        };
      },
      compileAdam(fn, rule) {
        const run = compile(state, (w, inputs) => {
          const { losses, grads } = fn(w, inputs);
          return { outputs: losses, grads };
        });
        const update = fusedAdam(state, live, rule);
        return async (inputs, learningRate) => {
          const results = await run(inputs);
          update(gradientsIn(results), learningRate);
          return under(PREFIX.output, results);
        };
      },
    };
  }

  return {
    name: 'onnx',
    device: 'cpu',
    store,
    async dispose(): Promise<void> {
      for (const cache of caches.splice(0)) {
        for (const session of cache.values()) await session.release();
        cache.clear();
      }
    },
  };
}
