// Lets the runtime's decoders drive a model that is still in training, so that validation, generation during
// training and an exported bundle all decode by the same rules.
import { takeRows, type Graph, type Network, type Value } from '../runtime/src/decode/graph.js';
import { classifierGraph } from './classifier.js';
import { paddedWidth } from './data/batches.js';
import type { Store } from './engine/engine.js';
import type { GraphFunction, Rewriter } from './method.js';

/** Few row counts mean few compiled graphs. */
function paddedRows(rows: number): number {
  const step = rows <= 16 ? 16 : rows <= 64 ? 32 : rows <= 256 ? 64 : 128;
  return Math.ceil(rows / step) * step;
}

function graph(store: Store, { inputs, run }: GraphFunction): Graph {
  const compiled = store.compile((w, tensors) => ({ outputs: run(w, tensors) }));
  // The encoder's outputs are fed again at each step, and are padded once.
  const paddedValues = new WeakMap<object, Value>();
  return {
    async run(feeds) {
      const [rows] = feeds[inputs[0]].dims;
      const filled = Array.from({ length: paddedRows(rows) }, (_, row) => Math.min(row, rows - 1));
      const pad = (value: Value): Value => {
        if (!paddedValues.has(value)) paddedValues.set(value, rows === filled.length ? value : takeRows(value, filled));
        return paddedValues.get(value)!;
      };
      const cut = ({ dims, data }: Value): Value => ({
        dims: dims.with(0, rows),
        data: data.subarray(0, (data.length / dims[0]) * rows),
      });
      const outputs = await compiled(Object.fromEntries(inputs.map((name) => [name, pad(feeds[name])])));
      return Object.fromEntries(Object.entries(outputs).map(([name, value]) => [name, cut(value)]));
    },
  };
}

export function storeNetwork(store: Store, { copy, encoder, generator, decoder, words }: Rewriter): Network {
  return {
    copy,
    width: paddedWidth,
    encoder: graph(store, encoder),
    generator: generator && graph(store, generator),
    decoder: graph(store, decoder),
    words: graph(store, words),
    classifier: graph(store, classifierGraph),
  };
}
