// The style classifier in every bundle. It is also SAST's pretrained discriminator.
import * as tf from '@tensorflow/tfjs-core';
import { sentenceFeeds } from '../runtime/src/decode/decoding.js';
import { ints, type Values } from '../runtime/src/decode/graph.js';
import { UNKNOWN } from '../runtime/src/text/vocabulary.js';
import type { CommonSettings } from './config/schema.js';
import { paddedWidth, sentenceBatches } from './data/batches.js';
import type { Tensors } from './engine/engine.js';
import type { GraphFunction, ModelSize, Session, Step } from './method.js';
import { adam } from './nn/adam.js';
import { crossEntropy } from './nn/cross-entropy.js';
import { embed, lengthMask } from './nn/layers.js';
import { textCnn, textCnnWeights } from './nn/text-cnn.js';
import { dropoutMask } from './nn/weights.js';
import type { Random } from './random.js';

/** The prefix of its weights. */
export const CLASSIFIER = 'classifier';
export const CLASSIFIER_RATE = 4e-3;

const BATCH = 128;
const DROPOUT = 0.3;
/** The share of words that it is shown as unknown. */
const HIDDEN_WORDS = 0.03;

export function classifierWeights(settings: CommonSettings['classifier'], size: ModelSize, random: Random): Values {
  return textCnnWeights(random, CLASSIFIER, { ...settings, vocabulary: size.words, classes: size.styles });
}

function styleLogits(w: Tensors, { tokens, lengths, dropout }: Tensors): tf.Tensor {
  const embedded = embed(w[`${CLASSIFIER}.embedding`], tokens);
  return textCnn(w, CLASSIFIER, embedded, lengthMask(lengths, tokens.shape[1]!), dropout);
}

export const classifierGraph: GraphFunction = {
  inputs: ['tokens', 'lengths'],
  run: (w, inputs) => ({ probabilities: tf.softmax(styleLogits(w, inputs)) }),
};

export function classifierStep({ config, dataset, store }: Session<unknown>): Step {
  const batch = sentenceBatches(dataset, BATCH, `${config.seed}/classifier`);
  const features = config.classifier.widths.length * config.classifier.filters;
  const update = adam(store, (w, inputs) => ({ loss: tf.mean(crossEntropy(styleLogits(w, inputs), inputs.styles)) }), {
    trains: (name) => name.startsWith(CLASSIFIER),
    clip: 2,
  });
  return async ({ index, random, learningRate }) => {
    const sentences = batch(index);
    const noisy = sentences.map(({ tokens }) => tokens.map((token) => (random.chance(HIDDEN_WORDS) ? UNKNOWN : token)));
    const inputs = {
      ...sentenceFeeds(noisy, paddedWidth),
      styles: ints(sentences.map(({ style }) => style)),
      dropout: dropoutMask(random, [BATCH, features], DROPOUT),
    };
    return { losses: await update(inputs, learningRate), sentences: BATCH };
  };
}
