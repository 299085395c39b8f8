import * as tf from '@tensorflow/tfjs-core';
import type { Tensors } from '../engine/engine.js';

/** Applies a function of matrices to the last axis of `x`. */
function onRows(x: tf.Tensor, apply: (rows: tf.Tensor) => tf.Tensor): tf.Tensor {
  const result = apply(tf.reshape(x, [-1, x.shape.at(-1)!]));
  return tf.reshape(result, [...x.shape.slice(0, -1), result.shape[1]!]);
}

/** [..., I] x [I, O] -> [..., O] */
export function linear(x: tf.Tensor, kernel: tf.Tensor): tf.Tensor {
  return onRows(x, (rows) => tf.matMul(rows, kernel));
}

/** [..., I] -> [..., O], with the weights `NAME.kernel` and `NAME.bias`. */
export function dense(w: Tensors, name: string, x: tf.Tensor): tf.Tensor {
  return onRows(x, (a) => tf.fused.matMul({ a, b: w[`${name}.kernel`], bias: w[`${name}.bias`] }));
}

/** Sums `rows` [N, ...] into a tensor of `shape` at the places `ids` [N]. */
export function scatterRows(ids: tf.Tensor, rows: tf.Tensor, shape: number[]): tf.Tensor {
  return tf.scatterND(tf.reshape(ids, [-1, 1]), tf.reshape(rows, [-1, ...shape.slice(1)]), shape);
}

/** The rows of `table` [V, D] at `ids` [...] -> [..., D]. The gradient is one scatter-add, where TF.js's own sorts. */
export function embed(table: tf.Tensor, ids: tf.Tensor): tf.Tensor {
  return tf.customGrad((_, save) => {
    (save as tf.GradSaveFunc)([ids]);
    const rows = tf.gather(table, tf.reshape(ids, [-1]));
    return {
      value: tf.reshape(rows, [...ids.shape, ...table.shape.slice(1)]),
      gradFunc: (dy, [savedIds]) => scatterRows(savedIds, dy, table.shape),
    };
  })(table);
}

/**
 * Each sentence's vectors at some of its positions. memory [B, S, H], places [T, B] -> [T, B, H].
 * The gradient is a product with one-hot rows, which is much faster than a scatter of this size.
 */
export function readAt(memory: tf.Tensor, places: tf.Tensor): tf.Tensor {
  const [B, S, H] = memory.shape as [number, number, number];
  return tf.customGrad((_, save) => {
    (save as tf.GradSaveFunc)([places]);
    const rows = tf.reshape(tf.add(places, tf.mul(positions(B), tf.scalar(S, 'int32'))), [-1]);
    return {
      value: tf.reshape(tf.gather(tf.reshape(memory, [B * S, H]), rows), [...places.shape, H]),
      gradFunc: (dy, [saved]) => {
        const hot = tf.equal(tf.expandDims(tf.transpose(saved), 1), tf.expandDims(positions(S), 1)); // [B, S, T]
        return tf.matMul(tf.cast(hot, 'float32'), swapTime(dy));
      },
    };
  })(memory);
}

/** 0, 1, ..., count - 1, as int32. */
export function positions(count: number): tf.Tensor {
  return tf.tensor1d([...Array(count).keys()], 'int32');
}

/** `lengths` [B] -> [B, width]: 1 inside a sentence and 0 in its padding. */
export function lengthMask(lengths: tf.Tensor, width: number): tf.Tensor {
  return tf.cast(tf.less(positions(width), tf.expandDims(lengths, 1)), 'float32');
}

/** Swaps the batch and time axes of a tensor of rank 3. */
export function swapTime(x: tf.Tensor): tf.Tensor {
  return tf.transpose(x, [1, 0, 2]);
}

/** The same value, through which no gradient flows. */
export function stopGradient(x: tf.Tensor): tf.Tensor {
  return tf.customGrad(() => ({ value: tf.clone(x), gradFunc: () => [] }))();
}

/** The mean of `values` where `mask` is 1. */
export function maskedMean(values: tf.Tensor, mask: tf.Tensor): tf.Tensor {
  return tf.div(tf.sum(tf.mul(values, mask)), tf.maximum(tf.sum(mask), 1));
}
