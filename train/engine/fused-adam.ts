// Adam for weights that are arrays in this process. It changes them in place, so that a step copies only its gradient
// out of ONNX Runtime, and of an embedding's gradient only the rows that the batch read.
import { floats, type Value, type Values } from '../../runtime/src/decode/graph.js';
import { adamKernel } from './adam-kernel.js';
import type { AdamRule } from './engine.js';

/** A moment smaller than this counts as 0. */
const TINY = 1e-30;
/** Squares are summed in float32 only over this many bytes at a time. */
const BLOCK = 16_384;

/** One term of a gradient: rows to add at the places `ids`, or without them from the start. */
export interface Term {
  rows: Value;
  ids?: Value;
}

function accumulate(sum: Float32Array, { rows: { data }, ids }: Term): void {
  const places = ids?.data ?? Int32Array.of(0);
  const width = data.length / places.length;
  for (let row = 0, from = 0; row < places.length; row++) {
    for (let to = places[row] * width, end = from + width; from < end; from++, to++) sum[to] += data[from];
  }
}

/** `live` is told of the arrays in `state` that later steps will change. */
export function fusedAdam(
  state: Values,
  live: WeakSet<object>,
  { slots, clip, betas: [beta1, beta2], epsilon }: AdamRule,
): (gradients: Map<string, Term[]>, learningRate: number) => void {
  // Each weight is followed by its mean, its square and its gradient.
  let size = 0;
  const places = new Map(
    Object.keys(slots).map((name) => {
      const { length } = state[name].data;
      const [at, bytes] = [size, 16 * Math.max(1, Math.ceil(length / 4))];
      size += 4 * bytes;
      return [name, { at, bytes, length }];
    }),
  );
  const kernel = adamKernel(size);
  const array = (name: string, index: number): Float32Array => {
    const { at, bytes, length } = places.get(name)!;
    return new Float32Array(kernel.memory, at + index * bytes, length);
  };

  /** Fetches a weight and its moments, unless this optimiser was the last to write them. */
  function adopt(name: string): void {
    [name, slots[name].mean, slots[name].square].forEach((key, index) => {
      if (state[key].data.buffer === kernel.memory) return;
      const data = array(name, index);
      data.set(state[key].data);
      live.add(data);
      state[key] = { dims: state[key].dims, data };
    });
  }

  return (gradients, learningRate) => {
    let squares = 0;
    for (const [name, terms] of gradients) {
      const sum = array(name, 3);
      // The sum starts at zero, so one term can be copied.
      const copied = terms.find(({ ids }) => !ids);
      if (copied) sum.set(copied.rows.data);
      for (const term of terms) if (term !== copied) accumulate(sum, term);
      const end = sum.byteOffset + places.get(name)!.bytes;
      for (let at = sum.byteOffset; at < end; at += BLOCK) squares += kernel.squares(at, Math.min(end, at + BLOCK));
    }
    const shrink = clip / Math.max(Math.sqrt(squares), clip);

    for (const name of gradients.keys()) {
      adopt(name);
      const steps = state[slots[name].steps].data[0] + 1;
      state[slots[name].steps] = floats([steps], []);
      const total = (beta: number): number => (1 - beta ** steps) / (1 - beta);
      const root = Math.sqrt(total(beta2));
      const { at, bytes } = places.get(name)!;
      kernel.update(at, at + bytes, shrink, beta1, beta2, root * epsilon, (learningRate * root) / total(beta1), TINY);
    }
  };
}
