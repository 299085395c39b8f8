import type * as tf from '@tensorflow/tfjs-core';
import type { Values } from '../../runtime/src/decode/graph.js';

export type Tensors = Record<string, tf.Tensor>;

/**
 * A pure function of a store's tensors and a batch. It may depend on shapes but never read a tensor's values.
 * `updates` replace the store's tensors of the same names.
 */
export type TensorFunction = (state: Tensors, inputs: Tensors) => { outputs: Tensors; updates?: Tensors };

export type Compiled = (inputs: Values) => Promise<Values>;

/** The losses of a batch, and their gradient for each weight that is to change. */
export type GradientFunction = (state: Tensors, inputs: Tensors) => { losses: Tensors; grads: Tensors };

/** The settings of train/nn/adam.ts, which says how the moments are kept. */
export interface AdamRule {
  /** For each weight that may change, the names of its moments and its count of steps in the store. */
  slots: Record<string, { mean: string; square: string; steps: string }>;
  clip: number;
  betas: readonly [number, number];
  epsilon: number;
}

/** Updates the store, and resolves to the losses before the update. */
export type CompiledStep = (inputs: Values, learningRate: number) => Promise<Values>;

/** Named tensors (weights, the optimiser's moments) that stay wherever the engine computes. */
export interface Store {
  /** The arrays are never changed afterwards, so a result is a snapshot. */
  read(): Values;
  /** Adds or replaces tensors. */
  write(values: Values): void;
  has(name: string): boolean;
  compile(fn: TensorFunction): Compiled;
  /** Set where the engine has a faster way to Adam's update than tensor operations. */
  compileAdam?(fn: GradientFunction, rule: AdamRule): CompiledStep;
}

export type EngineName = 'onnx' | 'tensorflow';

export interface Engine {
  readonly name: EngineName;
  readonly device: 'cpu' | 'cuda';
  store(initial: Values): Store;
  /** Frees every store and compiled function. */
  dispose(): Promise<void>;
}
