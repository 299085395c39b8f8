// How weights are stored in a graph.
import type { GraphBuilder } from '../graphs/builder.js';
import type { Tensor } from '../graphs/layers.js';

/** A tensor with fewer numbers than this is not worth rounding. */
const SMALL = 2048;

export function storeFloat32(graph: GraphBuilder, { dims, data }: Tensor): string {
  return graph.constant(data, dims);
}

/**
 * 8 bits a number, with a scale for each row. ONNX Runtime multiplies them out once as it loads, and computes in
 * float32: no activation is rounded, so a sentence's result cannot depend on its batch.
 */
export function storeInt8(graph: GraphBuilder, tensor: Tensor): string {
  const { dims, data } = tensor;
  const width = dims.at(-1)!;
  if (data.length < SMALL || dims.length < 2 || width < 16) return storeFloat32(graph, tensor);
  const scales = Float32Array.from({ length: data.length / width }, (_, row) => {
    const largest = data.subarray(row * width, (row + 1) * width).reduce((most, x) => Math.max(most, Math.abs(x)), 0);
    return largest / 127 || 1;
  });
  const rounded = Int8Array.from(data, (x, at) => Math.round(x / scales[Math.floor(at / width)]));
  return graph.op('Mul', [
    graph.cast(graph.constant(rounded, dims), 'float32'),
    graph.constant(scales, dims.with(-1, 1)),
  ]);
}
