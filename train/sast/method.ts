import { TstError } from '../../runtime/src/errors.js';
import { CLASSIFIER } from '../classifier.js';
import { Batches } from '../data/batches.js';
import type { Method, Session, Step, StepContext } from '../method.js';
import { adam } from '../nn/adam.js';
import { exampleFeeds, origins, type Example } from './examples.js';
import { fastSteps } from './fast-recipe.js';
import { reconstructionLoss } from './losses.js';
import { sastRewriter, sastWeights } from './model.js';
import { paperSteps } from './paper-recipe.js';
import { sastPresets, sastSettings, type SastSettings } from './settings.js';

/** One update towards the examples' outputs. */
export type Learn = (examples: Example[], context: StepContext) => ReturnType<Step>;

/** How much a pair counts for a model that edits. A free paraphrase would teach it to drop and make up words at random. */
function closeness(source: readonly number[], output: readonly number[]): number {
  const kept = origins(source, output).filter((origin) => origin >= 0).length;
  return Math.min(1, (kept + 3) / (0.9 * Math.max(source.length, output.length) + 1)) ** 3;
}

/** Gives a share of a stage's steps to the user's aligned examples. */
function withPairs({ config, dataset }: Session<SastSettings>, learn: Learn, stage: string, step: Step): Step {
  const { pairs, sentences } = dataset;
  if (pairs.length === 0) return step;
  // Few pairs get few steps, or they would be learnt by heart.
  const fitted = Math.sqrt(pairs.length / sentences.reduce((sum, { length }) => sum + length, 0));
  const share = config.training.pairShare === 'auto' ? Math.min(0.75, fitted) : config.training.pairShare;
  const lengths = pairs.map(({ source, target }) => Math.max(source.length, target.length));
  const batches = new Batches([lengths], config.training.batch, `${config.seed}/${stage}/pairs`);

  return (context) => {
    const taken = Math.floor(context.index * share);
    if (Math.floor((context.index + 1) * share) === taken) return step({ ...context, index: context.index - taken });
    const batch = batches.at(taken).map(({ index }) => pairs[index]);
    return learn(
      batch.map(({ source, target, to }) => ({
        source,
        output: target,
        target: to,
        weight: config.model.copy ? closeness(source, target) : 1,
      })),
      context,
    );
  };
}

export const sast: Method<SastSettings> = {
  settings: sastSettings,
  presets: sastPresets,
  defaultPreset: 'fast',
  usesTags: ({ syntax }) => syntax,
  weights: sastWeights,
  rewriter: sastRewriter,

  check({ model }) {
    if (!model.copy && model.backTranslation === 0 && model.discrimination === 0) {
      throw new TstError('model.backTranslation and model.discrimination are both 0. Raise one, or nothing is learnt.');
    }
  },

  steps(session) {
    const { config, dataset, store } = session;
    const update = adam(store, reconstructionLoss, {
      trains: (name) => !name.startsWith(CLASSIFIER),
      clip: config.training.clip,
    });
    const learn: Learn = async (examples, { random, learningRate }) => {
      const feeds = exampleFeeds(examples, { settings: config.model, tagger: dataset.tagger, random });
      return { losses: await update(feeds, learningRate), sentences: examples.length };
    };
    const { warmUp, main } = (config.model.copy ? fastSteps : paperSteps)(session, learn);
    return { warmUp: withPairs(session, learn, 'warm-up', warmUp), main: withPairs(session, learn, 'main', main) };
  },
};
