// SAST's judge: the architecture of its discriminator, with a vocabulary, a seed and weights of its own.
import * as tf from '@tensorflow/tfjs-core';
import { floats, ints, padded, type Values } from '../../../runtime/src/decode/graph.js';
import { FIRST_WORD, UNKNOWN, Vocabulary } from '../../../runtime/src/text/vocabulary.js';
import type { Engine, Store, Tensors } from '../../engine/engine.js';
import { crossEntropy } from '../../nn/cross-entropy.js';
import { embed, lengthMask } from '../../nn/layers.js';
import { textCnn, textCnnWeights } from '../../nn/text-cnn.js';
import { dropoutMask } from '../../nn/weights.js';
import { Random } from '../../random.js';
import { column, rowsFor, WIDEST, type Batch, type Example } from './batches.js';
import { argMax, commonWords, labelled, type Classifier, type Labelled, type StyledSentences } from './examples.js';
import { fit, type Progress, type Task } from './fit.js';

export const TEXT_CNN = {
  words: 12_000,
  embedding: 48,
  widths: [1, 2, 3],
  filters: 64,
  dropout: 0.5,
  wordDropout: 0.08,
  budget: { batchTokens: 2048, learningRate: 5e-3, epochs: 2.5, mostSteps: 3000 },
};

export interface TextCnnModel {
  words: string[];
  weights: Values;
}

const NAME = 'judge';

/** -> [B, styles] */
function logits(w: Tensors, { ids, lengths, dropout }: Tensors): tf.Tensor {
  return textCnn(w, NAME, embed(w[`${NAME}.embedding`], ids), lengthMask(lengths, ids.shape[1]!), dropout);
}

function sentenceInputs(batch: Batch<Example>, shown = (id: number): number => id): Values {
  const rows = column(batch, ({ ids }) => ids.map((id) => shown(id)), []);
  return { ids: padded(rows, batch.width), lengths: ints(rows.map(({ length }) => length)) };
}

/** Each example's probability of each style. */
function predictor(store: Store): (examples: Example[]) => Promise<(Float32Array | Int32Array)[]> {
  const run = store.compile((w, inputs) => ({ outputs: { probabilities: tf.softmax(logits(w, inputs)) } }));
  return (examples) => rowsFor(examples, async (batch) => (await run(sentenceInputs(batch))).probabilities.data);
}

export async function trainTextCnn(
  engine: Engine,
  sentences: StyledSentences,
  progress: Progress,
  settings = TEXT_CNN,
): Promise<TextCnnModel> {
  const random = new Random('TextCNN judge');
  const cut = sentences.map((lines) => lines.map((line) => line.slice(0, WIDEST)));
  const { words } = commonWords(cut.flat(), settings.words);
  const shape = { ...settings, vocabulary: FIRST_WORD + words.length, classes: sentences.length };
  const store = engine.store(textCnnWeights(random, NAME, shape));
  const predict = predictor(store);
  const task: Task<Labelled> = {
    store,
    objective: (w, inputs) => ({
      loss: tf.mean(tf.mul(crossEntropy(logits(w, inputs), inputs.styles), inputs.weights)),
    }),
    inputs: (batch) => ({
      ...sentenceInputs(batch, (id) => (random.chance(settings.wordDropout) ? UNKNOWN : id)),
      styles: ints(column(batch, ({ style }) => style, 0)),
      weights: floats(column(batch, ({ weight }) => weight, 0)),
      dropout: dropoutMask(random, [batch.rows, settings.widths.length * settings.filters], settings.dropout),
    }),
    // The Brier score. A count of errors on so few examples is too noisy to choose weights by.
    error: async (examples) =>
      (await predict(examples)).reduce(
        (sum, probabilities, at) => sum + examples[at].weight * (1 - probabilities[examples[at].style]) ** 2,
        0,
      ),
  };
  return { words, weights: await fit(task, labelled(cut, words), settings.budget, random, progress) };
}

export function textCnnClassifier(engine: Engine, { words, weights }: TextCnnModel): Classifier {
  const vocabulary = new Vocabulary(words);
  const predict = predictor(engine.store(weights));
  return async (sentences) =>
    (await predict(sentences.map((sentence) => ({ ids: vocabulary.encode(sentence.slice(0, WIDEST)) })))).map(argMax);
}
