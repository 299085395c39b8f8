// The judge of fluency: one recurrent layer, with the output layer tied to the embedding.
import * as tf from '@tensorflow/tfjs-core';
import { floats, ints, padded, type Values } from '../../../runtime/src/decode/graph.js';
import { END, FIRST_WORD, UNKNOWN, Vocabulary } from '../../../runtime/src/text/vocabulary.js';
import type { Engine, Store, Tensors } from '../../engine/engine.js';
import { wordCrossEntropy } from '../../nn/cross-entropy.js';
import { dense, embed, lengthMask, swapTime } from '../../nn/layers.js';
import { gru, lstm } from '../../nn/recurrent.js';
import { denseWeights, dropoutMask, recurrentWeights, uniform, zeros } from '../../nn/weights.js';
import { Random } from '../../random.js';
import { column, rowsFor, type Batch, type Example } from './batches.js';
import { fit, type Budget, type Progress, type Task } from './fit.js';
import { sampleCandidates } from './sampled-softmax.js';

export type Cell = 'gru' | 'lstm';

export interface LanguageModelSettings {
  cell: Cell;
  embedding: number;
  hidden: number;
  dropout: number;
  /** How many words a training step's softmax runs over. */
  candidates: number;
  budget: Budget;
}

/** SAST names only the GRU. The LSTM's sizes and dropout are those that CAE gives. */
export const LANGUAGE_MODELS: Record<Cell, LanguageModelSettings> = {
  gru: {
    cell: 'gru',
    embedding: 128,
    hidden: 256,
    dropout: 0.1,
    candidates: 1024,
    budget: { batchTokens: 512, learningRate: 6e-3, epochs: 2, mostSteps: 3600 },
  },
  lstm: {
    cell: 'lstm',
    embedding: 300,
    hidden: 300,
    dropout: 0.2,
    candidates: 1024,
    budget: { batchTokens: 512, learningRate: 3e-3, epochs: 2, mostSteps: 2000 },
  },
};

/** CAE's LSTM on a shorter budget, since one is trained for each row of a table. */
export const REVERSE_LANGUAGE_MODEL: LanguageModelSettings = {
  ...LANGUAGE_MODELS.lstm,
  budget: { batchTokens: 512, learningRate: 3e-3, epochs: 2, mostSteps: 600 },
};

export const LANGUAGE_MODEL_WORDS = 6000;

export interface Lexicon {
  /** Commonest first. */
  words: string[];
  /** How many of the corpus's words the unknown word stands for. */
  leftOut: number;
}

export interface TrainedLanguageModel extends Lexicon {
  cell: Cell;
  weights: Values;
}

/** A sentence's negative log probability, and its length with the end mark. */
export interface Surprise {
  nats: number;
  tokens: number;
}

export interface LanguageModel {
  surprises(sentences: string[][]): Promise<Surprise[]>;
}

export function perplexity(surprises: Surprise[]): number {
  const sum = (key: keyof Surprise): number => surprises.reduce((total, surprise) => total + surprise[key], 0);
  return Math.exp(sum('nats') / sum('tokens'));
}

/** The ids to predict, and the one before them. */
interface Piece extends Example {
  before: number;
}

/** A longer text starts again from an empty state after this many tokens. */
const LONGEST_PIECE = 64;

function pieces(vocabulary: Vocabulary, sentence: string[]): Piece[] {
  const ids = [...vocabulary.encode(sentence), END];
  return Array.from({ length: Math.ceil(ids.length / LONGEST_PIECE) }, (_, index) => {
    const start = index * LONGEST_PIECE;
    return { ids: ids.slice(start, start + LONGEST_PIECE), before: ids[start - 1] ?? END };
  });
}

function pieceInputs(batch: Batch<Piece>, label = (id: number): number => id): Values {
  const previous = column(batch, ({ ids, before }) => [before, ...ids.slice(0, -1)], []);
  const targets = column(batch, ({ ids }) => ids.map((id) => label(id)), []);
  return {
    previous: padded(previous, batch.width),
    targets: padded(targets, batch.width),
    lengths: ints(targets.map(({ length }) => length)),
  };
}

/** Each token's negative log probability among the rows of `table`, and 0 in the padding. -> [B, T] */
function tokenLosses(cell: Cell, w: Tensors, inputs: Tensors, table: tf.Tensor, bias: tf.Tensor): tf.Tensor {
  const [rows, width] = inputs.previous.shape as [number, number];
  const drop = (x: tf.Tensor, mask?: tf.Tensor): tf.Tensor => (mask ? tf.mul(x, mask) : x);
  const embedded = drop(swapTime(embed(w.embedding, inputs.previous)), inputs.inputDropout); // [T, B, E]
  const recurrent = w['cell.recurrent'];
  const states = { gru, lstm }[cell](dense(w, 'cell', embedded), tf.zeros([rows, recurrent.shape[0]]), recurrent);
  const features = swapTime(dense(w, 'projection', drop(states, inputs.stateDropout))); // [B, T, E]
  return tf.mul(wordCrossEntropy(features, table, bias, inputs.targets), lengthMask(inputs.lengths, width));
}

/** Each piece's negative log probability, under the full softmax. */
function scorer(cell: Cell, store: Store): (examples: Piece[]) => Promise<number[]> {
  const run = store.compile((w, inputs) => ({
    outputs: { nats: tf.sum(tokenLosses(cell, w, inputs, w.embedding, w.bias), 1) },
  }));
  return async (examples) =>
    (await rowsFor(examples, async (batch) => (await run(pieceInputs(batch))).nats.data)).map(([nats]) => nats);
}

export async function trainLanguageModel(
  engine: Engine,
  sentences: string[][],
  lexicon: Lexicon,
  settings: LanguageModelSettings,
  progress: Progress,
): Promise<TrainedLanguageModel> {
  const { cell, embedding, hidden, dropout } = settings;
  const random = new Random('language model');
  const vocabulary = new Vocabulary(lexicon.words);
  const examples = sentences.flatMap((sentence) => pieces(vocabulary, sentence));

  // The bias starts as a unigram model, which a short run would otherwise spend many steps on.
  const bias = zeros([FIRST_WORD + lexicon.words.length]);
  for (const { ids } of examples) for (const id of ids) bias.data[id]++;
  bias.data.forEach((count, id) => (bias.data[id] = Math.log(count + 0.5)));

  const store = engine.store({
    embedding: uniform(random, [vocabulary.size, embedding], 0.1),
    bias,
    ...recurrentWeights(random, 'cell', embedding, hidden, cell === 'gru' ? 3 : 4),
    ...denseWeights(random, 'projection', hidden, embedding),
  });
  const score = scorer(cell, store);
  const task: Task<Piece> = {
    store,
    objective: (w, inputs) => {
      const correctedBias = tf.add(embed(w.bias, inputs.candidates), inputs.logWeights);
      return { loss: tf.mean(tokenLosses(cell, w, inputs, embed(w.embedding, inputs.candidates), correctedBias)) };
    },
    inputs: (batch) => {
      const targets = batch.examples.flatMap(({ ids }) => ids);
      const { places, logWeights } = sampleCandidates(targets, vocabulary.size, settings.candidates, random);
      return {
        ...pieceInputs(batch, (id) => places.get(id)!),
        candidates: ints([...places.keys()]),
        logWeights: floats(logWeights),
        inputDropout: dropoutMask(random, [1, batch.rows, embedding], dropout),
        stateDropout: dropoutMask(random, [1, batch.rows, hidden], dropout),
      };
    },
    error: async (heldOut) => (await score(heldOut)).reduce((sum, nats) => sum + nats, 0),
  };
  return { ...lexicon, cell, weights: await fit(task, examples, settings.budget, random, progress) };
}

export function languageModel(engine: Engine, { words, leftOut, cell, weights }: TrainedLanguageModel): LanguageModel {
  const vocabulary = new Vocabulary(words);
  const score = scorer(cell, engine.store(weights));
  // The unknown word's probability is shared among the words that it stands for, or nonsense would pass as fluent.
  const unknownCost = Math.log(leftOut + 1);
  return {
    async surprises(sentences) {
      const cut = sentences.map((sentence) => pieces(vocabulary, sentence));
      const scores = await score(cut.flat());
      let next = 0;
      return cut.map((parts) => {
        const ids = parts.flatMap((piece) => piece.ids);
        const nats = scores.slice(next, (next += parts.length)).reduce((sum, each) => sum + each);
        return { nats: nats + unknownCost * ids.filter((id) => id === UNKNOWN).length, tokens: ids.length };
      });
    },
  };
}
