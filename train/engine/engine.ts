import type * as tf from '@tensorflow/tfjs-core';
import type { Values } from '../../runtime/src/decode/graph.js';

export type Tensors = Record<string, tf.Tensor>;

/**
 * A pure function of a store's tensors and a batch. It may depend on shapes but never read a tensor's values.
 * `updates` replace the store's tensors of the same names.
 */
export type TensorFunction = (state: Tensors, inputs: Tensors) => { outputs: Tensors; updates?: Tensors };

export type Compiled = (inputs: Values) => Promise<Values>;

/** Named tensors (weights, the optimiser's moments) that stay wherever the engine computes. */
export interface Store {
  /** The arrays are never changed afterwards, so a result is a snapshot. */
  read(): Values;
  /** Adds or replaces tensors. */
  write(values: Values): void;
  has(name: string): boolean;
  compile(fn: TensorFunction): Compiled;
}

export type EngineName = 'onnx' | 'tensorflow';

export interface Engine {
  readonly name: EngineName;
  readonly device: 'cpu' | 'cuda';
  store(initial: Values): Store;
  /** Frees every store and compiled function. */
  dispose(): Promise<void>;
}
