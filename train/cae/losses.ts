// CAE's losses (sections 3.1 to 3.4 of the paper). A batch's first half has style 0 and its second half style 1.
import * as tf from '@tensorflow/tfjs-core';
import type { Tensors } from '../engine/engine.js';
import type { Losses } from '../nn/adam.js';
import { binaryCrossEntropy, wordCrossEntropy } from '../nn/cross-entropy.js';
import { embed } from '../nn/layers.js';
import { decode, encode, outputLayer } from './autoencoder.js';
import { autoencoders, discriminate, generate, STYLES } from './model.js';
import type { CaeSettings } from './settings.js';

const total = (terms: tf.Tensor[]): tf.Tensor => terms.reduce((sum, term) => tf.add(sum, term));

/** Runs each autoencoder on the rows that are its own: all of them, or one half. */
function onOwnRows(w: Tensors, rows: Tensors, run: (own: Tensors, rows: Tensors) => tf.Tensor): tf.Tensor[] {
  const all = autoencoders(w);
  const parts = Object.entries(rows).map(([name, x]) => [name, all.length === 1 ? [x] : tf.split(x, 2)] as const);
  return all.map((own, at) => run(own, Object.fromEntries(parts.map(([name, halves]) => [name, halves[at]]))));
}

/** Unit latents [B, Z] for a batch from `encoderFeeds`. */
export function latentsOf(w: Tensors, { tokens, lengths, style }: Tensors): tf.Tensor {
  return tf.concat(onOwnRows(w, { tokens, lengths, style }, encode));
}

/** Equation 2: -log p(sentence), averaged over each style's sentences and summed over the styles. */
export function reconstructionLoss(w: Tensors, batch: Tensors): tf.Tensor {
  const { tokens, lengths, style, previous, words, mask, candidates, logWeights } = batch;
  const sums = onOwnRows(w, { tokens, lengths, style, previous, words, mask }, (own, rows) => {
    let [table, bias] = outputLayer(own);
    if (candidates) [table, bias] = [embed(table, candidates), tf.add(embed(bias, candidates), logWeights)];
    const surprises = wordCrossEntropy(decode(own, encode(own, rows), rows), table, bias, tf.transpose(rows.words)); // [T, B]
    return tf.sum(tf.mul(surprises, tf.transpose(rows.mask)));
  });
  return tf.div(total(sums), tokens.shape[0] / 2);
}

/** Real latents, and those that the generators make from them, both by the style that they should have. */
interface Latents {
  real: tf.Tensor[];
  moved: tf.Tensor[];
}

export function transfer(w: Tensors, latents: tf.Tensor): Latents {
  const real = tf.split(latents, 2);
  return { real, moved: STYLES.map((target) => generate(w, target, real[1 - target])) };
}

/** -log D where `answer` is 1 and -log(1 - D) where it is 0, averaged over each style's latents and summed. */
function judged(w: Tensors, latents: tf.Tensor[], answer: 0 | 1): tf.Tensor {
  return total(STYLES.map((style) => tf.mean(binaryCrossEntropy(discriminate(w, style, latents[style]), answer))));
}

/** What the discriminators minimise: the negative of equation 4, for both directions. */
export function discriminatorLoss(w: Tensors, { real, moved }: Latents): tf.Tensor {
  return tf.add(judged(w, real, 1), judged(w, moved, 0));
}

/** What the other side minimises: equation 4, or -log D, whose gradient does not vanish while the discriminators lead. */
export function adversarialLoss(w: Tensors, latents: Latents, { minimax }: CaeSettings): tf.Tensor {
  return minimax ? tf.neg(discriminatorLoss(w, latents)) : judged(w, latents.moved, 1);
}

/** Equation 6: the L1 distance from each latent to itself, moved there and back. */
export function cycleLoss(w: Tensors, { real, moved }: Latents): tf.Tensor {
  const distances = STYLES.map((style) => tf.abs(tf.sub(generate(w, style, moved[1 - style]), real[style])));
  return total(distances.map((distance) => tf.mean(tf.sum(distance, 1))));
}

/** Equation 7's last two terms. latents [B, Z] */
export function generatorLoss(w: Tensors, latents: tf.Tensor, settings: CaeSettings): Losses {
  const both = transfer(w, latents);
  const terms: Tensors = {
    ...(settings.adversarial > 0 && { adversarial: adversarialLoss(w, both, settings) }),
    ...(settings.cycle > 0 && { cycle: cycleLoss(w, both) }),
  };
  const weights: Record<string, number> = { adversarial: settings.adversarial, cycle: settings.cycle };
  return { loss: total(Object.entries(terms).map(([name, term]) => tf.mul(term, weights[name]))), ...terms };
}

/** Equation 7. The generators work on the latents of `batch.clean`, the sentences before any noise. */
export function fullLoss(w: Tensors, batch: Tensors, settings: CaeSettings): Losses {
  const reconstruction = reconstructionLoss(w, batch);
  const latents = latentsOf(w, { tokens: batch.clean, lengths: batch.cleanLengths, style: batch.style });
  const { loss, ...terms } = generatorLoss(w, latents, settings);
  return { loss: tf.add(loss, tf.mul(reconstruction, settings.reconstruction)), reconstruction, ...terms };
}
