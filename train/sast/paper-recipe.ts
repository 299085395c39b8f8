// Algorithm 1 of the paper.
import { greedy } from '../../runtime/src/decode/greedy.js';
import { CLASSIFIER } from '../classifier.js';
import { otherStyle, paddedWidth, sentenceBatches } from '../data/batches.js';
import type { Session, Step } from '../method.js';
import { adam } from '../nn/adam.js';
import { corrupt } from '../noise.js';
import { exampleFeeds, type Example } from './examples.js';
import { fullLoss } from './losses.js';
import type { Learn } from './method.js';
import type { SastSettings } from './settings.js';

/** Two batches share one set of inputs, told apart by a prefix. */
const prefixed = <T>(prefix: string, batch: Record<string, T>): Record<string, T> =>
  Object.fromEntries(Object.entries(batch).map(([name, value]) => [prefix + name, value]));
const unprefixed = <T>(prefix: string, inputs: Record<string, T>): Record<string, T> =>
  Object.fromEntries(
    Object.entries(inputs).flatMap(([name, value]) =>
      name.startsWith(prefix) ? [[name.slice(prefix.length), value]] : [],
    ),
  );

export function paperSteps(session: Session<SastSettings>, learn: Learn): { warmUp: Step; main: Step } {
  const { config, dataset, store, network } = session;
  const { model: settings, training } = config;
  const warmUpBatch = sentenceBatches(dataset, training.batch, `${config.seed}/warm-up`);
  const mainBatch = sentenceBatches(dataset, training.batch, `${config.seed}/main`, 2);
  const update = adam(
    store,
    (w, inputs) => fullLoss(w, unprefixed('transfer.', inputs), unprefixed('back.', inputs), settings),
    {
      trains: (name) => !name.startsWith(CLASSIFIER),
      clip: training.clip,
    },
  );

  return {
    warmUp(context) {
      const examples = warmUpBatch(context.index).map(({ tokens, style, tags }) => ({
        source: corrupt(tokens, settings, context.random),
        output: tokens,
        target: style,
        tags,
      }));
      return learn(examples, context);
    },

    async main({ index, random, learningRate }) {
      const sentences = mainBatch(index);
      const requests = sentences.map(({ tokens, style }) => ({
        tokens,
        source: style,
        target: otherStyle(style, dataset.styles.length, random),
      }));
      // One long rewrite would widen the whole batch, so they are cut to the room that it has.
      const width = paddedWidth(2 + Math.max(...sentences.map(({ tokens }) => tokens.length)));
      const rewrites = (await greedy(network, requests, { guards: false })).map(({ tokens }) =>
        tokens.slice(0, width - 1),
      );

      const transfer = requests.map(({ tokens, target }, row): Example => ({
        source: tokens,
        output: rewrites[row],
        target,
      }));
      const back = sentences.map(({ tokens, style, tags }, row) => ({
        source: rewrites[row],
        output: tokens,
        target: style,
        tags,
      }));
      const context = { settings, tagger: dataset.tagger, random, width };
      const inputs = {
        ...prefixed('transfer.', exampleFeeds(transfer, context)),
        ...prefixed('back.', exampleFeeds(back, context)),
      };
      return { losses: await update(inputs, learningRate), sentences: sentences.length };
    },
  };
}
