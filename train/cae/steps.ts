// The warm-up trains the autoencoders alone. A main step trains them on, and then plays the adversarial game.
import type { Values } from '../../runtime/src/decode/graph.js';
import { sentenceBatches, type Sentence } from '../data/batches.js';
import type { Tensors } from '../engine/engine.js';
import type { Session, Step, StepContext } from '../method.js';
import { adam, type Losses, type TrainStep } from '../nn/adam.js';
import { TURNS } from './autoencoder.js';
import { encoderFeeds, reconstructionFeeds } from './feeds.js';
import { discriminatorLoss, fullLoss, generatorLoss, latentsOf, reconstructionLoss, transfer } from './losses.js';
import { AUTOENCODER, DISCRIMINATOR, GENERATOR } from './model.js';
import { noise, type Noise } from './noise.js';
import { hasGenerators, type CaeSettings } from './settings.js';

/** Little momentum, since each side's goal keeps moving (Radford et al. 2016). */
const GAME_BETAS = [0.5, 0.999] as const;

type Updates = Record<'warmUp' | 'autoencoders' | 'generators' | 'discriminators', TrainStep>;

/** Equation 8: each update with its loss, and the only weights that it may change. */
export function caeUpdates({ config, store }: Pick<Session<CaeSettings>, 'config' | 'store'>): Updates {
  const { model: settings, training } = config;
  const { clip } = training;
  const joint = settings.endToEnd && hasGenerators(settings);
  const inAutoencoder = (name: string): boolean => name.startsWith(AUTOENCODER) && !name.endsWith(TURNS);
  const inGenerator = (name: string): boolean => name.startsWith(GENERATOR);

  const reconstruct = (w: Tensors, batch: Tensors): Losses => {
    const reconstruction = reconstructionLoss(w, batch);
    return { loss: reconstruction, reconstruction };
  };
  const discriminate = (w: Tensors, { latents }: Tensors): Losses => ({
    loss: discriminatorLoss(w, transfer(w, latents)),
  });
  return {
    // A decoder that knew its style from the start would never look for it in the latent.
    warmUp: adam(store, reconstruct, {
      trains: (name) => inAutoencoder(name) && !name.endsWith('style.decoder'),
      clip,
    }),
    autoencoders: adam(store, joint ? (w, batch) => fullLoss(w, batch, settings) : reconstruct, {
      trains: (name) => inAutoencoder(name) || (joint && inGenerator(name)),
      clip,
    }),
    generators: adam(store, (w, { latents }) => generatorLoss(w, latents, settings), {
      trains: inGenerator,
      clip,
      betas: GAME_BETAS,
    }),
    discriminators: adam(store, discriminate, {
      trains: (name) => name.startsWith(DISCRIMINATOR),
      clip,
      betas: GAME_BETAS,
    }),
  };
}

export function caeSteps(session: Session<CaeSettings>): { warmUp: Step; main: Step } {
  const { config, dataset, store } = session;
  const { model: settings, training } = config;
  const update = caeUpdates(session);
  const encode = store.compile((w, batch) => ({ outputs: { latents: latentsOf(w, batch) } }));
  const noises = noise(session);
  const softmax = { words: dataset.vocabulary.size, candidates: settings.candidates };

  const batches = (name: string): ((index: number) => Sentence[]) => {
    const batch = sentenceBatches(dataset, training.batch, `${config.seed}/${name}`);
    return (index) => batch(index).sort((a, b) => a.style - b.style);
  };
  const [warmUpBatch, mainBatch, gameBatch] = ['warm-up', 'main', 'game'].map(batches);
  const feeds = (sentences: Sentence[], addNoise: Noise, { random }: StepContext): Values =>
    reconstructionFeeds(addNoise(sentences, random), softmax, random);

  /** One turn for each side. Both work on latents alone, which is cheap. End to end, the generators have had theirs. */
  async function round(sentences: Sentence[], learningRate: number): Promise<Record<string, number>> {
    const losses: Record<string, number> = {};
    const [discriminators, generators] = [settings.adversarial > 0, hasGenerators(settings) && !settings.endToEnd];
    if (!discriminators && !generators) return losses;
    const latents = await encode(encoderFeeds(sentences));
    if (discriminators) losses.discriminator = (await update.discriminators(latents, learningRate)).loss;
    return generators ? { ...losses, ...(await update.generators(latents, learningRate)) } : losses;
  }

  return {
    async warmUp(context) {
      const losses = await update.warmUp(
        feeds(warmUpBatch(context.index), noises.warmUp, context),
        context.learningRate,
      );
      return { losses, sentences: training.batch };
    },

    async main(context) {
      const { index, learningRate } = context;
      const sentences = mainBatch(index);
      const { tokens: clean, lengths: cleanLengths } = encoderFeeds(sentences);
      const own = await update.autoencoders(
        { ...feeds(sentences, noises.main, context), clean, cleanLengths },
        learningRate,
      );
      let game = {};
      for (let turn = 0; turn < settings.rounds; turn++) {
        game = await round(gameBatch(index * settings.rounds + turn), learningRate * settings.gameRate);
      }
      const losses: Record<string, number> = { ...own, ...game };
      const { reconstruction, adversarial = 0, cycle = 0 } = losses;
      losses.loss =
        settings.reconstruction * reconstruction + settings.adversarial * adversarial + settings.cycle * cycle;
      return { losses, sentences: training.batch };
    },
  };
}
