// From a request to a corpus in word ids and the checkpoint that training starts from.
import { createHash } from 'node:crypto';
import { TOKENIZER_VERSION } from '../../runtime/src/text/tokenizer.js';
import { FIRST_WORD } from '../../runtime/src/text/vocabulary.js';
import type { Values } from '../../runtime/src/decode/graph.js';
import { readCheckpoint, type Checkpoint } from '../checkpoint/checkpoint.js';
import { locateCheckpoint } from '../checkpoint/locate.js';
import { classifierWeights } from '../classifier.js';
import { flatten, resolveConfig } from '../config/resolve.js';
import type { Config } from '../config/schema.js';
import type { Corpus } from '../data/corpus.js';
import { encodeCorpus, type Dataset } from '../data/dataset.js';
import { loadCorpus } from '../data/load.js';
import { readPairs } from '../data/pairs.js';
import { summarise } from '../data/summary.js';
import type { Method, ModelSize } from '../method.js';
import { methodNamed } from '../methods.js';
import { Random } from '../random.js';
import { fluencyTables } from '../statistics/fluency.js';
import { Lexicon } from '../statistics/lexicon.js';
import { Ngrams } from '../statistics/ngrams.js';
import { checkSameMethod, inheritedSettings, inheritWeights, mergeWords } from './fine-tune.js';
import { checkSameCorpus, checkSameSettings } from './resume.js';
import type { Reporter, TrainRequest } from './types.js';

export interface Prepared {
  method: Method;
  config: Config;
  corpus: Corpus;
  dataset: Dataset;
  lexicon: Lexicon;
  ngrams: Ngrams;
  start: Checkpoint;
}

function firstWeights(method: Method, config: Config, dataset: Dataset, earlier?: Checkpoint): Values {
  const random = new Random(config.seed, 'weights');
  const weights = (size: ModelSize): Values => ({
    ...classifierWeights(config.classifier, size, random),
    ...method.weights(config.model, size, random),
  });
  const fresh = weights({
    words: dataset.vocabulary.size,
    styles: dataset.styles.length,
    tags: dataset.tagger?.size ?? 0,
  });
  if (!earlier) return fresh;
  const expected = weights({ words: FIRST_WORD + earlier.vocabulary.length, styles: earlier.styles.length, tags: 0 });
  return inheritWeights(earlier, fresh, expected, dataset.vocabulary);
}

/** `saved` is the run's last checkpoint, where it is resumed. */
export async function prepare(request: TrainRequest, report: Reporter, saved?: Checkpoint): Promise<Prepared> {
  const note = (text: string): void => report({ type: 'note', text });
  const asked = new Map(request.overrides);
  if (request.steps !== undefined) asked.set('training.steps', request.steps);
  // These three are needed before the corpus is read, and may come by an option or as a setting.
  const chosen = new Map((['method', 'preset', 'seed'] as const).map((key) => [key, request[key] ?? asked.get(key)]));
  if (saved) checkSameSettings(saved, chosen);
  const earlier = !saved && request.init ? await readCheckpoint(locateCheckpoint(request.init)) : undefined;
  if (earlier) checkSameMethod(earlier, chosen.get('method'));

  const seed = request.splitSeed ?? chosen.get('seed') ?? saved?.config.seed;
  const corpusOptions = { ...request.corpusOptions, seed: typeof seed === 'number' ? seed : undefined };
  const corpus = await loadCorpus(request.corpus, corpusOptions);
  const { styles } = corpus;
  const texts = corpus.texts.train.map(({ length }) => length);
  const { encoding, literalQuotes } = corpusOptions;
  const reading = { encoding, literalQuotes, onNote: note };
  const pairs = request.pairs === undefined ? undefined : await readPairs(request.pairs, styles, reading);
  const identity = {
    hash: corpus.hash,
    texts,
    pairs: pairs && createHash('sha256').update(JSON.stringify(pairs)).digest('hex'),
  };
  if (saved) checkSameCorpus(saved, { styles, corpus: identity });

  const size = { sentences: texts.reduce((sum, count) => sum + count), styles: styles.length };
  const base = saved ? flatten(saved.config) : earlier ? inheritedSettings(earlier, styles) : [];
  const config = resolveConfig({ ...request, overrides: new Map([...base, ...asked]) }, size);
  if (saved) checkSameSettings(saved, flatten(config));
  const method = methodNamed(config.method);
  method.check?.(config, size, pairs !== undefined);

  summarise(corpus).forEach(note);
  const vocabulary = (words: string[]): readonly string[] =>
    saved?.vocabulary ?? (earlier ? mergeWords(earlier.vocabulary, words, config.data.vocabulary) : words);
  const dataset = encodeCorpus(corpus, config.data, { pairs, vocabulary });
  if (method.usesTags(config.model) && !dataset.tagger) {
    note('The text does not look like English, so the part-of-speech task is off. Supply your own tags to turn it on.');
  }
  const [lexicon, ngrams] = [new Lexicon(dataset), new Ngrams(dataset.sentences)];

  const { copy, needsSource } = method.rewriter(config.model);
  const start: Checkpoint = saved
    ? { ...saved, config }
    : {
        config,
        styles,
        targets: dataset.targets.map((style) => styles[style]),
        tokenizer: TOKENIZER_VERSION,
        vocabulary: [...dataset.vocabulary.words],
        decoding: { copy, needsSource },
        corpus: identity,
        ancestors: earlier
          ? [...earlier.ancestors, { corpus: earlier.corpus.hash, steps: earlier.progress.steps }]
          : [],
        progress: {
          steps: { classifier: 0, 'warm-up': 0, main: 0 },
          fraction: 0,
          classifierDone:
            earlier?.corpus.hash === corpus.hash && earlier.progress.classifierDone && !asked.has('classifier.steps'),
          seconds: 0,
          minutes: request.minutes,
          logBytes: 0,
        },
        tensors: firstWeights(method, config, dataset, earlier),
        fluency: fluencyTables(ngrams, lexicon, styles.length),
      };
  return { method, config, corpus, dataset, lexicon, ngrams, start };
}
