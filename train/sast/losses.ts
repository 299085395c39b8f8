// SAST's losses (section 3.3 of the paper). Those over words are means over a batch's tokens.
import * as tf from '@tensorflow/tfjs-core';
import { CLASSIFIER } from '../classifier.js';
import type { Tensors } from '../engine/engine.js';
import type { Losses } from '../nn/adam.js';
import { binaryCrossEntropy, crossEntropy, wordCrossEntropy, wordLogits } from '../nn/cross-entropy.js';
import { dense, embed, maskedMean, stopGradient } from '../nn/layers.js';
import { textCnn } from '../nn/text-cnn.js';
import { decode, encode, wordHead, type Attended } from './model.js';
import type { SastSettings } from './settings.js';

/** With a copy gate most words cost almost nothing, and the labels' loss at full weight would drown the few that matter. */
const SYNTAX_WEIGHT_WITH_COPY = 0.2;

/** The decoder along a batch's outputs. The batch comes from `exampleFeeds`. */
function follow(w: Tensors, batch: Tensors): Attended {
  const { features, scores } = decode(w, encode(w, batch), batch);
  return { features: batch.featureDropout ? tf.mul(features, batch.featureDropout) : features, scores };
}

/** -log P of the outputs' words under a copy gate: where attention points, whether to write, and what. */
function editLoss(w: Tensors, batch: Tensors, { features, scores }: Attended): tf.Tensor {
  const gate = binaryCrossEntropy(tf.squeeze(dense(w, 'gate', features), [2]), batch.writes);
  const moves = tf.mul(tf.add(crossEntropy(scores, batch.pointers), gate), batch.weights);
  const writing = embed(tf.reshape(features, [-1, features.shape[2]!]), batch.writtenSteps);
  const words = tf.mul(wordCrossEntropy(...wordHead(w, writing), batch.writtenWords), batch.writtenWeights);
  return tf.div(tf.add(tf.sum(moves), tf.sum(words)), tf.maximum(tf.sum(batch.weights), 1));
}

/** Equations 6 and 8: -log P(words, labels | source, style). They differ only in where the source comes from. */
export function reconstructionLoss(w: Tensors, batch: Tensors): Losses {
  const attended = follow(w, batch);
  const words = batch.pointers
    ? editLoss(w, batch, attended)
    : maskedMean(wordCrossEntropy(...wordHead(w, attended.features), batch.words), batch.weights);
  if (!batch.tags) return { loss: words, words };
  const tags = maskedMean(crossEntropy(dense(w, 'tags', attended.features), batch.tags), batch.weights);
  return { loss: tf.add(words, tf.mul(tags, batch.pointers ? SYNTAX_WEIGHT_WITH_COPY : 1)), words, tags };
}

/** Equation 7. The discriminator reads each word as the mixture of embeddings that softmax(logits / temperature) gives. */
export function discriminationLoss(w: Tensors, logits: tf.Tensor, batch: Tensors, temperature: number): tf.Tensor {
  const mixtures = tf.matMul(tf.softmax(tf.mul(logits, 1 / temperature)), w[`${CLASSIFIER}.embedding`]);
  const embedded = tf.reshape(mixtures, [...batch.weights.shape, -1]); // [B, T, E]
  return tf.mean(crossEntropy(textCnn(w, CLASSIFIER, embedded, batch.weights), batch.target));
}

/** Equations 9 to 11, as REINFORCE's surrogate: -Q log P(word), where the reward Q = log P(the tagger's label) is held fixed. */
export function consistencyLoss(logits: tf.Tensor, tagLogits: tf.Tensor, batch: Tensors): tf.Tensor {
  const reward = stopGradient(tf.neg(crossEntropy(tagLogits, batch.tags)));
  const surprise = tf.reshape(crossEntropy(logits, tf.reshape(batch.words, [-1])), reward.shape);
  return maskedMean(tf.mul(reward, surprise), batch.weights);
}

/** Equation 12. `transfer` leads from real sentences to the model's own rewrites of them, and `back` the other way. */
export function fullLoss(w: Tensors, transfer: Tensors, back: Tensors, settings: SastSettings): Losses {
  const terms: [name: string, value: tf.Tensor, weight: number][] = [];
  if (settings.backTranslation > 0) terms.push(['back', reconstructionLoss(w, back).loss, settings.backTranslation]);

  const consistent = settings.consistency > 0 && 'tags' in transfer;
  if (settings.discrimination > 0 || consistent) {
    const { features } = follow(w, transfer);
    const logits = wordLogits(...wordHead(w, tf.reshape(features, [-1, features.shape[2]!]))); // [B x T, V]
    if (settings.discrimination > 0) {
      terms.push(['dis', discriminationLoss(w, logits, transfer, settings.temperature), settings.discrimination]);
    }
    if (consistent)
      terms.push(['cons', consistencyLoss(logits, dense(w, 'tags', features), transfer), settings.consistency]);
  }
  const loss = terms.map(([, value, weight]) => tf.mul(value, weight)).reduce((sum, term) => tf.add(sum, term));
  return { loss, ...Object.fromEntries(terms) };
}
