// Tiny bundles with random weights, each beside the same model in TF.js.
import '@tensorflow/tfjs-backend-cpu';
import * as tf from '@tensorflow/tfjs-core';
import { exportBundle } from '../../export/export.js';
import { TOKENIZER_VERSION } from '../../runtime/src/text/tokenizer.js';
import { classifierGraph, classifierWeights } from '../../train/classifier.js';
import { resolveConfig } from '../../train/config/resolve.js';
import { encodeCorpus } from '../../train/data/dataset.js';
import { methodNamed } from '../../train/methods.js';
import { Random } from '../../train/random.js';
import { fluencyTables } from '../../train/statistics/fluency.js';
import { Lexicon } from '../../train/statistics/lexicon.js';
import { Ngrams } from '../../train/statistics/ngrams.js';
import { toyCorpus } from './toy.js';

const sast = { 'model.embedding': 16, 'model.hidden': 16 };
const cae = { 'model.embedding': 16, 'model.hidden': 24, 'model.latent': 32 };

/** Every kind of network that a bundle can hold. */
export const KINDS = {
  'sast-fast': { method: 'sast', preset: 'fast', set: { ...sast, 'model.writable': 24 } },
  'sast-small': { method: 'sast', preset: 'small', set: sast },
  'sast-paper': { method: 'sast', preset: 'paper', set: sast },
  'cae-fast': { method: 'cae', preset: 'fast', set: cae },
  'cae-paper': { method: 'cae', preset: 'paper', set: cae },
};

export function tinyConfig(kind, set = {}) {
  const { method, preset, set: own } = KINDS[kind];
  const overrides = new Map(Object.entries({ 'classifier.embedding': 8, 'classifier.filters': 8, ...own, ...set }));
  return resolveConfig({ method, preset, overrides }, { sentences: 200, styles: 2 });
}

/** An untrained checkpoint, with the dataset that it was sized for. Every weight is moved off its start, biases too. */
export function tinyCheckpoint(kind, set = {}) {
  const config = tinyConfig(kind, set);
  const method = methodNamed(config.method);
  const corpus = toyCorpus();
  const dataset = encodeCorpus(corpus, config.data);
  const size = { words: dataset.vocabulary.size, styles: 2, tags: dataset.tagger.size };
  const random = new Random(kind);
  const tensors = {
    ...classifierWeights(config.classifier, size, random),
    ...method.weights(config.model, size, random),
  };
  for (const { data } of Object.values(tensors)) data.set(data.map((x) => x + 0.6 * (random.next() - 0.5)));
  const { copy, needsSource } = method.rewriter(config.model);
  const [lexicon, ngrams] = [new Lexicon(dataset), new Ngrams(dataset.sentences)];
  const checkpoint = {
    config,
    styles: corpus.styles,
    targets: corpus.styles,
    tokenizer: TOKENIZER_VERSION,
    vocabulary: [...dataset.vocabulary.words],
    decoding: { copy, needsSource },
    corpus: { hash: corpus.hash, texts: corpus.texts.train.map(({ length }) => length) },
    ancestors: [],
    progress: {
      steps: { classifier: 0, 'warm-up': 0, main: 0 },
      fraction: 0,
      classifierDone: false,
      seconds: 0,
      logBytes: 0,
    },
    tensors,
    fluency: fluencyTables(ngrams, lexicon, 2),
  };
  return { checkpoint, config, method, dataset, lexicon, ngrams };
}

export const toTensors = (values) =>
  Object.fromEntries(Object.entries(values).map(([name, { dims, data }]) => [name, tf.tensor(data, dims)]));

/** The runtime's `Network` over a checkpoint's model, run eagerly by TF.js's own CPU back end. */
export function tfjsNetwork({ config, tensors }) {
  const graph = (fn) =>
    fn && {
      async run(feeds) {
        await tf.setBackend('cpu');
        let outputs;
        tf.tidy(() => {
          const inputs = toTensors(Object.fromEntries(fn.inputs.map((name) => [name, feeds[name]])));
          const results = Object.entries(fn.run(toTensors(tensors), inputs));
          outputs = Object.fromEntries(results.map(([name, it]) => [name, { dims: it.shape, data: it.dataSync() }]));
        });
        return outputs;
      },
    };
  const { copy, encoder, generator, decoder, words } = methodNamed(config.method).rewriter(config.model);
  return {
    copy,
    encoder: graph(encoder),
    generator: graph(generator),
    decoder: graph(decoder),
    words: graph(words),
    classifier: graph(classifierGraph),
  };
}

/** Exports a tiny model of this kind into `folder`. */
export async function tinyBundle(kind, folder, options = {}) {
  const { checkpoint } = tinyCheckpoint(kind);
  const manifest = await exportBundle(checkpoint, folder, options);
  return { folder, manifest, checkpoint, network: tfjsNetwork(checkpoint) };
}
