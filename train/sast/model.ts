// SAST's network (section 3.2 of the paper), with an optional copy gate.
//
// B sentences, S source positions, T decoder steps, E embedding size, H decoder units (twice each encoder direction's).
//
// With the copy gate the decoder walks through the source from left to right. Its cursor is the first position that it
// has not passed, and it reads the encoder's state there. Attention points at the next word to keep, and the gate
// says whether to copy that word now or to write another one first.
import * as tf from '@tensorflow/tfjs-core';
import type { Values } from '../../runtime/src/decode/graph.js';
import { PAD, UNKNOWN } from '../../runtime/src/text/vocabulary.js';
import type { Tensors } from '../engine/engine.js';
import type { ModelSize, Rewriter } from '../method.js';
import { logSoftmax, wordLogits } from '../nn/cross-entropy.js';
import { dense, embed, lengthMask, linear, positions, readAt, swapTime } from '../nn/layers.js';
import { gru, gruCell, skipPadding } from '../nn/recurrent.js';
import { denseWeights, glorot, recurrentWeights, uniform, zeros } from '../nn/weights.js';
import type { Random } from '../random.js';
import type { SastSettings } from './settings.js';

/** Jumps of the cursor that have a score of their own. Longer ones share the last. */
const JUMPS = 8;
/** Added to the score of a position that must not be chosen. */
const NEVER = -1e4;

export function sastWeights(settings: SastSettings, size: ModelSize, random: Random): Values {
  const { embedding: E, hidden, copy, tied } = settings;
  const H = 2 * hidden;
  const written = copy ? Math.min(settings.writable, size.words) : size.words;
  return {
    embedding: uniform(random, [size.words, E], 0.25),
    start: uniform(random, [size.styles, E], 0.25),
    ...recurrentWeights(random, 'forward', E, hidden, 3),
    ...recurrentWeights(random, 'backward', E, hidden, 3),
    ...recurrentWeights(random, 'decoder', E, H, 3),
    attention: glorot(random, H, H),
    ...(tied
      ? denseWeights(random, 'projection', 2 * H, E)
      : { 'words.table': uniform(random, [written, 2 * H], 0.05) }),
    'words.bias': zeros([written]),
    ...(settings.syntax && size.tags > 0 && denseWeights(random, 'tags', 2 * H, size.tags)),
    ...(copy && {
      'style.encoder': uniform(random, [size.styles, E], 0.25),
      'style.decoder': uniform(random, [size.styles, E], 0.25),
      cursor: glorot(random, H, E),
      ...denseWeights(random, 'jumps', H, JUMPS),
      ...denseWeights(random, 'gate', 2 * H, 1),
    }),
  };
}

const hasCopyGate = (w: Tensors): boolean => 'gate.kernel' in w;
const int = (value: number): tf.Tensor => tf.scalar(value, 'int32');
const flag = (condition: tf.Tensor): tf.Tensor => tf.cast(condition, 'float32');

export type Encoded = {
  memory: tf.Tensor; // [B, S, H]
  mask: tf.Tensor; // [B, S]
  state: tf.Tensor; // [B, H]
};

/** Section 3.2.1. tokens [B, S], lengths [B], target [B], dropout [B, E] */
export function encode(w: Tensors, { tokens, lengths, target, dropout }: Tensors): Encoded {
  const [B, S] = tokens.shape as [number, number];
  const mask = lengthMask(lengths, S);
  let x = embed(w.embedding, tf.transpose(tokens)); // [S, B, E]
  if (dropout) x = tf.mul(x, dropout);
  if (hasCopyGate(w)) x = tf.add(x, embed(w['style.encoder'], target));

  const hidden = w['forward.recurrent'].shape[0];
  const initial = tf.zeros([B, hidden]);
  const forward = gru(dense(w, 'forward', x), initial, w['forward.recurrent']); // [S, B, H / 2]
  const backward = gru(
    skipPadding(dense(w, 'backward', x), tf.transpose(mask)),
    initial,
    w['backward.recurrent'],
    true,
  );
  const at = (states: tf.Tensor, step: tf.Tensor): tf.Tensor =>
    embed(tf.reshape(states, [S * B, hidden]), tf.add(tf.mul(step, int(B)), positions(B)));
  return {
    memory: swapTime(tf.concat([forward, backward], 2)),
    mask,
    state: tf.concat([at(forward, tf.sub(lengths, int(1))), at(backward, int(0))], 1),
  };
}

/** Equation 1's input: the word before, or the style at the start. previous and cursor [T, B] -> [T, B, 3H] */
function decoderInput(w: Tensors, memory: tf.Tensor, { previous, cursor, target, dropout }: Tensors): tf.Tensor {
  const known = tf.less(previous, int(w['words.bias'].size));
  let x = embed(w.embedding, tf.where(known, previous, tf.fill(previous.shape, UNKNOWN, 'int32'))); // [T, B, E]
  if (dropout) x = tf.mul(x, dropout);
  const isStart = tf.expandDims(flag(tf.equal(previous, int(PAD))), 2);
  x = tf.add(tf.mul(x, tf.sub(1, isStart)), tf.mul(isStart, embed(w.start, target)));
  if (hasCopyGate(w)) {
    const ahead = readAt(memory, cursor); // [T, B, H]
    x = tf.add(tf.add(x, linear(ahead, w.cursor)), embed(w['style.decoder'], target));
  }
  return dense(w, 'decoder', x);
}

/** A score for each source position by its distance from the cursor. states [B, T, H], cursor [B, T] -> [B, T, S] */
function jumpScores(w: Tensors, states: tf.Tensor, cursor: tf.Tensor, S: number): tf.Tensor {
  const distance = tf.sub(positions(S), tf.expandDims(cursor, 2));
  const jump = tf.minimum(tf.maximum(distance, int(0)), int(JUMPS - 1));
  const first = tf.reshape(tf.mul(positions(cursor.size), int(JUMPS)), [...cursor.shape, 1]);
  const scores = embed(tf.reshape(dense(w, 'jumps', states), [-1]), tf.add(first, jump));
  return tf.add(scores, tf.mul(flag(tf.less(distance, int(0))), NEVER));
}

export interface Attended {
  /** The paper's z. */
  features: tf.Tensor; // [B, T, 2H]
  /** The attention's logits. */
  scores: tf.Tensor; // [B, T, S]
}

function attend(w: Tensors, { memory, mask }: Omit<Encoded, 'state'>, states: tf.Tensor, cursor?: tf.Tensor): Attended {
  let scores = tf.matMul(linear(states, w.attention), memory, false, true);
  scores = tf.add(scores, tf.expandDims(tf.mul(tf.sub(1, mask), NEVER), 1));
  if (hasCopyGate(w)) scores = tf.add(scores, jumpScores(w, states, cursor!, mask.shape[1]!));
  return { features: tf.concat([states, tf.matMul(tf.softmax(scores), memory)], 2), scores };
}

/** Section 3.2.2, along a given output. previous and cursor [B, T], target [B], dropout [B, E] */
export function decode(w: Tensors, encoded: Encoded, inputs: Tensors): Attended {
  const { previous, cursor } = inputs;
  const timeFirst = { ...inputs, previous: tf.transpose(previous), cursor: cursor && tf.transpose(cursor) };
  const states = gru(decoderInput(w, encoded.memory, timeFirst), encoded.state, w['decoder.recurrent']);
  return attend(w, encoded, swapTime(states), cursor);
}

/** Equation 2's logits are `x` x `table` + `bias`. features [..., 2H] */
export function wordHead(w: Tensors, features: tf.Tensor): [x: tf.Tensor, table: tf.Tensor, bias: tf.Tensor] {
  const bias = w['words.bias'];
  if ('words.table' in w) return [features, w['words.table'], bias];
  const table = bias.size < w.embedding.shape[0] ? tf.slice(w.embedding, [0, 0], [bias.size, -1]) : w.embedding;
  return [tf.tanh(dense(w, 'projection', features)), table, bias];
}

/** The same network one step at a time, as the runtime drives it. */
export function sastRewriter({ copy }: SastSettings): Rewriter {
  return {
    copy,
    needsSource: false,
    encoder: { inputs: ['tokens', 'lengths', 'target'], run: encode },
    decoder: {
      inputs: ['previous', 'cursor', 'target', 'memory', 'mask', 'state'],
      run(w, { previous, cursor, target, memory, mask, state }): Tensors {
        const x = decoderInput(w, memory, { previous: tf.expandDims(previous), cursor: tf.expandDims(cursor), target });
        const next = gruCell(tf.squeeze(x, [0]), state, w['decoder.recurrent']);
        const attended = attend(w, { memory, mask }, tf.expandDims(next, 1), tf.expandDims(cursor, 1));
        const features = tf.squeeze(attended.features, [1]);
        if (!copy) return { next_state: next, features };
        const pointer = logSoftmax(tf.squeeze(attended.scores, [1]));
        return { next_state: next, features, gate: dense(w, 'gate', features), pointer };
      },
    },
    words: {
      inputs: ['features'],
      run: (w, { features }) => ({ logits: logSoftmax(wordLogits(...wordHead(w, features))) }),
    },
  };
}
