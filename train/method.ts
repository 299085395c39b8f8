import type { z } from 'zod';
import type { Fluency } from '../runtime/src/decode/fluency.js';
import type { Network, Values } from '../runtime/src/decode/graph.js';
import type { Config, Settings } from './config/schema.js';
import type { Dataset } from './data/dataset.js';
import type { Store, Tensors } from './engine/engine.js';
import type { Random } from './random.js';
import type { Lexicon } from './statistics/lexicon.js';
import type { Ngrams } from './statistics/ngrams.js';

export interface CorpusSize {
  /** Training texts, of all styles together. */
  sentences: number;
  styles: number;
}

/** What decides the shapes of a model's weights, beside its settings. */
export interface ModelSize {
  words: number;
  styles: number;
  tags: number;
}

export interface StepContext {
  /** Counts this stage's steps from 0. */
  index: number;
  /** The only source of chance that a step may use: it depends on the seed, the stage and the index alone. */
  random: Random;
  learningRate: number;
}

/** One update. It keeps no state outside the store, so that a resumed run goes on exactly. */
export type Step = (context: StepContext) => Promise<{ losses: Record<string, number>; sentences: number }>;

export interface Session<Model> {
  config: Config<Model>;
  dataset: Dataset;
  lexicon: Lexicon;
  ngrams: Ngrams;
  fluency: Fluency;
  store: Store;
  /** The runtime's view of the model, over the store's current weights. */
  network: Network;
}

/** A TF.js function with the inputs and outputs of one of the bundle's graphs. */
export interface GraphFunction {
  inputs: readonly string[];
  run(w: Tensors, inputs: Tensors): Tensors;
}

export interface Rewriter {
  copy: boolean;
  needsSource: boolean;
  encoder: GraphFunction;
  generator?: GraphFunction;
  decoder: GraphFunction;
  words: GraphFunction;
}

/** All that the loop knows of a method. */
export interface Method<Model = Record<string, unknown>> {
  settings: z.ZodType<Model>;
  presets: Record<string, (size: CorpusSize) => Settings<Model>>;
  defaultPreset: string;
  /** Throws a TstError where the method cannot be trained as asked. */
  check?(config: Config<Model>, size: CorpusSize, hasPairs: boolean): void;
  /** Whether training needs a syntactic label for each word. */
  usesTags(model: Model): boolean;
  weights(model: Model, size: ModelSize, random: Random): Values;
  rewriter(model: Model): Rewriter;
  steps(session: Session<Model>): { warmUp: Step; main: Step };
}
