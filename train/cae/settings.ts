import { z } from 'zod';
import { count, rate, share, weight, type Settings } from '../config/schema.js';
import type { CorpusSize } from '../method.js';

/** docs/cae.md explains each. */
export const caeSettings = z.strictObject({
  embedding: count,
  hidden: count,
  /** `last` takes the encoder's last state as the latent. `rotary` sums all of its states, each turned by its position. */
  pooling: z.enum(['last', 'rotary']),
  /** The size of a rotary latent, whose coordinates turn in pairs. */
  latent: z.number().int().min(2).multipleOf(2),
  /** One autoencoder with a vector for each style, in place of two. */
  shared: z.boolean(),
  tied: z.boolean(),
  /** How many words a training step's softmax runs over. 0 is all. */
  candidates: z.number().int().min(0),
  disguise: share,
  wordNoise: rate,
  /** `wordNoise` for the main stage, in which any `disguise` also applies to every sentence. */
  mainNoise: rate,
  /** Generators add to their input, and so start as the identity. */
  residual: z.boolean(),
  /** The adversarial and cycle losses also reach the encoders, as in equation 8. */
  endToEnd: z.boolean(),
  /** Generators minimise log(1 - D), as in equation 4, in place of -log D. */
  minimax: z.boolean(),
  rounds: count,
  gameRate: z.number().positive(),
  reconstruction: z.number().positive(),
  adversarial: weight,
  cycle: weight,
});

export type CaeSettings = z.infer<typeof caeSettings>;
type Preset = Settings<CaeSettings>;

/** With neither of their losses there are no generators, which leaves the paper's plain autoencoder. */
export function hasGenerators({ adversarial, cycle }: CaeSettings): boolean {
  return adversarial > 0 || cycle > 0;
}

const between = (least: number, value: number, most: number): number =>
  Math.min(most, Math.max(least, Math.round(value)));

/** Section 4.1.3 of the paper, which leaves the optimiser, the batch and the length of training open. */
function paper(size: CorpusSize, width = 128, vocabulary = 10_000): Preset {
  return {
    data: { vocabulary, minCount: size.sentences < 5000 ? 1 : 2, maxTokens: 40, targets: [] },
    classifier: { embedding: 48, widths: [1, 2, 3, 5], filters: 32, steps: between(150, size.sentences / 50, 1200) },
    model: {
      embedding: width,
      hidden: width,
      pooling: 'last',
      latent: width,
      shared: false,
      tied: false,
      candidates: 0,
      disguise: 0,
      wordNoise: 0,
      mainNoise: 0,
      residual: false,
      endToEnd: true,
      minimax: true,
      rounds: 1,
      gameRate: 1,
      reconstruction: 0.1,
      adversarial: 1,
      cycle: 1,
    },
    training: {
      batch: 64,
      steps: 150_000,
      warmUpShare: 0,
      warmUpRate: 1e-3,
      mainRate: 1e-3,
      schedule: 'constant',
      clip: 5,
      pairShare: 0,
    },
    validation: { times: 60, sentences: 1000, accuracyFloor: 87 },
    rerank: { model: 0.5, style: 2.5, residue: 0.7, fluency: 0.6, content: 2 },
  };
}

function fast(size: CorpusSize): Preset {
  const base = paper(size);
  const tiny = size.sentences < 5000;
  return {
    ...base,
    data: { ...base.data, vocabulary: 6000 },
    model: {
      ...base.model,
      ...(tiny ? { embedding: 48, hidden: 64, latent: 128 } : { embedding: 96, hidden: 160, latent: 256 }),
      pooling: 'rotary',
      shared: true,
      tied: true,
      candidates: 768,
      disguise: 0.8,
      wordNoise: 0.05,
      mainNoise: tiny ? 0.05 : 0.7,
      residual: true,
      endToEnd: false,
      minimax: false,
      rounds: 2,
      gameRate: 0.5,
      cycle: tiny ? 0.1 : 0.02,
    },
    training: {
      ...base.training,
      steps: between(1000, size.sentences / 20, 12_000),
      warmUpShare: 0.8,
      warmUpRate: 4e-3,
      mainRate: tiny ? 1e-3 : 2e-3,
      schedule: 'linear',
    },
    validation: { times: 16, sentences: 600, accuracyFloor: 90 },
  };
}

function autoencoder(size: CorpusSize): Preset {
  const base = fast(size);
  return { ...base, model: { ...base.model, adversarial: 0, cycle: 0 } };
}

export const caePresets: Record<string, (size: CorpusSize) => Preset> = {
  fast,
  autoencoder,
  paper: (size) => paper(size),
  'paper-yahoo': (size) => paper(size, 300, 30_000),
};
