// Lets the runtime's decoders drive a model that is still in training, so that validation, generation during
// training and an exported bundle all decode by the same rules.
import { Scratch, type Graph, type Network, type Value } from '../runtime/src/decode/graph.js';
import { classifierGraph } from './classifier.js';
import { paddedWidth } from './data/batches.js';
import type { Store } from './engine/engine.js';
import type { GraphFunction, Rewriter } from './method.js';

/** Few row counts mean few compiled graphs. */
function paddedRows(rows: number): number {
  const step = rows <= 16 ? 16 : rows <= 128 ? 32 : rows <= 256 ? 64 : 128;
  return Math.ceil(rows / step) * step;
}

function graph(store: Store, { inputs, run }: GraphFunction): Graph {
  const compiled = store.compile((w, tensors) => ({ outputs: run(w, tensors) }));
  const scratch = new Scratch();
  // The encoder's outputs are fed again at each step, and are padded once.
  const last = new Map<string, { given: Value; padded: Value }>();
  return {
    async run(feeds) {
      const [rows] = feeds[inputs[0]].dims;
      const filled = Array.from({ length: paddedRows(rows) }, (_, row) => Math.min(row, rows - 1));
      const pad = (name: string): Value => {
        const given = feeds[name];
        if (rows === filled.length) return given;
        if (last.get(name)?.given !== given) last.set(name, { given, padded: scratch.take(name, given, filled) });
        return last.get(name)!.padded;
      };
      const cut = ({ dims, data }: Value): Value => ({
        dims: dims.with(0, rows),
        data: data.subarray(0, (data.length / dims[0]) * rows),
      });
      const outputs = await compiled(Object.fromEntries(inputs.map((name) => [name, pad(name)])));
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
