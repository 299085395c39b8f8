import * as tf from '@tensorflow/tfjs-core';
import { floats, type Values } from '../../runtime/src/decode/graph.js';
import { OPTIMISER } from '../checkpoint/checkpoint.js';
import type { AdamRule, CompiledStep, GradientFunction, Store, Tensors } from '../engine/engine.js';
import { zeros } from './weights.js';

const EPSILON = 1e-8;

/** Scalars to report. `loss` is the one to minimise. */
export type Losses = { loss: tf.Tensor } & Tensors;

export interface AdamOptions {
  /** Which weights to update. Steps that update the same weight share its moments. */
  trains(name: string): boolean;
  /** The largest norm that the whole gradient may have. */
  clip: number;
  betas?: readonly [number, number];
}

/** Runs a batch forward and backward, and updates the store. Resolves to the losses before the update. */
export type TrainStep = (inputs: Values, learningRate: number) => Promise<Record<string, number>>;

/** The losses, and the gradient of `loss` for each named weight that it depends on. */
export function gradients(w: Tensors, names: string[], objective: () => Losses): { losses: Tensors; grads: Tensors } {
  let kept: [string, tf.Tensor][] = [];
  const forward = (): tf.Tensor => {
    const losses = objective();
    // TF.js frees the forward pass's tensors, but for those that are kept.
    kept = Object.entries(losses).map(([name, value]) => [name, tf.keep(tf.clone(value))]);
    return losses.loss;
  };
  const weights = names.map((name) => w[name]);
  const { grads } = tf.engine().gradients(forward, weights, undefined, true);
  const losses = Object.fromEntries(kept.map(([name, value]) => [name, tf.clone(value)]));
  kept.forEach(([, value]) => value.dispose());
  return { losses, grads: Object.fromEntries(names.flatMap((name, at) => (grads[at] ? [[name, grads[at]]] : []))) };
}

function sumOfSquares(x: tf.Tensor): tf.Tensor {
  return tf.sum(tf.square(x));
}

/** Clipping and Adam (Kingma and Ba 2015) as tensor operations, which any engine can run. */
function tensorAdam(store: Store, fn: GradientFunction, { slots, clip, betas, epsilon }: AdamRule): CompiledStep {
  const [beta1, beta2] = betas;
  const run = store.compile((state, inputs) => {
    const { losses, grads } = fn(state, inputs);
    const squares = Object.values(grads).map(sumOfSquares);
    const norm = tf.sqrt(tf.sum(tf.stack(squares)));
    const shrink = tf.div(clip, tf.maximum(norm, clip));

    const updates: Tensors = {};
    for (const [name, unclipped] of Object.entries(grads)) {
      // The moments are kept as decaying sums, without Adam's factors of 1 - beta. Those and the bias corrections
      // go into two scalars, which saves four passes over every weight.
      const { mean, square, steps } = slots[name];
      const gradient = tf.mul(unclipped, shrink);
      updates[steps] = tf.add(state[steps], 1);
      updates[mean] = tf.add(tf.mul(state[mean], beta1), gradient);
      updates[square] = tf.add(tf.mul(state[square], beta2), tf.square(gradient));
      const total = (beta: number): tf.Tensor => tf.div(tf.sub(1, tf.pow(beta, updates[steps])), 1 - beta);
      const root = tf.sqrt(total(beta2));
      const rate = tf.div(tf.mul(inputs.learningRate, root), total(beta1));
      const direction = tf.div(updates[mean], tf.add(tf.sqrt(updates[square]), tf.mul(root, epsilon)));
      updates[name] = tf.sub(state[name], tf.mul(direction, rate));
    }
    return { outputs: losses, updates };
  });
  return (inputs, learningRate) => run({ ...inputs, learningRate: floats([learningRate], []) });
}

/** Compiles the loss, its gradient, clipping and Adam as one step. */
export function adam(
  store: Store,
  objective: (w: Tensors, inputs: Tensors) => Losses,
  { trains, clip, betas = [0.9, 0.999] }: AdamOptions,
): TrainStep {
  const slots: AdamRule['slots'] = {};
  for (const [name, { dims }] of Object.entries(store.read())) {
    if (name.startsWith(OPTIMISER) || !trains(name)) continue;
    const [mean, square, steps] = ['mean', 'square', 'steps'].map((slot) => `${OPTIMISER}${slot}/${name}`);
    if (!store.has(steps)) store.write({ [mean]: zeros(dims), [square]: zeros(dims), [steps]: zeros([]) });
    slots[name] = { mean, square, steps };
  }
  const fn: GradientFunction = (state, inputs) => gradients(state, Object.keys(slots), () => objective(state, inputs));
  const rule = { slots, clip, betas, epsilon: EPSILON };
  const run = store.compileAdam?.(fn, rule) ?? tensorAdam(store, fn, rule);

  return async (inputs, learningRate) => {
    const losses = await run(inputs, learningRate);
    return Object.fromEntries(Object.entries(losses).map(([name, { data }]) => [name, data[0]]));
  };
}
