// One LSTM autoencoder (section 3.1 of the paper).
//
// B sentences, S source positions, T decoder steps, E embedding size, H LSTM units, Z latent size.
//
// A rotary latent is Z / 2 points in the plane, each with an angle of its own. The encoder turns word t's vector by t
// times those angles and adds the words up. The decoder turns the latent back one notch at each step, so the word that it
// needs always lies in the same place, and its neighbours at fixed turns from it. An LSTM's last state has to learn such
// an order from nothing, which takes most of a plain autoencoder's training.
import * as tf from '@tensorflow/tfjs-core';
import { floats, type Value, type Values } from '../../runtime/src/decode/graph.js';
import type { Tensors } from '../engine/engine.js';
import { dense, embed, lengthMask, positions } from '../nn/layers.js';
import { lstm, lstmCell } from '../nn/recurrent.js';
import { denseWeights, recurrentWeights, uniform, zeros } from '../nn/weights.js';
import type { Random } from '../random.js';
import type { CaeSettings } from './settings.js';

/** The share of a rotary latent that never turns. It holds what is true of the whole sentence, such as its style. */
const STILL = 1 / 8;
const EPSILON = 1e-12;

/** After this many positions every point has come full circle. */
const PERIOD = 64;

/** For each position, the cosines and then the sines of its turn. It is kept with the weights, but never trained. */
export const TURNS = 'turns';

export function latentSize({ pooling, latent, hidden }: CaeSettings): number {
  return pooling === 'rotary' ? latent : hidden;
}

/** [PERIOD, Z]. Evenly spread angles make the turned copies of one vector nearly orthogonal. */
function turnTable(Z: number): Value {
  const points = Z / 2;
  const still = Math.floor(points * STILL);
  const table = new Float32Array(PERIOD * Z);
  for (let point = 0; point < points; point++) {
    const circles = point < still ? 0 : Math.ceil(((point - still + 1) / (points - still)) * (PERIOD / 2 - 1));
    for (let position = 0; position < PERIOD; position++) {
      const angle = (2 * Math.PI * circles * position) / PERIOD;
      table[position * Z + point] = Math.cos(angle);
      table[position * Z + points + point] = Math.sin(angle);
    }
  }
  return floats(table, [PERIOD, Z]);
}

export function autoencoderWeights(settings: CaeSettings, words: number, random: Random): Values {
  const { embedding: E, hidden: H, pooling, shared, tied } = settings;
  const Z = latentSize(settings);
  return {
    embedding: uniform(random, [words, E], 0.25),
    ...recurrentWeights(random, 'encoder', E, H, 4),
    ...(pooling === 'rotary' && { [TURNS]: turnTable(Z), ...denseWeights(random, 'values', E + H, Z) }),
    ...recurrentWeights(random, 'decoder', E + Z, H, 4),
    ...(tied ? denseWeights(random, 'projection', H + Z, E) : { 'words.table': uniform(random, [words, H], 0.1) }),
    'words.bias': zeros([words]),
    ...(shared && { 'style.encoder': uniform(random, [2, Z], 0.1), 'style.decoder': zeros([2, 4 * H]) }),
  };
}

/** Scales the last axis to length 1. */
export function normalise(x: tf.Tensor): tf.Tensor {
  return tf.mul(x, tf.rsqrt(tf.add(tf.sum(tf.square(x), -1, true), EPSILON)));
}

/** A unit latent has tiny coordinates. Layers read it with coordinates of about 1, which their initial weights suit. */
export function enlarge(latent: tf.Tensor): tf.Tensor {
  return tf.mul(latent, Math.sqrt(latent.shape.at(-1)!));
}

/** Turns each point (x[t, b, i], x[t, b, Z / 2 + i]) by `notches(t)` times its angle. [T, B, Z] -> [T, B, Z] */
function turn(w: Tensors, x: tf.Tensor, notches: (step: number) => number): tf.Tensor {
  const rows = Array.from({ length: x.shape[0] }, (_, step) => ((notches(step) % PERIOD) + PERIOD) % PERIOD);
  const [cos, sin] = tf.split(tf.expandDims(tf.gather(w[TURNS], tf.tensor1d(rows, 'int32')), 1), 2, 2);
  const [across, up] = tf.split(x, 2, 2);
  return tf.concat([tf.sub(tf.mul(across, cos), tf.mul(up, sin)), tf.add(tf.mul(across, sin), tf.mul(up, cos))], 2);
}

/** tokens [B, S], lengths [B], style [B] -> unit latents [B, Z] */
export function encode(w: Tensors, { tokens, lengths, style }: Tensors): tf.Tensor {
  const [B, S] = tokens.shape as [number, number];
  const H = w['encoder.recurrent'].shape[0];
  const x = embed(w.embedding, tf.transpose(tokens)); // [S, B, E]
  const states = lstm(dense(w, 'encoder', x), tf.zeros([B, H]), w['encoder.recurrent']); // [S, B, H]

  let pooled: tf.Tensor;
  if (TURNS in w) {
    const values = turn(w, dense(w, 'values', tf.concat([x, states], 2)), (step) => step); // [S, B, Z]
    const shares = tf.mul(tf.transpose(lengthMask(lengths, S)), tf.rsqrt(tf.cast(lengths, 'float32'))); // [S, B]
    pooled = tf.sum(tf.mul(values, tf.expandDims(shares, 2)), 0);
  } else {
    const last = tf.add(tf.mul(tf.sub(lengths, tf.scalar(1, 'int32')), tf.scalar(B, 'int32')), positions(B));
    pooled = embed(tf.reshape(states, [S * B, H]), last);
  }
  return normalise('style.encoder' in w ? tf.add(pooled, embed(w['style.encoder'], style)) : pooled);
}

/** The decoder's input, times its input weights. previous [..., B], read [..., B, Z], style [B] -> [..., B, 4H] */
function decoderInput(w: Tensors, previous: tf.Tensor, read: tf.Tensor, style: tf.Tensor): tf.Tensor {
  const x = dense(w, 'decoder', tf.concat([embed(w.embedding, previous), read], -1));
  return 'style.decoder' in w ? tf.add(x, embed(w['style.decoder'], style)) : x;
}

/** What the output layer reads. A tied one also sees the latent itself, which is the short way to the next word. */
function featuresOf(w: Tensors, states: tf.Tensor, read: tf.Tensor): tf.Tensor {
  return 'words.table' in w ? states : dense(w, 'projection', tf.concat([states, read], -1));
}

/** Equation 1, along a given output. latent [B, Z], previous [B, T], style [B] -> features [T, B, D] */
export function decode(w: Tensors, latent: tf.Tensor, { previous, style }: Tensors): tf.Tensor {
  const [B, T] = previous.shape as [number, number];
  const repeated = tf.mul(enlarge(latent), tf.ones([T, 1, 1])); // [T, B, Z]
  const read = TURNS in w ? turn(w, repeated, (step) => -step) : repeated;
  const initial = tf.zeros([B, w['decoder.recurrent'].shape[0]]);
  return featuresOf(
    w,
    lstm(decoderInput(w, tf.transpose(previous), read, style), initial, w['decoder.recurrent']),
    read,
  );
}

/** One step of `decode`. `state` [B, 2H] holds the LSTM's output and its cell, and starts at zero. */
export function decodeStep(w: Tensors, { previous, style, latent, state }: Tensors): Tensors {
  const read = enlarge(latent);
  const [output, cell] = tf.split(state, 2, 1);
  const next = lstmCell(decoderInput(w, previous, read, style), output, cell, w['decoder.recurrent']);
  return {
    next_state: tf.concat(next, 1),
    features: featuresOf(w, next[0], read),
    ...(TURNS in w && {
      next_latent: tf.squeeze(
        turn(w, tf.expandDims(latent), () => -1),
        [0],
      ),
    }),
  };
}

/** The logits are features x `table` + `bias`. */
export function outputLayer(w: Tensors): [table: tf.Tensor, bias: tf.Tensor] {
  return [w['words.table'] ?? w.embedding, w['words.bias']];
}
