import type { Value, Values } from '../../runtime/src/decode/graph.js';
import type { Random } from '../random.js';

const sizeOf = (dims: readonly number[]): number => dims.reduce((product, size) => product * size, 1);

export function zeros(dims: readonly number[]): Value {
  return { dims, data: new Float32Array(sizeOf(dims)) };
}

/** Uniform from -limit to limit. */
export function uniform(random: Random, dims: readonly number[], limit: number): Value {
  return { dims, data: new Float32Array(sizeOf(dims)).map(() => (2 * random.next() - 1) * limit) };
}

export function glorot(random: Random, inputs: number, outputs: number): Value {
  return uniform(random, [inputs, outputs], Math.sqrt(6 / (inputs + outputs)));
}

/** `NAME.kernel` and `NAME.bias`, as `dense` reads them. */
export function denseWeights(random: Random, name: string, inputs: number, outputs: number): Values {
  return { [`${name}.kernel`]: glorot(random, inputs, outputs), [`${name}.bias`]: zeros([outputs]) };
}

/** A dense layer for the input, and `NAME.recurrent`. A GRU has 3 gates and an LSTM 4. */
export function recurrentWeights(random: Random, name: string, inputs: number, hidden: number, gates: 3 | 4): Values {
  const weights = denseWeights(random, name, inputs, gates * hidden);
  // An LSTM starts by remembering: its forget gate is the third.
  if (gates === 4) weights[`${name}.bias`].data.fill(1, 2 * hidden, 3 * hidden);
  return { ...weights, [`${name}.recurrent`]: uniform(random, [hidden, gates * hidden], 1 / Math.sqrt(hidden)) };
}

/** Zeros and 1 / (1 - rate). A tensor function is pure, so its dropout masks are inputs. */
export function dropoutMask(random: Random, dims: readonly number[], rate: number): Value {
  const data = new Float32Array(sizeOf(dims)).fill(1 / (1 - rate));
  if (rate > 0) for (let index = 0; index < data.length; index++) if (random.chance(rate)) data[index] = 0;
  return { dims, data };
}
