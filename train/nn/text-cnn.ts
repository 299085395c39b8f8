// Kim's (2014) convolutional sentence classifier.
import * as tf from '@tensorflow/tfjs-core';
import type { Values } from '../../runtime/src/decode/graph.js';
import type { Tensors } from '../engine/engine.js';
import type { Random } from '../random.js';
import { dense } from './layers.js';
import { denseWeights, uniform } from './weights.js';

export interface TextCnnShape {
  vocabulary: number;
  embedding: number;
  /** How many words each group of filters reads. */
  widths: readonly number[];
  /** Filters in each group. */
  filters: number;
  classes: number;
}

export function textCnnWeights(random: Random, name: string, shape: TextCnnShape): Values {
  const { vocabulary, embedding, widths, filters, classes } = shape;
  return Object.assign(
    { [`${name}.embedding`]: uniform(random, [vocabulary, embedding], 0.1) },
    ...widths.map((width, index) => denseWeights(random, `${name}.filters${index}`, width * embedding, filters)),
    denseWeights(random, `${name}.output`, widths.length * filters, classes),
  );
}

/**
 * embedded [B, T, E] (rows of `NAME.embedding`, or mixtures of them), mask [B, T] -> logits [B, classes].
 * A window starts at each word and reads zeros past the sentence's end, so padding changes nothing.
 * `dropout` [B, widths x filters] multiplies the pooled features.
 */
export function textCnn(
  w: Tensors,
  name: string,
  embedded: tf.Tensor,
  mask: tf.Tensor,
  dropout?: tf.Tensor,
): tf.Tensor {
  const [batch, length, size] = embedded.shape as [number, number, number];
  const inside = tf.expandDims(mask, 2); // [B, T, 1]
  const widths: number[] = [];
  for (let kernel; (kernel = w[`${name}.filters${widths.length}.kernel`]);) widths.push(kernel.shape[0] / size);
  const widest = Math.max(...widths);

  const extended = tf.concat([tf.mul(embedded, inside), tf.zeros([batch, widest, size])], 1);
  const shifted = Array.from({ length: widest }, (_, shift) =>
    tf.slice(extended, [0, shift, 0], [batch, length, size]),
  );
  const pooled = widths.map((width, index) => {
    const windows = tf.concat(shifted.slice(0, width), 2); // [B, T, width x E]
    return tf.relu(tf.max(tf.mul(dense(w, `${name}.filters${index}`, windows), inside), 1)); // [B, filters]
  });
  const features = tf.concat(pooled, 1);
  return dense(w, `${name}.output`, dropout ? tf.mul(features, dropout) : features);
}
