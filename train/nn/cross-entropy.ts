import * as tf from '@tensorflow/tfjs-core';
import { positions, scatterRows } from './layers.js';

/** -log of each row's probability of its target. [N, V], [N] -> [N] */
function surprise(probabilities: tf.Tensor, targets: tf.Tensor): tf.Tensor {
  const [rows, classes] = probabilities.shape as [number, number];
  const places = tf.add(tf.mul(positions(rows), tf.scalar(classes, 'int32')), targets);
  return tf.neg(tf.log(tf.add(tf.gather(tf.reshape(probabilities, [-1]), places), 1e-30)));
}

/** -log softmax(logits)[target]. [..., V], [...] -> [...] */
export function crossEntropy(logits: tf.Tensor, targets: tf.Tensor): tf.Tensor {
  const classes = logits.shape.at(-1)!;
  const flatTargets = tf.reshape(targets, [-1]);
  const flat = tf.reshape(logits, [-1, classes]);
  const loss = tf.customGrad((_, save) => {
    const probabilities = tf.softmax(flat);
    (save as tf.GradSaveFunc)([probabilities, flatTargets]);
    return {
      value: surprise(probabilities, flatTargets),
      gradFunc: (dy, [p, ids]) => tf.mul(tf.sub(p, tf.cast(tf.oneHot(ids, classes), 'float32')), tf.expandDims(dy, 1)),
    };
  })(flat);
  return tf.reshape(loss, targets.shape);
}

/** Over the last axis, as one operator where the back end has it. */
export function logSoftmax(logits: tf.Tensor): tf.Tensor {
  if (!tf.getKernel(tf.LogSoftmax, tf.getBackend())) return tf.logSoftmax(logits);
  return tf.engine().runKernel(tf.LogSoftmax, { logits }, { axis: -1 });
}

/** features [N, D] x table [V, D] + bias [V] -> [N, V] */
export function wordLogits(features: tf.Tensor, table: tf.Tensor, bias: tf.Tensor): tf.Tensor {
  return tf.fused.matMul({ a: features, b: table, bias, transposeB: true });
}

/**
 * `crossEntropy` of `wordLogits`, for a large vocabulary: [..., D], [V, D], [V], [...] -> [...].
 * Its gradient never builds a second [N, V] tensor, as moving those through memory costs as much as the products.
 */
export function wordCrossEntropy(
  features: tf.Tensor,
  table: tf.Tensor,
  bias: tf.Tensor,
  targets: tf.Tensor,
): tf.Tensor {
  const flatTargets = tf.reshape(targets, [-1]);
  const flat = tf.reshape(features, [-1, table.shape[1]!]);
  const loss = tf.customGrad((_features, _table, _bias, save) => {
    const probabilities = tf.softmax(wordLogits(flat, table, bias));
    (save as tf.GradSaveFunc)([probabilities, flat, table, flatTargets]);
    return {
      value: surprise(probabilities, flatTargets),
      gradFunc: (dy, [p, x, words, ids]) => {
        const weight = tf.expandDims(dy, 1); // [N, 1]
        const weighted = tf.mul(x, weight); // [N, D]
        return [
          tf.mul(tf.sub(tf.matMul(p, words), tf.gather(words, ids)), weight),
          tf.add(tf.matMul(p, weighted, true, false), scatterRows(ids, tf.neg(weighted), words.shape)),
          tf.sub(tf.reshape(tf.matMul(tf.reshape(dy, [1, -1]), p), [-1]), scatterRows(ids, dy, bias.shape)),
        ];
      },
    };
  })(flat, table, bias);
  return tf.reshape(loss, targets.shape);
}

/** -log sigmoid(logits) where the target is 1, and -log(1 - sigmoid(logits)) where it is 0. */
export function binaryCrossEntropy(logits: tf.Tensor, targets: tf.Tensor | number): tf.Tensor {
  return tf.sub(tf.softplus(logits), tf.mul(logits, targets));
}
