// The style classifier of train/nn/text-cnn.ts, for inference.
import { joined, Layers, rows, transposed, zeros, type Source, type Tensor } from './layers.js';

/** Every group of filters in one kernel [size, filters]. A narrower group ignores the end of the window. */
function sideBySide(kernels: readonly Tensor[], size: number): Tensor {
  const columns = kernels.map((kernel) => transposed(joined([size, kernel.dims[1]], [kernel])));
  return transposed(joined([columns.reduce((sum, { dims }) => sum + dims[0], 0), size], columns));
}

/** One matrix product over all windows, which takes a fraction of the time of a convolution for each width. */
export function classifierGraph(source: Source): Uint8Array {
  const g = new Layers('classifier', source);
  const { weights } = source;
  const embedding = weights['classifier.embedding'];
  const [words, E] = embedding.dims;
  const groups: string[] = [];
  for (let name; `${(name = `classifier.filters${groups.length}`)}.kernel` in weights;) groups.push(name);
  const part = (suffix: string): Tensor[] => groups.map((name) => weights[`${name}.${suffix}`]);
  const widest = Math.max(...part('kernel').map(({ dims }) => dims[0] / E));
  const kernel = sideBySide(part('kernel'), widest * E);

  const ids = g.unsqueeze(g.cast(g.input('tokens', 'int32', ['batch', 'length']), 'float32'), 2); // [B, S, 1]
  const extended = g.op('Pad', [ids, g.list([0, 0, 0, 0, widest, 0])]);
  const shifted = Array.from({ length: widest }, (_, shift) =>
    g.op('Slice', [extended, g.list([shift]), g.list([shift - widest]), g.list([1])]),
  );
  // Padding, whose id is 0, reads as zeros.
  const table = joined(embedding.dims, [zeros([E]), rows(embedding, 1, words)]);
  const embedded = g.embed(table, g.cast(g.op('Concat', shifted, { axis: 2 }), 'int32')); // [B, S, widest, E]
  const products = g.linear(g.reshape(embedded, [0, 0, widest * E]), kernel);
  const filters = g.sum(products, g.weight(joined([kernel.dims[1]], part('bias'))));
  const pooled = g.op('ReduceMax', [g.op('Mul', [filters, g.clip(ids, 0, 1)])], { axes: [1], keepdims: 0 });
  const logits = g.dense('classifier.output', g.op('Relu', [pooled]));
  g.output('probabilities', g.op('Softmax', [logits]), 'float32', ['batch', weights['classifier.output.bias'].dims[0]]);
  return g.build();
}
